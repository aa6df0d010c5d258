"""banp plot and banp explain."""

from xml.etree import ElementTree

import pytest

BA, MA = ("--aggregator", "ba"), ("--aggregator", "ma")
CONTEXT = "cell,diet,day,weight\na,lean,0,10\nb,rich,3,20\na,lean,9,22\na,,,15\n"


def picture(banp, *words):
    return ElementTree.fromstring(banp("plot", *words).stdout)


def texts(svg):
    return [text.text for text in svg.findall(".//{*}text")]


def panels(svg):
    return svg.findall("{*}g")


@pytest.mark.parametrize("options", [BA, ()])
def test_explain_keeps_the_rows_in_order(banp, growth_model, options):
    rows = banp.rows("explain", growth_model(*options), "--context", banp.write("context.csv", CONTEXT))
    assert [row["weight"] for row in rows] == ["10", "20", "22", "15"]
    assert all(
        0 < float(row["aggregation_weight"]) <= 1 < 1 + float(row["information_nats"]) for row in rows[:3]
    )
    assert rows[3]["aggregation_weight"] == rows[3]["information_nats"] == ""


def test_mean_aggregation_weighs_all_rows_alike(banp, growth_model):
    rows = banp.rows("explain", growth_model(*MA), "--context", "-", input=CONTEXT)
    assert [row["aggregation_weight"] for row in rows] == ["0.5", "1", "0.5", ""]
    assert rows[0]["information_nats"] == ""


def test_predictions_have_a_panel_for_each_task_and_model(banp, growth_model):
    banp.write("context.csv", CONTEXT)
    banp.write("truth.csv", "cell,diet,day,weight\na,lean,4,17\na,lean,5,18\na,lean,6,\n")
    models = (growth_model(*BA), growth_model(*MA), "--labels", "BA,MA")
    svg = picture(banp, *models, "--context", "context.csv", "--truth", "truth.csv")
    assert {"BA: cell a", "MA: cell b", "diet = rich", "day", "weight"} <= set(texts(svg))
    assert [len(panel.findall("{*}circle")) for panel in panels(svg)] == [4, 4, 1, 1]
    assert all(len(panel.findall("{*}path")) == 3 for panel in panels(svg))
    *_, early, late = panels(svg)[0].findall("{*}circle")
    assert float(early.get("cx")) < float(late.get("cx"))
    assert float(early.get("cy")) > float(late.get("cy"))


def test_a_glitch_becomes_an_arrow_and_leaves_the_scale_alone(banp, growth_model, growth_csv):
    banp.write("glitch.csv", growth_csv.read_text() + "c0,lean,5,9000\n")
    clean, marked = (
        picture(banp, growth_model(*BA), "--task", "c0", "--truth", path)
        for path in (growth_csv, "glitch.csv")
    )
    assert texts(marked) == texts(clean)
    assert len(panels(marked)[0]) == len(panels(clean)[0]) + 1


def test_models_are_compared_on_the_same_episodes(banp, growth_model, growth_csv):
    models = (growth_model(*BA), growth_model(*BA, "--forecast", "day"))
    svg = picture(banp, *models, "--kind", "scores", "--data", growth_csv)
    places = [dot.get("cx") for dot in panels(svg)[0].findall("{*}circle")]
    assert places[:6] == places[6:]


def test_a_slice_can_be_chosen(banp, growth_model):
    svg = picture(banp, growth_model(*BA), "--at", "diet=rich", "--from", 100, "--to", 200)
    assert {"diet = rich", "100", "200"} <= set(texts(svg))


def test_names_stay_text(banp, growth_model):
    banp.write("context.csv", "cell,diet,day,weight\n<a href='x'>&é,lean,0,10\n")
    svg = picture(banp, growth_model(*BA), "--context", "context.csv", "--title", '</text>\x01\udcff"')
    assert {"cell <a href='x'>&é", '</text>  "'} <= set(texts(svg))


def test_dates_are_marked_as_dates(banp):
    rows = [f"{task},2021-{month:02}-15,{task + month}" for task in range(5) for month in range(1, 13)]
    banp.write("dates.csv", "\n".join(["task,date,y", *rows]))
    banp("train", "dates.csv", "--task", "task", "--x", "date", "--y", "y", *BA, "--steps", 5, "-o", "m")
    assert "2021-07" in texts(picture(banp, "m"))
    assert "2021-03-03" in texts(picture(banp, "m", "--from", "2021-03-01", "--to", "2021-03-05"))


def test_a_family_draws_its_own_tasks(banp):
    banp("train", "--family", "sine", *BA, "--steps", 5, "-o", "m")
    svg = picture(banp, "m", "--family", "sine", "--tasks", 3, "--sizes", "1,7")
    assert [text for text in texts(svg) if "point" in text] == ["1 point", "7 points", "1 point"]


@pytest.mark.parametrize(("kind", "dots"), [("scores", 6), ("calibration", 19)])
def test_scores_have_a_line_for_each_model(banp, growth_model, growth_csv, kind, dots):
    svg = picture(banp, growth_model(*BA), growth_model(*MA), "--kind", kind, "--data", growth_csv)
    colours = [dot.get("fill") for dot in panels(svg)[0].findall("{*}circle")]
    assert len(set(colours)) == 2
    assert len(colours) == 2 * dots


def test_the_training_curve_shows_loss_and_validation(banp, growth_model):
    svg = picture(banp, growth_model(*BA), "--kind", "training")
    assert [len(panel.findall("{*}path")) for panel in panels(svg)] == [1, 1]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--task", "z"], 1, "a task 'z'"),
        (["--y", "height"], 2, "no output 'height'"),
        (["--along", "diet", "--from", "lean"], 2, "takes no ends"),
        (["--at", "dose=1"], 2, "'dose=1'"),
        (["--at", "diet=odd"], 1, "odd"),
        (["--family", "sine"], 1, "has 2 inputs"),
        (["--kind", "training", "--along", "day"], 2, "--along does not apply"),
        (["--kind", "scores"], 2, "say what to score"),
    ],
)
def test_refusals(banp, growth_model, words, code, message):
    assert message in banp.error("plot", growth_model(*BA), *words, "-o", "p.svg", code=code)
    assert not (banp.folder / "p.svg").exists()
