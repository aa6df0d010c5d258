"""Readings that are set aside are counted, named and marked, in every mode."""

import math
from xml.etree import ElementTree

import pytest
from test_warnings import MODES

DAYS = (0, 1, 2, 3, 5, 6, 7, 9)


def cells(glitches=()):
    """Cells a, b and c, with 95 in place of the readings at the (cell, day) of `glitches`."""
    lines = [
        f"{cell},{day},lean,{95 if (cell, day) in glitches else 10 + gain * (1 - math.exp(-day / 6)):.4g}\n"
        for cell, gain in zip("abc", (13, 15, 17), strict=True)
        for day in DAYS
    ]
    return "cell,day,diet,weight\n" + "".join(lines)


@pytest.fixture
def ask(banp, growth_model):
    def run(mode, known, *options):
        banp.write("known.csv", known)
        banp.write("asked.csv", cells().replace(",9,", ",10,"))
        command, *words = MODES[mode].split()
        return banp(command, growth_model(), *words, *options, "--quiet")

    return run


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_counts_them_once(ask, mode):
    assert ask(mode, cells()).stderr == ""
    said = ask(mode, cells([("b", 3), ("c", 6)])).stderr.splitlines()
    assert len(said) == 1
    assert (
        "2 readings were set aside as outliers, such as 95 in column 'weight', at day 3 of cell 'b'"
        in said[0]
    )


def test_the_count_does_not_depend_on_blocks_or_threads(banp, growth_model):
    banp.write("known.csv", cells([("c", 5)]))
    banp.write("asked.csv", "cell,day\n" + "c,1\nb,2\n" * 20000)
    said = banp("predict", growth_model(), "--context", "known.csv", "--query", "asked.csv", "--threads", 3)
    assert "1 reading was set aside as an outlier" in said.stderr


@pytest.mark.parametrize("day", [0, 6])
@pytest.mark.parametrize("before", [0, 5])
def test_a_stream_tells_of_its_own_rows(banp, growth_model, day, before):
    rows = "cell,day,diet,weight\n" + cells().partition("\n")[2] * before
    rows += cells([("c", day)]).partition("\n")[2]
    (said,) = banp("predict", growth_model(), "--stream", input=rows).stderr.splitlines()
    assert said.endswith(
        f"1 reading was set aside as an outlier: 95 in column 'weight', at day {day} of cell 'c'"
    )


def test_explain_and_pictures_mark_them(banp, ask, growth_model):
    known = cells([("b", 3)]) + "a,,,3\n"
    rows = banp.rows("explain", growth_model(), "--context", "-", input=known)
    assert [row["weight_set_aside"] for row in rows] == [str(int(row["weight"] == "95")) for row in rows]
    svg = ElementTree.fromstring(ask("plot", known).stdout)
    assert "set aside" in [text.text for text in svg.findall(".//{*}text")]
    marks = [sum(part.get("fill") == "#cf222e" for part in panel) for panel in svg.findall("{*}g")]
    assert marks == [0, 1, 0]


def test_an_outlier_is_not_the_best_reading(banp, ask):
    def suggested(known):
        return ask("suggest", known, "--maximize").stdout.splitlines()[2].split(",")[-1]

    assert float(suggested(cells([("b", 3)]))) == pytest.approx(float(suggested(cells())), rel=0.2)
