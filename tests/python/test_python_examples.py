"""Each example prints a baseline's error, then its own."""

import re
import runpy
import sys
from pathlib import Path

import banp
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


def run_page(name):
    """Runs a page's Python blocks in turn, and returns their variables."""
    page, names = (Path(__file__).parents[2] / "docs" / name).read_text(), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    return names


def test_the_forecasting_tutorial_says_what_happens():
    with pytest.warns(banp.DataWarning, match="far from the training"):
        found = run_page("forecasting.md")
    assert "logarithmic" in found["model"].summary
    assert "back-test" in found["model"].summary
    assert found["covered"] > 0.85
    assert found["error"] < 0.06


def test_the_dose_that_the_manual_chooses_reaches_its_target():
    found = run_page("studies.md")
    assert 17 < found["reached"] < 23
    assert found["chances"][found["best"]] > 0.6


def test_the_pendulum_is_controlled_nearly_as_well_as_with_its_true_dynamics(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pendulum_mpc", "--pendulums", "4"])
    runpy.run_path(EXAMPLES / "pendulum_mpc.py", run_name="__main__")
    true, learned, prior = map(float, re.findall(r": ([\d.]+)$", capsys.readouterr().out, re.MULTILINE))
    assert learned < 1.02 * true < prior
