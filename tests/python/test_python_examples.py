"""Each example prints a baseline's error, then its own."""

import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "steps", "pictures"),
    [("fertility_curves", 40, 1), ("complete_digits", 60, 1), ("warm_start", 100, 0)],
)
def test_example(name, steps, pictures, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, "--steps", str(steps)])
    runpy.run_path(EXAMPLES / f"{name}.py")
    baseline, ours = map(float, re.findall(r": ([\d.]+)$", capsys.readouterr().out, re.MULTILINE))
    assert ours < baseline
    assert len(list(tmp_path.glob("*.png"))) == pictures
