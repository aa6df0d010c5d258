"""The commands that lead to a decision: slopes, roll-outs, constrained search, effects and the report."""

import csv
import io
import os
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

NASTY = "<script>alert('&')</script>"


def write_table(path, tasks, names=("lean", "rich"), output="weight"):
    rng = np.random.default_rng(0)
    with open(path, "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["hen", "day", "feed", "diet", output])
        for hen in range(tasks):
            level = rng.normal(10, 1)
            for day in range(10):
                feed = rng.uniform(0, 4)
                weight = level + 0.5 * day + 2 * feed + 3 * (hen % 2) + rng.normal(0, 0.1)
                rows.writerow(
                    [f"{NASTY}{hen}", day, feed, names[hen % 2], -9999 if (hen, day) == (1, 4) else weight]
                )


def run(command, folder, *words, code=0):
    done = subprocess.run([command, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout if code == 0 else done.stderr


@pytest.fixture(scope="module")
def hens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hens")
    write_table(folder / "hens.csv", 30)
    (folder / "one.csv").write_text("".join((folder / "hens.csv").read_text().splitlines(keepends=True)[:6]))

    def banp(*words, **options):
        return run(os.environ["BANP"], folder, *words, **options)

    banp(
        "train",
        "hens.csv",
        "--task",
        "hen",
        "--x",
        "day,feed,diet",
        "--y",
        "weight",
        "--steps",
        "300",
        "-o",
        "model",
    )
    banp.folder = folder
    return banp


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("way", [["--query", "one.csv"], ["--stream", "--query", "one.csv"]])
def test_predict_gives_slopes(hens, way):
    row = rows_of(hens("predict", "model", "--context", "one.csv", "--gradient", *way))[2]
    assert [name for name in row if "slope" in name] == [
        f"weight_{of}slope_{x}" for of in ("", "std_") for x in ("day", "feed")
    ]
    assert (float(row["weight_slope_day"]), float(row["weight_slope_feed"])) == pytest.approx(
        (0.5, 2), rel=0.15
    )


def test_rollout_feeds_an_output_back(hens):
    (hens.folder / "steps.csv").write_text("day,feed\n0,1\n1,\n2,\n")
    words = ["rollout", "model", "--context", "one.csv", "--query", "steps.csv", "--draws", "2"]
    rows = rows_of(hens(*words, "--next", "weight=feed"))
    assert [(row["draw"], row["step"], row["day"]) for row in rows[2:4]] == [("1", "3", "2"), ("2", "1", "0")]
    assert [row["feed"] for row in rows[:3]] == ["1", rows[0]["feed_next"], rows[1]["feed_next"]]
    assert "not a number" in hens(*words, "--next", "weight=diet", code=2)
    assert "OUTPUT=INPUT" in hens(*words, "--next", "weight", code=2)


def test_suggest_aims_and_obeys(hens):
    words = ["suggest", "model", "--context", "one.csv", "--grid", "day=4,feed=0:4:0.05"]
    (aimed,), (inside,) = (rows_of(hens(*words, "--aim", aim)) for aim in ("16", "weight=15:17"))
    assert (float(aimed["weight_mean"]), float(inside["weight_mean"])) == pytest.approx((16, 16), abs=0.4)
    assert float(inside["chance_inside"]) > 0.9
    (held,) = rows_of(hens(*words, "--maximize", "--require", "weight<=19.5"))
    assert 18.5 < float(held["weight_mean"]) < 19.5


def test_effects_are_the_table_s(hens):
    rows = rows_of(hens("effects", "model", "hens.csv", "--level", "0.999"))
    assert [(row["input"], row["category"]) for row in rows] == [("day", ""), ("feed", ""), ("diet", "rich")]
    assert all(
        float(row["effect_low"]) < truth < float(row["effect_high"])
        for row, truth in zip(rows, (0.5, 2, 3), strict=True)
    )
    assert "several tasks" in hens("effects", "model", "one.csv", code=1)


def test_a_plot_shows_the_truth_when_another_input_varies(hens):
    picture = ElementTree.fromstring(hens("plot", "model", "--truth", "one.csv", "--along", "day"))
    group = picture.find("{*}g")
    heights = [float(dot.get("cy")) for dot in group.findall("{*}circle")]
    assert len(heights) == 5
    assert heights == sorted(heights, reverse=True)  # without the feed's share, the weight rises every day


def test_a_plot_goes_along_categories(hens):
    picture = ElementTree.fromstring(hens("plot", "model", "--context", "one.csv", "--along", "diet"))
    assert {"lean", "rich"} <= {text.text for text in picture.findall("{*}text")}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text(hens):
    html = hens("report", "model", "hens.csv", "--title", NASTY, "--folds", "2")
    page = Page(html)
    ids = [value for name, value in page.attributes if name == "id"]
    assert "script" not in page.tags
    assert not {"src", "href"} & {name for name, _ in page.attributes}
    assert len(ids) == len(set(ids)) > 5
    assert page.tags.count("h2") == 5
    assert all(
        words in page.text for words in (NASTY, "-9999", "dealt into 2 folds", "rich in place of lean")
    )
    assert "small" not in page.text
    assert not re.search(r"\b(nan|inf)\b", html)
    assert html == hens("report", "model", "hens.csv", "--title", NASTY, "--folds", "2", "--threads", "1")


@pytest.mark.parametrize(("tasks", "inputs"), [(2, "day"), (6, "day,diet"), (6, "diet"), (6, "")])
def test_the_report_says_when_a_table_is_too_small(hens, tasks, inputs):
    write_table(hens.folder / "few.csv", tasks, (NASTY, "é" * 40), "<b>w")
    hens(
        "train",
        "few.csv",
        "--task",
        "hen",
        *(["--x", inputs] if inputs else []),
        "--y",
        "<b>w",
        "--steps",
        "30",
        "-o",
        "few",
    )
    page = Page(hens("report", "few", "few.csv"))
    assert "too small to trust" in page.text
    assert "<b>w" in page.text
    assert "script" not in page.tags
