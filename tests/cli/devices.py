"""Building an export and running it: on the host, and on a Cortex-M4 under QEMU."""

import csv
import re
import shutil
import struct
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

HARNESS = Path(__file__).parents[1] / "export"
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror"]
M4 = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os", "--specs=nano.specs"]
COMPILERS = {
    "host": ["cc", *STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
    "m4": ["arm-none-eabi-gcc", *STRICT, *M4, "-ffp-contract=fast", "-ffunction-sections", "-fdata-sections"],
}
LINKING = {"host": [], "m4": ["-nostartfiles", "-Wl,--gc-sections", "-T", HARNESS / "board_m4.ld"]}
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-icount", "shift=0", "-nographic", "-semihosting", "-kernel"]
needs_m4 = pytest.mark.skipif(
    not (shutil.which(COMPILERS["m4"][0]) and shutil.which(QEMU[0])), reason="no Arm compiler or QEMU"
)
TARGETS = ["host", pytest.param("m4", marks=needs_m4)]


def run(*command, cwd):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    result = subprocess.run(command, cwd=cwd, text=True, timeout=120, check=False, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def write_table(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def export(banp, model, folder, *options):
    """The bytes of flash, constants, code, RAM and stack that the command prints."""
    printed = banp("export", model, "-o", folder, *options).stdout
    return dict(
        zip(["flash", "constants", "code", "ram", "stack"], re.findall(r"\b\d+", printed), strict=True)
    )


def c_array(name, rows):
    lines = ",\n".join(
        "{" + ", ".join(str(value).replace("nan", "NAN") for value in row) + "}" for row in rows
    )
    return f"static const double {name}[][{len(rows[0])}] = {{{lines}}};\n"


def make_driver(tmp_path_factory):
    """Its result, called with (target, folder, context_x=…, …), runs driver.c and gives numbers by label."""
    runtimes = {}

    def runtime(target, folder):
        key = target, (folder / "model_runtime" / "config.h").read_text()
        if key not in runtimes:
            runtimes[key] = tmp_path_factory.mktemp(target)
            sources = [*folder.glob("model-*.c"), HARNESS / f"board_{target}.c"]
            run(*COMPILERS[target], "-c", *sources, cwd=runtimes[key])
        return runtimes[key].glob("*.o")

    def build_and_run(target, folder, **points):
        points.setdefault("context_side", [[0] * len(row) for row in points["context_y"]])
        arrays = "".join(c_array(name, rows) for name, rows in points.items())
        (folder / "points.h").write_text("#include <math.h>\n" + arrays)
        parts = [HARNESS / "driver.c", "model.c", *runtime(target, folder)]
        run(*COMPILERS[target], *LINKING[target], "-I.", *parts, "-lm", "-o", target, cwd=folder)
        numbers = defaultdict(list)
        for line in run(*(QEMU if target == "m4" else []), f"./{target}", cwd=folder).splitlines():
            label, bits = line.split()
            numbers[label].append(struct.unpack(">d", bytes.fromhex(bits))[0])
        return numbers

    return build_and_run


def columns(rows, *names):
    return [float(row[name] or "nan") for row in rows for name in names]


def check_footprint(folder, printed, measured):
    text, data = map(int, run("arm-none-eabi-size", "m4", cwd=folder).splitlines()[1].split()[:2])
    assert 0.6 * int(printed["flash"]) < text + data <= int(printed["flash"]), (text + data, printed)
    assert 0.25 * int(printed["stack"]) < measured["stack"][0] <= int(printed["stack"]), measured["stack"]
    assert measured["posterior_size"] == [int(printed["ram"])]
    return text + data
