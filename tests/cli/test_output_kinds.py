"""Files whose outputs are words, counts or limits."""

import random
import re

import pytest

TRAIN = ("train", "t.csv", "--task", "id", "--x", "x", "--y", "y", "--steps", 3, "--members", 1, "-o", "m")


def write(banp, cell, *, rows=120, name="t.csv", separator=","):
    """cell(row, rng) gives y. n is from 5 to 9, and mark is 1 on every fifth row."""
    rng, lines = random.Random(0), [["id", "x", "y", "n", "mark"]]
    lines += [[row % 12, row // 12, cell(row, rng), 5 + row % 5, int(row % 5 == 0)] for row in range(rows)]
    banp.write(name, "".join(separator.join(map(str, line)) + "\n" for line in lines))


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        (["No", "Yes"], (), "y is binary: 'Yes' is 1 and 'No' is 0"),
        ([2, 1], ("--binary", "y"), "y is binary: '2' is 1 and '1' is 0"),
        ([0, 1], (), "y is binary, so its mean is the chance of 1"),
        ([0, 1], ("--continuous", "y"), "y is continuous"),
        ([0, 3, 4], ("--count", "y"), "y counts events (negative binomial)"),
        ([0, 3, 4], ("--exposure", "y=n"), "y counts events over n"),
        ([0, 3, 4], ("--out-of", "y=n"), "y counts successes out of n"),
        ([0, 3, 4], ("--noise", "y=n"), "; n is its standard error"),
        ([0, 3, 4], ("--censored", "y=mark"), "; mark marks its limits"),
        ([0, 1, "<3"], (), "y is continuous"),
    ],
)
def test_train_and_info_say_what_an_output_is_and_from_keeps_it(banp, cells, options, said):
    write(banp, lambda _, rng: rng.choice(cells))
    assert said in banp(*TRAIN, *options).stderr
    write(banp, lambda *_: cells[0], rows=60, name="more.csv")
    assert said in banp("train", "more.csv", "--from", "m", "--steps", 2, "-o", "m2").stderr
    described = banp("info", "m2").stdout
    assert said in described
    assert not re.search(r"\.\d+e30\d", described)


@pytest.mark.parametrize("cells", [["no", "YES"], [1, 2], ["<0.1", ">= 40", 3.5]])
def test_readings_are_echoed_as_they_were_written(banp, cells):
    write(banp, lambda row, _: cells[row // 12 % len(cells)])
    banp(*TRAIN, *(("--binary", "y") if cells == [1, 2] else ()))
    for words in (("predict", "m", "--query", "t.csv"), ("predict", "m", "--stream", "--query", "t.csv")):
        rows = banp.rows(*words)
        assert {row["y"].replace("= ", "") for row in rows} == {str(cell).replace("= ", "") for cell in cells}
        assert all(row["y_log_density"] for row in rows)


def test_a_late_limit_in_a_long_file_with_decimal_commas(banp):
    def cell(row, rng):
        return "<0.25" if row == 5000 else f"{rng.uniform(1, 2):.2f}"

    write(banp, cell, rows=6000)
    banp(*TRAIN)
    expected = (banp.folder / "m").read_bytes()
    write(banp, lambda *given: cell(*given).replace(".", ","), rows=6000, separator=";")
    assert "0.25 to 2" in banp(*TRAIN).stderr
    assert (banp.folder / "m").read_bytes() == expected


def test_a_column_of_marks_is_remembered(banp):
    write(banp, lambda row, _: row % 7)
    banp(*TRAIN, "--censored", "y=mark")
    banp.write("marked.csv", "x,y,mark\n0,2,1\n1,3,0\n")
    banp.write("written.csv", "x,y\n0,<2\n1,3\n")
    banp.write("exact.csv", "x,y\n0,2\n1,3\n")
    marked, written, exact = (
        banp("predict", "m", "--context", f"{name}.csv", "--grid", "x=2")
        for name in ("marked", "written", "exact")
    )
    assert marked.stdout == written.stdout != exact.stdout
    assert not marked.stderr


def test_mistakes_name_their_cell(banp):
    write(banp, lambda row, _: row % 4)
    banp(*TRAIN, "--out-of", "y=n")
    banp.write("c.csv", "x,y,n\n0,2,4\n1,5,4\n")
    assert "c.csv, line 3, column 'y'" in banp.error("predict", "m", "--context", "c.csv", "--query", "t.csv")
    banp.write("q.csv", "x\n0\n")
    assert "no column 'n'" in banp.error("predict", "m", "--query", "q.csv")
    assert "no column 'size'" in banp.error(*TRAIN, "--out-of", "y=size")
    assert "as in y=COL" in banp.error(*TRAIN, "--out-of", "n", code=2)
    assert "contradict" in banp.error(*TRAIN, "--binary", "y", "--positive", "y", code=2)
    assert "describes a table" in banp.error("train", "--family", "sine", "--count", "y", "-o", "m", code=2)
