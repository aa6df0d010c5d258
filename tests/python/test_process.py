"""Signals, threads, forks and terminals."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import banp
import pytest

ENDLESS = {"family": "sine", "loss": "pb", "steps": 10**8}


def test_ctrl_c_stops_training():
    """The timer's thread can run only if training has released the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        banp.train(**ENDLESS)
    signal.signal(signal.SIGINT, previous)


def test_other_threads_run_during_a_prediction(numeric_model):
    """With the GIL held, this thread would see the lock once at most. A busy machine may deny it a turn."""
    posterior, x = numeric_model.posterior(), banp.generate("sine", 400, 1000)["x"].reshape(-1, 2)

    def turns_during_a_call():
        worker, turns = threading.Thread(target=posterior.predict, args=[x]), 0
        worker.start()
        while worker.is_alive():
            turns += posterior._lock.locked()
            worker.join(0.001)
        return turns

    assert any(turns_during_a_call() > 2 for _ in range(50))


def train_briefly(_=None):
    return banp.train(family="sine", loss="pb", steps=10, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_trains():
    expected = train_briefly().to_bytes()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [model.to_bytes() for model in pool.map_async(train_briefly, range(2)).get(60)] == [
            expected
        ] * 2


def test_a_notebook_gets_a_bar(monkeypatch):
    monkeypatch.setattr(
        sys, "stdout", type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
    )
    train_briefly()
    assert "/10  loss" in sys.stdout.getvalue()


def test_a_terminal_gets_a_bar(monkeypatch):
    screen, line = os.openpty()
    with os.fdopen(line, "w") as terminal, os.fdopen(screen, "rb", 0) as shown:
        monkeypatch.setattr(sys, "stderr", terminal)
        train_briefly()
        assert b"/10  loss" in shown.read(4096)


def test_no_optional_library_is_imported():
    script = "import sys, banp; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"banp", "pandas", "pyarrow", "pycparser", "sklearn", "optuna", "matplotlib"}.intersection(
        loaded.split()
    ) == {"banp"}


def test_other_libraries_find_the_process_as_it_was():
    """No OpenMP runtime to clash with theirs, no thread left running, and subnormal numbers still there."""
    script = """
import os, numpy
threads = len(os.listdir("/proc/self/task"))
import banp, time
model = banp.train(family="sine", loss="pb", steps=10, threads=2)
model.predict(numpy.zeros(10**5), threads=2)
while len(os.listdir("/proc/self/task")) > threads:
    time.sleep(0.01)
assert not any(name in open("/proc/self/maps").read() for name in ("libgomp", "libomp", "libiomp"))
assert (numpy.float32(1e-40) * numpy.float32(0.5)).view("u4") > 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
