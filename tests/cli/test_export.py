"""Exports against the library: on the host, and on a Cortex-M4 under QEMU."""

import ctypes
import datetime
import math
import random
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from devices import HARNESS, STRICT, TARGETS, check_footprint, columns, export, needs_m4, run, write_table
from safetensors.numpy import load_file

TINY = ("--latent-size", 5, "--encoder", "9,7", "--decoder-mean", 11, "--decoder-std", 6)
MODELS = {
    "ba-pb": ("--loss", "pb", *TINY),
    "ba-vi": ("--loss", "vi", "--activation", "relu", *TINY),
    "ma-mc": ("--aggregator", "ma", "--loss", "mc", "--activation", "elu", "--members", 2, *TINY),
    "full": ("--aggregator", "full", "--latent-size", 12, "--components", 3, "--members", 2),
}


def trial_rows(task, rng):
    """task, date, arm, dose, level (positive, sometimes blank) and pulse."""
    size = rng.uniform(1, 3)
    for step in range(10):
        date, dose = datetime.date(2024, 1, 1) + datetime.timedelta(7 * step), rng.uniform(0, 2)
        level = "" if step % 4 == 3 else size * math.exp(-step / 4 + rng.gauss(0, 0.1)) * (1 + task % 3)
        yield [task, date, "abc"[task % 3], dose, level, 1e4 + 9 * size * dose + rng.gauss(0, 1)]


def points_of(rows):
    x = [[(date - datetime.date(1970, 1, 1)).days, "abc".index(arm), dose] for _, date, arm, dose, *_ in rows]
    return x, [[level or math.nan, pulse] for *_, level, pulse in rows]


def rows_in_saved_posterior(banp, model_path, words):
    """As the library counts them, once it has loaded a device's bytes."""
    library = ctypes.CDLL(Path(banp.path).with_name("libbanp.so"))
    model, posterior, saved = ctypes.c_void_p(), ctypes.c_void_p(), struct.pack(f"<{len(words)}d", *words)
    assert library.banp_model_load(bytes(model_path), ctypes.byref(model), None) == 0
    assert library.banp_posterior_create(model, ctypes.byref(posterior), None) == 0
    assert library.banp_posterior_load(posterior, saved, ctypes.c_size_t(len(saved)), None) == 0
    library.banp_posterior_count.restype = ctypes.c_double
    return library.banp_posterior_count(posterior)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("target", TARGETS)
def test_export_answers_as_the_library_does(banp, drive, kind, target):
    rng, header = random.Random(0), ["patient", "date", "arm", "dose", "level", "pulse"]
    write_table(banp.folder / "trial.csv", header, [row for t in range(30) for row in trial_rows(t, rng)])
    roles = ("--task", "patient", "--x", "date,arm,dose", "--y", "level,pulse", "--positive", "level")
    banp("train", "trial.csv", *roles, *MODELS[kind], "--steps", 60, "-o", "m")
    new = list(trial_rows(31, rng))
    context, query = new[:6], [*new[6:], [*new[0][:3], 50, 1, 1e4]]
    write_table(banp.folder / "context.csv", header, context)
    write_table(banp.folder / "query.csv", header, query)
    printed = export(banp, "m", "out")
    names = ["context_x", "context_y", "query_x", "query_y"]
    points = dict(zip(names, [*points_of(context), *points_of(query)], strict=True))

    device = drive(target, banp.folder / "out", **points)

    rows = banp.rows("predict", "m", "--context", "context.csv", "--query", "query.csv", "--quantiles", 0.05)
    spread = np.array(columns(rows, "level_std", "pulse_std"))
    for answer in ["mean", "std", "q0.05"]:
        error = np.array(device[answer]) - columns(rows, f"level_{answer}", f"pulse_{answer}")
        assert np.all(abs(error) < 1e-3 * spread), answer
    assert np.all(abs(np.subtract(device["mean_after_undoing"], device["mean"])) < 1e-3 * spread)
    assert device["below_q0.05"][1::2] == pytest.approx([0.05] * len(query), abs=1e-4)
    rows = banp.rows("predict", "m", "--context", "context.csv", "--query", "query.csv", "--gradient")
    for slope in ["slope", "std_slope"]:
        along_dose = columns(rows, f"level_{slope}_dose", f"pulse_{slope}_dose")
        assert device[slope][2::3] == pytest.approx(along_dose, rel=0.01, abs=1e-3)
        assert np.isnan(device[slope][1::3]).all()
    assert (device["far"][0], device["far"][-1]) == (0, 1)
    rows = banp.rows("predict", "m", "--stream", "--alarms", input=(banp.folder / "context.csv").read_text())
    surprises = columns(rows, "level_surprise", "pulse_surprise")
    assert device["surprise"] == pytest.approx(surprises, abs=1e-3, nan_ok=True)
    assert device["novelty"] == pytest.approx(columns(rows, "novelty"), abs=1e-3)
    assert rows_in_saved_posterior(banp, banp.folder / "m", device["saved"]) == len(context)
    if target == "m4":
        check_footprint(banp.folder / "out", printed, device)


@needs_m4
@pytest.mark.unsanitized  # ASan's gaps between arrays would count as RAM
def test_one_default_member_fits_a_small_device(banp, drive, growth_csv):
    """`pytest -s` shows the figures."""
    banp("train", growth_csv, "--task", "cell", "--x", "day", "--y", "weight", "-o", "m")
    printed = export(banp, "m", "out", "--members", 1)
    days = [[day] for day in range(10)]
    weights = [[10 + 18 * (1 - math.exp(-day / 6))] for day in range(10)]

    device = drive(
        "m4", banp.folder / "out", context_x=days, context_y=weights, query_x=[[11]], query_y=[[25]]
    )

    assert device["mean"][0] == pytest.approx(25.1, abs=1)
    flash = check_footprint(banp.folder / "out", printed, device)
    assert int(printed["flash"]) <= 128_000
    assert int(printed["ram"]) + int(printed["stack"]) <= 64_000
    calls = ["predict", "add", "predict_after_add", "add_in_a_run", "predict_after_a_run"]
    counts = {call: int(np.median(device[call])) for call in calls}
    assert min(counts.values()) > 1000
    assert counts["predict_after_add"] < 1.5 * counts["predict"]  # the belief was updated in place
    print(f"\nprinted {printed}\nflash {flash}, stack {device['stack'][0]}\ninstructions {counts}")


def exported_weights(source):

    text = re.search(r"float weights\[\] = \{(.*?)\};", source.read_text(), re.DOTALL)[1]
    numbers = re.sub(r"/\*.*?\*/", "", text).split(",")[:-1]
    return np.array([float.fromhex(number) for number in numbers])


def test_weights_are_exact_and_members_can_be_left_out(banp, growth_model):
    model = growth_model(*MODELS["ma-mc"])
    whole, part = export(banp, model, "whole"), export(banp, model, "part", "--members", 1)
    stored = np.concatenate([t.ravel() for t in load_file(model).values() if t.dtype == np.float32])
    both, first = (exported_weights(banp.folder / folder / "model.c") for folder in ["whole", "part"])
    assert np.array_equal(np.sort(both), np.sort(stored))
    assert np.array_equal(first, both[: len(both) // 2])
    assert int(whole["flash"]) - int(part["flash"]) == 4 * len(first)
    assert int(part["ram"]) < int(whole["ram"])


HOSTILE = ['a"*/ b\\', "a b", "a_b", "??/", "µg/L %s", "@name@", "int", "x\n#error", "/*", "9" * 200]


def test_two_exports_link_together_and_names_stay_names(banp, growth_model):
    rng = random.Random(0)
    rows = [[t, rng.random(), rng.random(), kind, rng.random()] for t in range(8) for kind in HOSTILE]
    write_table(banp.folder / "odd.csv", ["task", "a b", "a*/b", "??/", "int"], rows)
    banp(
        "train",
        "odd.csv",
        "--task",
        "task",
        "--x",
        "a b,a*/b,??/",
        "--y",
        "int",
        *MODELS["ba-pb"],
        "--steps",
        2,
        "-o",
        "odd",
    )
    export(banp, "odd", "out", "--name", "odd")
    export(banp, growth_model(*MODELS["ba-pb"]), "out", "--name", "growth")
    folder = banp.folder / "out"
    run("cc", *STRICT, "-c", *folder.glob("*.c"), cwd=folder)
    run("cc", *folder.glob("*.o"), "-lm", cwd=folder)
    assert re.fullmatch(r"before: output 0 has mean \d.*\nafter: .*\n", run("./a.out", cwd=folder))

    (folder / "example.o").unlink()
    used = run("nm", "--undefined-only", "--just-symbols", *folder.glob("*.o"), cwd=folder).split()
    assert not [name for name in used if re.search("alloc|free|print|^f?put|pthread|getenv|exit", name)]
    sections = run("size", "-A", "growth.o", cwd=folder)
    assert re.findall(r"^\.(?:data|bss)\s+(\d+)", sections, re.MULTILINE) == ["0", "0"]
    both = HARNESS / "two_models.c"
    run("cc", *STRICT, "-I.", both, *folder.glob("*.o"), "-lm", cwd=folder)
    run("./a.out", cwd=folder)


@pytest.mark.parametrize("flag", ["-Ofast", "-ffast-math", "-ffinite-math-only"])
def test_fast_math_does_not_compile(banp, growth_model, flag):
    export(banp, growth_model(), "out")
    words = ["cc", flag, "-fsyntax-only", "model.c"]
    failed = subprocess.run(words, cwd=banp.folder / "out", capture_output=True, text=True, check=False)
    assert failed.returncode != 0
    assert "-fno-fast-math" in failed.stderr
    run(*words, "-fno-fast-math", cwd=banp.folder / "out")


def test_export_replaces_only_its_own_files(banp, growth_model):
    model = growth_model(*MODELS["ba-pb"])
    export(banp, model, "deep/er")
    stale = banp.write("deep/er/model-of-another-version.c", (banp.folder / "deep/er/model.c").read_text())
    beside = banp.write("deep/er/model-driver.c", "my own work")
    export(banp, model, "deep/er")
    assert (stale.exists(), beside.exists()) == (False, True)
    mine = banp.write("deep/model.h", "my own work")
    assert "deep/model.h is not from an export" in banp.error("export", model, "-o", "deep")
    assert mine.read_text() == "my own work"
    assert not [path for path in (banp.folder / "deep").glob("*") if path.is_file() and path != mine]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("-o", "out", "--name", "../up"), "cannot name an export"),
        (("-o", "out", "--name", "2nd"), "cannot name an export"),
        (("-o", "out", "--name", ""), "cannot name an export"),
        (("-o", "out", "--name", "example"), "example.c"),
        (("-o", "out", "--members", 2), "the model has 1"),
        ((), "--output"),
    ],
)
def test_bad_usage_writes_nothing(banp, growth_model, options, message):
    assert message in banp.error("export", growth_model(*MODELS["ba-pb"]), *options, code=2)
    assert not list(banp.folder.iterdir())
