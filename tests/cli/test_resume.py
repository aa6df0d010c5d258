"""Signals at any moment lose nothing."""

import os
import random
import signal
import subprocess
import time

import pytest

TRAIN = ("--task", "cell", "--x", "day,diet", "--y", "weight", "--threads", "1", "-o", "m.safetensors")


def interrupt(banp, words, number, delay):
    """Sends the signal `delay` seconds after the run has described its columns, and returns its exit code."""
    with subprocess.Popen([banp.path, *words], cwd=banp.folder, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "output" in line)
        time.sleep(delay)
        run.send_signal(number)
        run.communicate()
        return run.returncode


@pytest.mark.parametrize("model", [("--loss", "mc", "--steps", "700"), ("--steps", "1500")])
def test_a_resumed_run_ends_with_the_same_bytes(banp, growth_csv, model):
    words, path = ["train", str(growth_csv), *TRAIN, *model], banp.folder / "m.safetensors"
    checkpoint = banp.folder / "m.safetensors.checkpoint"
    start = time.perf_counter()
    banp(*words)
    seconds, unbroken = time.perf_counter() - start, path.read_bytes()
    path.write_bytes(b"the earlier model")

    # A signal that comes before the handlers are set leaves no checkpoint, so later ones are tried.
    delay = 0.01
    while not checkpoint.exists():
        assert interrupt(banp, words, signal.SIGINT, delay) != 0
        delay *= 2
    assert path.read_bytes() == b"the earlier model"
    assert "other data or settings" in banp.error(*words, "--resume", "--seed", 1)

    if "plain" not in banp("--version").stdout:
        plain = {**os.environ, "BANP_KERNELS": "plain"}
        assert "instruction set" in banp.error(*words, "--resume", env=plain)

    rng = random.Random(0)
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        interrupt(banp, [*words, "--resume"], number, rng.uniform(0, seconds / 8))
        assert path.read_bytes() in {b"the earlier model", unbroken}
    banp(*words, "--resume")
    assert path.read_bytes() == unbroken
    assert not checkpoint.exists()
