"""Running the command that $BANP names, and small tables and models to run it on."""

import csv
import io
import math
import os
import random
import subprocess
from pathlib import Path

import assay
import devices
import pytest

ROLES = ("--task", "cell", "--x", "day,diet", "--y", "weight")


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: cannot run on a build with ASan or TSan")


class Banp:
    """Runs the command in a folder and checks its exit code."""

    path = os.environ.get("BANP", str(Path(__file__).parents[2] / "build" / "banp"))

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, code=0, **options):
        options = {"stdout": subprocess.PIPE, "text": True, "timeout": 120, **options}
        command = [self.path, *map(str, words)]
        result = subprocess.run(command, cwd=self.folder, stderr=subprocess.PIPE, check=False, **options)
        assert code is None or result.returncode == code, result.stderr
        return result

    def rows(self, *words, **options):
        """The CSV on standard output, as a dictionary for each row."""
        return list(csv.DictReader(io.StringIO(self(*words, **options).stdout)))

    def error(self, *words, code=1, **options):
        """The message of a run that must fail."""
        return self(*words, code=code, **options).stderr

    def write(self, name, content):
        """Makes a file of text or bytes in the folder, and returns its path."""
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def banp(tmp_path):
    return Banp(tmp_path)


@pytest.fixture(scope="session")
def growth_csv(tmp_path_factory):
    """cell,diet,day,weight: cells c0 to c39 on days 0 to 11, with weights from about 8 to 40."""
    rng, lines = random.Random(0), ["cell,diet,day,weight"]
    for cell in range(40):
        start, gain = rng.gauss(10, 1), rng.gauss(15 + 8 * (cell % 2), 3)
        for day in range(12):
            weight = start + gain * (1 - math.exp(-day / 6)) + rng.gauss(0, 0.2)
            lines.append(f"c{cell},{('lean', 'rich')[cell % 2]},{day},{weight:.3f}")
    path = tmp_path_factory.mktemp("tables") / "growth.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def growth_model(growth_csv):
    """growth_model(*options) is the path of a model of growth_csv, trained briefly and only once."""
    paths = {}

    def train(*options):
        if options not in paths:
            paths[options] = growth_csv.with_name(f"model{len(paths)}.safetensors")
            Banp(growth_csv.parent)(
                "train", growth_csv, *ROLES, "--steps", 150, "-o", paths[options], *options
            )
        return paths[options]

    return train


@pytest.fixture(scope="session")
def assay_model(tmp_path_factory):
    """The path of a model of the plates of assay.py."""
    banp = Banp(tmp_path_factory.mktemp("assay"))
    table = banp.write("plates.csv", assay.as_csv(assay.plates(0, 80, 12)))
    banp("train", table, *assay.ROLES, *assay.COMPANIONS, "--members", 2, "--steps", 300, "-o", "model")
    return banp.folder / "model"


@pytest.fixture(scope="session")
def drive(tmp_path_factory):
    return devices.make_driver(tmp_path_factory)
