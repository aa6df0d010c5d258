"""An allocation that fails gives an error, or else the right result, and never a leak or a partial file.

Jansson makes most of the allocations, so those of a run are sampled. BANP_ALLOCATIONS=100000 tries them all.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

TRIES = int(os.environ.get("BANP_ALLOCATIONS", "100"))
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
    "predict m --context t.csv --query t.csv --quantiles 0.5 --threads 1",
]


@pytest.fixture(scope="session")
def preload(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "failing_malloc.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("failing_malloc.c")], check=True
    )
    return str(library)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_allocation_may_fail(banp, preload, command):
    def run(fail_at):
        environment = {**os.environ, "LD_PRELOAD": preload, "FAIL_AT": str(fail_at)}
        result = banp(*command.split(), "-o", "out", code=None, env=environment)
        assert result.returncode in (0, 1), (fail_at, result.stderr)
        made, kept = map(int, re.search(r"(\d+) made, (-?\d+) kept", result.stderr).groups())
        return result, made, kept

    banp.write("t.csv", TABLE)
    banp(*TRAIN.split(), *NEURAL.split(), "-o", "m")
    _, count, usually_kept = run(-1)
    out = banp.folder / "out"
    expected, errors = out.read_bytes(), 0
    for fail_at in range(0, count, count // TRIES + 1):
        out.unlink(missing_ok=True)
        result, _, kept = run(fail_at)
        assert kept <= usually_kept, (fail_at, result.stderr)
        if result.returncode:
            errors += 1
            assert "memory" in result.stderr, (fail_at, result.stderr)
            assert not out.exists()
        else:
            assert out.read_bytes() == expected, fail_at
    assert errors > min(count, TRIES) / 4
