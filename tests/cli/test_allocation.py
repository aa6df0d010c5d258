"""An allocation that fails gives an error, or else the right result, and never a leak or a partial file.

Jansson makes most of the allocations, so those of a run are sampled. BANP_ALLOCATIONS=100000 tries them all.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

TRIES = int(os.environ.get("BANP_ALLOCATIONS", "60"))
TABLE = "t,g,x,k,y\n" + "".join(
    f'{t},{t // 2},{x},"{"aé"[t % 2]}",{t + x}\n' for t in range(6) for x in range(4)
)
TRAIN = "train t.csv --task t --x x,k --y y --group g --positive y --steps 2 --members 1 --encoder 2"
NEURAL = "--loss mc --latent-size 2 --encoder-variance 2 --decoder-mean 2 --decoder-std 2 --draws 2"
COMMANDS = [
    f"{TRAIN} {NEURAL} --threads 1",
    f"{TRAIN} --threads 1",
    "train t.csv --from m --steps 2 --threads 1",
    "info m --json",
    "generate rbf --tasks 2 --points 3",
]
# These begin as `info` does, by loading the model, so only what follows is failed.
QUESTIONS = [
    "predict m --context t.csv --query t.csv --quantiles 0.5",
    "predict m --context t.csv --grid x=0:3 --alarms",
    "predict m --stream --alarms",
    "evaluate m t.csv --by-task --forecast x --repeats 1 --json",
    "evaluate m t.csv --folds 2 --group g --repeats 1",
    "evaluate m --context t.csv --query t.csv",
    "explain m --context t.csv",
    "sample m --context t.csv --query t.csv",
    "curve m --context t.csv --grid x=0:3 --below 2 --draws 10",
    "suggest m --context t.csv --count 2",
    "plot m --context t.csv --truth t.csv",
    "plot m --kind scores --data t.csv",
    "export m",
]


@pytest.fixture(scope="session")
def preload(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "failing_malloc.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("failing_malloc.c")], check=True
    )
    return str(library)


def take(path):
    """Removes an output, and returns the bytes of the file, or of each in the folder, or None."""
    if path.is_dir():
        files = {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
        shutil.rmtree(path)
        return files or None
    content = path.read_bytes() if path.exists() else None
    path.unlink(missing_ok=True)
    return content


@pytest.mark.parametrize("command", COMMANDS + QUESTIONS)
def test_each_allocation_may_fail(banp, preload, command):
    def run(fail_at, words=command):
        environment = {**os.environ, "LD_PRELOAD": preload, "FAIL_AT": str(fail_at)}
        threads = ("--threads", 1) if words in QUESTIONS[:-1] else ()
        result = banp(*words.split(), *threads, "-o", "out", code=None, env=environment, input=TABLE)
        assert result.returncode in (0, 1), (fail_at, result.stderr)
        made, kept = map(int, re.search(r"(\d+) made, (-?\d+) kept", result.stderr).groups())
        return result, made, kept

    banp.write("t.csv", TABLE)
    banp(*TRAIN.split(), *(() if command in QUESTIONS else NEURAL.split()), "-o", "m")
    first = run(-1, "explain m --context absent.csv")[1] - 20 if command in QUESTIONS else 0
    _, count, usually_kept = run(-1)
    expected, errors = take(banp.folder / "out"), 0
    tries = range(first, count, (count - first) // TRIES + 1)
    for fail_at in tries:
        result, _, kept = run(fail_at)
        assert kept <= usually_kept, (fail_at, result.stderr)
        made = take(banp.folder / "out")
        assert made == expected or (result.returncode and made is None), (fail_at, result.stderr)
        assert not result.returncode or "memory" in result.stderr, (fail_at, result.stderr)
        errors += result.returncode
    assert expected
    assert errors > 1
