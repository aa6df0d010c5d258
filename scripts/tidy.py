#!/usr/bin/env python3
"""Runs clang-tidy on each file of a build tree, once: the kernels as their widest variant alone.

Usage: scripts/tidy.py BUILD [FILE...]
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# For a file that the build tree lacks, such as a fuzzer, whose other flags clang-tidy takes from a neighbour.
INCLUDES = [Path(__file__).resolve().parents[1] / folder for folder in ("include", "src", "cli")]


def check(database: str, file: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", database, *(f"--extra-arg=-I{path}" for path in INCLUDES), file]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        print(run.stdout or run.stderr, end="", flush=True)
    return run.returncode == 0


def main(build: str, *files: str) -> bool:
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    last = {
        entry["file"]: entry for entry in entries if not entry["file"].startswith(entry["directory"] + "/")
    }
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(last.values())))
        results = list(pool.map(partial(check, database), files or last))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
