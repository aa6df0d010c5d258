"""Periods and durations in a file, from training to printed results."""

import math
import random

import pytest

QUICK = ("--steps", 40, "--members", 1, "--threads", 1)


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"


def train(banp, spell, reading="{:.3f}".format, *options):
    """Twelve tasks, seen at 0, 90, ... 1350 minutes as `spell` writes them."""
    rng, lines = random.Random(0), ["id,t,y"]
    for task in range(12):
        level = rng.gauss(5, 1)
        lines += [f"{task},{spell(t)},{reading(level + math.sin(t / 400))}" for t in range(0, 1440, 90)]
    banp.write("t.csv", "\n".join(lines) + "\n")
    notes = banp("train", "t.csv", "--task", "id", "--x", "t", "--y", "y", "-o", "m", *QUICK, *options).stderr
    return notes, (banp.folder / "m").read_bytes()


def test_every_spelling_of_a_duration_gives_one_model(banp):
    notes, expected = train(banp, clock)
    assert "duration, 00:00:00 to 22:30:00" in notes
    for spell in [lambda t: f"0 days {clock(t)}:00", "{} min".format, "PT{}M".format, lambda t: f"{t / 60}h"]:
        assert train(banp, spell)[1] == expected


def test_durations_predict_as_their_days_do_and_print_as_durations(banp):
    train(banp, lambda t: t / 1440)
    expected = banp.rows("predict", "m", "--context", "t.csv", "--grid", "t=0.25:1.25:0.5")
    train(banp, clock)
    rows = banp.rows("predict", "m", "--context", "t.csv", "--grid", "t=06:00..30:00..12h", "-o", "-")
    assert [row["t"] for row in rows[:3]] == ["06:00:00", "18:00:00", "1 days 06:00:00"]
    assert [row["y_mean"] for row in rows] == [row["y_mean"] for row in expected]
    banp.write("q.csv", "id,t\n" + "".join(f"{row['id']},{row['t']}\n" for row in rows))
    again = banp.rows("predict", "m", "--context", "t.csv", "--query", "q.csv")
    assert [row["y_mean"] for row in again] == [row["y_mean"] for row in rows]
    assert len(banp.rows("predict", "m", "--grid", "t")) == 101
    assert ">12:00:00<" in banp("plot", "m", "--context", "t.csv", "-o", "-").stdout


def test_an_output_of_durations_is_predicted_in_days(banp):
    notes, _ = train(banp, clock, lambda hours: clock(round(60 * hours)) + ":00")
    assert "predicted in days" in notes
    for reading in ["06:00:00", "0.25"]:
        banp.write("c.csv", f"t,y\n00:00,{reading}\n")
        (row,) = banp.rows("predict", "m", "--context", "c.csv", "--grid", "t=00:00")
        assert float(row["y_mean"]) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    "spelling", ["{year}Q{quarter}", "Q{quarter} {year}", "{name}-{short}", "1/{month}/{short}"]
)
def test_a_period_is_the_date_of_its_first_day(banp, spelling):
    def spell(form, t):
        year, index = divmod(2015 * 4 + t // 90, 4)
        name, month = ["Jan", "Apr", "Jul", "Oct"][index], f"{3 * index + 1:02}"
        return form.format(year=year, short=year % 100, quarter=index + 1, month=month, name=name)

    _, expected = train(banp, lambda t: spell("{year}-{month}-01", t))
    options = ("--dates", "dmy") * ("/" in spelling)
    assert train(banp, lambda t: spell(spelling, t), "{:.3f}".format, *options)[1] == expected
