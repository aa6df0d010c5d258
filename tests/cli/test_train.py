"""banp train and banp info, and what all commands share."""

import json
import os
import pty
import re
import resource
import subprocess

import numpy as np
import pytest
from safetensors import safe_open

ROLES = ("--task", "cell", "--x", "day,diet", "--y", "weight")
TINY = ("--loss", "pb", "--steps", 20, "--latent-size", 4)


def test_train_says_how_it_read_the_columns_and_how_it_did(banp, growth_csv):
    banp.write("t.csv", growth_csv.read_text() + "c0,lean,,9\nc0,lean,3,\n")
    result = banp("train", "t.csv", *ROLES, *TINY, "--positive", "weight", "-o", "m")
    assert result.stdout == ""
    for part in [
        "left out 1 row with a blank input",
        "read 480 rows of 40 tasks",
        "day +number, 0 to 11",
        "diet +2 categories: lean, rich; constant within a task",
        "never below 0",
        r"log-likelihood -?\d.*cover \d",
    ]:
        assert re.search(part, result.stderr), result.stderr
    assert sorted(os.listdir(banp.folder)) == ["m", "t.csv"]
    assert banp("train", growth_csv, *ROLES, *TINY, "-o", "m", "--quiet").stderr == ""


def test_a_terminal_gets_a_progress_bar(banp):
    screen, terminal = pty.openpty()
    words = [banp.path, "train", "--preset", "rbf-ba-pb", "-o", "m"]
    with subprocess.Popen(words, cwd=banp.folder, stderr=terminal) as process:
        os.close(terminal)
        shown = ""
        while "left" not in shown:
            shown += os.read(screen, 4096).decode()
        process.terminate()
    os.close(screen)
    assert re.search(r"\r\[[# ]+\] \d+/51200  loss \S+.* \d+:\d\d left", shown)
    assert process.returncode == -15
    assert os.listdir(banp.folder) == ["m.checkpoint"]


def test_info_shows_the_settings(banp):
    banp("train", "--encoder", "7,5", "--preset", "rbf-ma-vi", "--steps=3", "--seed", 9, "-o", "m")
    info = json.loads(banp("info", "m", "--json").stdout)
    expected = {
        "preset": "rbf-ma-vi",
        "aggregator": "ma",
        "loss": "vi",
        "encoder": "7,5",
        "steps": 3,
        "seed": 9,
    }
    assert expected.items() <= info["settings"].items()
    assert (info["training"]["family"], info["training"]["steps_done"]) == ("rbf", 3)
    assert (
        f"{info['parameters']} parameters, trained for 3 steps on the family rbf" in banp("info", "m").stdout
    )


def test_safetensors_reads_the_file(banp, growth_model):
    info = json.loads(banp("info", growth_model(), "--json").stdout)
    with safe_open(growth_model(), "numpy") as file:
        tensors = [file.get_tensor(name) for name in list(file.keys()) if not name.startswith("attachment.")]
        names = [name for name in list(file.keys()) if not name.startswith(("attachment.", "calibration."))]
        weights = [file.get_tensor(name).size for name in names]
        assert json.loads(file.metadata()["model"])["schema"]["inputs"][1]["categories"] == ["lean", "rich"]
    assert sum(weights) == info["parameters"]
    assert all(tensor.dtype == np.float32 and np.isfinite(tensor).all() for tensor in tensors)


def test_a_damaged_model_is_refused(banp, growth_model, growth_csv):
    whole = growth_model().read_bytes()
    for content in [whole[:-1], whole + b" ", whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]]:
        assert "checksum does not match" in banp.error("info", banp.write("m", content))
    assert "not a banp model" in banp.error("info", growth_csv)
    os.truncate(banp.folder / "m", 1 << 36)
    assert "larger than the limit" in banp.error("info", "m")


def test_retraining_adds_categories_and_compares(banp, growth_model, growth_csv):
    banp.write("new.csv", growth_csv.read_text().replace("rich", "fatty"))
    report = banp("train", "new.csv", "--from", growth_model(), "--steps", 50, "-o", "m").stderr
    assert re.search(r"old model scores -?\d.* new one -?\d", report)
    old, new = (json.loads(banp("info", path, "--json").stdout)["schema"] for path in [growth_model(), "m"])
    assert new["inputs"][1]["categories"] == ["lean", "rich", "fatty"]
    assert new["outputs"][0]["scale"] == old["outputs"][0]["scale"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--stepz", 1], "no option --stepz"),
        (["--steps"], "--steps needs a value"),
        (["--steps", "many"], "whole number"),
        (["--quiet=1"], "takes no value"),
        (["extra"], "'extra' is one argument too many"),
        (["--device", "cuda"], "no CUDA"),
        (["--family", "rbf"], "not on both"),
        (["--y", "day"], "named twice"),
        (["--categorical", "weight"], "not an input"),
        (["--bounded", "weight"], "COL=LOW:HIGH"),
        (["--encoder", "5000"], "1 to 4096"),
        (["--aggregator", "full", "--loss", "vi"], "loss"),
        (["--draws", 7], "no use for the setting draws"),
        (["--loss", "pb", "--knots", 9], "no use for the setting knots"),
        (["--encoding", "runes"], "--encoding"),
    ],
)
def test_bad_usage(banp, growth_csv, words, cause):
    assert cause in banp.error("train", growth_csv, *ROLES, "-o", "m", *words, code=2)
    assert os.listdir(banp.folder) == []


def test_every_command_has_help_with_examples(banp):
    overview = banp("--help").stdout
    assert banp.error(code=2) == overview
    names = re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE)
    assert {"train", "info"} <= set(names)
    for name in names:
        usage, examples = banp(name, "--help").stdout.split("Examples:")
        assert f"banp {name}" in examples
        for line in examples.splitlines():
            own = line.partition(f"banp {name} ")[2].partition("|")[0]
            assert set(re.findall(r"--[a-z-]+", own)) <= set(re.findall(r"--[a-z-]+", usage))
    assert "no command 'trian'" in banp.error("trian", code=2)


def test_no_input_is_overwritten(banp, growth_csv, growth_model):
    table, model = banp.write("t.csv", growth_csv.read_bytes()), banp.write("m", growth_model().read_bytes())
    os.link(table, banp.folder / "hard")
    os.symlink(table, banp.folder / "soft")
    for target in ["t.csv", "./hard", "soft"]:
        assert "also an input" in banp.error("train", "t.csv", *ROLES, "-o", target, code=2)
    with open(table) as stream:
        assert "also an input" in banp.error("train", "-", *ROLES, "-o", table, stdin=stream, code=2)
    assert "also an input" in banp.error("train", "t.csv", "--from", "m", "-o", "m", code=2)
    assert "also an input" in banp.error("info", "m", "-o", "m", code=2)
    assert (table.read_bytes(), model.read_bytes()) == (growth_csv.read_bytes(), growth_model().read_bytes())


def test_a_failed_write_leaves_the_earlier_model(banp, growth_csv):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    earlier = banp.write("m", "the earlier model")
    assert "cannot write" in banp.error("train", growth_csv, *ROLES, *TINY, "-o", "m", preexec_fn=small_disk)
    assert (earlier.read_text(), os.listdir(banp.folder)) == ("the earlier model", ["m"])
    assert "cannot write absent/m" in banp.error("train", growth_csv, *ROLES, "-o", "absent/m")


def test_a_full_standard_output_is_an_error(banp, growth_model):
    with open("/dev/full", "w") as full:
        assert "No space left" in banp.error("info", growth_model(), stdout=full)


def test_a_replaced_file_keeps_its_link_and_mode(banp, growth_model):
    target = banp.write("target", "old")
    target.chmod(0o600)
    os.symlink("target", banp.folder / "link")
    banp("info", growth_model(), "-o", "link")
    assert (banp.folder / "link").is_symlink()
    assert (target.read_text()[:5], target.stat().st_mode & 0o777) == ("model", 0o600)
