"""Has cffi write the extension's source from api.h, as the preprocessor expands it.

Usage: declare.py OUTPUT COMPILER [OPTION...]
"""

import re
import subprocess
import sys
from pathlib import Path

import cffi

HERE = Path(__file__).resolve().parent

CALLBACKS = """
extern "Python" {
    bool relay_training(void *user, const banp_progress *progress);
    bool relay_scoring(void *user, size_t done, size_t tasks);
    bool relay_run(void *user, const banp_run_progress *progress);
    bool relay_draw(const void *user, uint64_t seed, int points, double *x, double *y);
}
"""


def declarations(compiler: list[str]) -> str:
    """Without those of the system's headers, whose types cffi knows."""
    command = [*compiler, "-E", "-D__attribute__(x)=", str(HERE / "api.h")]
    _, *parts = re.split(r'^# \d+ "(.*)".*\n', subprocess.check_output(command, encoding="utf-8"), flags=re.M)
    folders = {HERE, HERE.parent / "include", HERE.parent / "src"}
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return "".join(text for path, text in pairs if folders.intersection(Path(path).resolve().parents))


def main(output: str, *compiler: str) -> None:
    builder = cffi.FFI()
    builder.cdef(declarations(list(compiler)) + CALLBACKS)
    builder.set_source("banp._native", '#include "api.h"', compiler_verbose=False)
    builder.emit_c_code(output)
    Path(output).touch()  # cffi leaves an unchanged file as it was


if __name__ == "__main__":
    main(*sys.argv[1:])
