"""What is left out or falls back to the prior is counted and named, in every mode."""

import subprocess
import unicodedata

import pytest

MODES = {
    "predict": "predict --context known.csv --query asked.csv",
    "stream": "predict --context known.csv --query asked.csv --stream",
    "sample": "sample --context known.csv --query asked.csv",
    "curve": "curve --context known.csv --query asked.csv --draws 4",
    "suggest": "suggest --context known.csv --candidates asked.csv",
    "evaluate": "evaluate --context known.csv --query asked.csv",
    "plot": "plot --context known.csv --truth asked.csv",
    "grid": "predict --context known.csv --grid day",
    "explain": "explain --context known.csv",
}
ASKING = ("predict", "stream", "sample", "curve", "suggest")


def table(*tasks, column="cell", more=""):
    rows = "".join(f"{task},{day},rich,{day + 1.5}\n" for task in tasks for day in (1, 2, 3))
    return f"{column},day,diet,weight\n{rows}{more}"


@pytest.fixture
def ask(banp, growth_model):
    def run(mode, known, asked, *options):
        banp.write("known.csv", known)
        banp.write("asked.csv", asked)
        command, *words = MODES[mode].split()
        return banp(command, growth_model("--aggregator", "ba"), *words, *options, "--quiet").stderr

    return run


@pytest.mark.parametrize("mode", MODES)
def test_clean_tables_get_no_warning(ask, mode):
    assert ask(mode, table("a", "b"), table("a", "b").replace(",2,", ",2.5,")) == ""


@pytest.mark.parametrize("mode", MODES)
def test_context_rows_that_are_left_out(ask, mode):
    said = ask(mode, table("a", more="a,,rich,1\na,NA,rich,2\n"), table("a"))
    assert all(part in said for part in ("known.csv", "2 rows", "'day'", "line 5"))


@pytest.mark.parametrize("mode", MODES)
def test_task_with_no_reading(ask, mode):
    said = ask(mode, table("a", more="b,1,rich,\n"), table("a", "b"))
    assert "1 task has only blank outputs in the context, and got the prior: cell 'b'" in said


@pytest.mark.parametrize("mode", MODES)
def test_task_column_under_another_name(ask, mode):
    tasks = table(*range(50), column="id")
    said = ask(mode, tasks, tasks)
    assert "known.csv has no column 'cell', so its rows are one task; its other columns are: id" in said
    assert said.count("known.csv has no column") == 1


@pytest.mark.parametrize("mode", MODES)
def test_tasks_without_their_column_give_themselves_away(ask, mode):
    tasks = "day,diet,weight\n1,rich,12\n2,rich,15\n1,lean,11\n2,lean,13\n"
    assert "known.csv has no column 'cell', so its rows are one task, although 'diet' varies" in ask(
        mode, tasks, table("a")
    )


@pytest.mark.parametrize("mode", [*ASKING, "evaluate", "plot"])
def test_unknown_tasks_are_counted_and_named(ask, mode):
    shown = ("--task", "a,v,w,x,y,z") if mode == "plot" else ()
    said = ask(mode, table("a"), table(*"avwxyz"), *shown)
    assert "5 tasks have no rows in the context, and got the prior: cell 'v', 'w', 'x', ...\n" in said


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("known", "asked", "how"),
    [
        ("1", "1.0", "how the number is written"),
        ("007", "7", "how the number is written"),
        ("Oslo", "OSLO", "letter case"),
        *((name, nfd(name), "NFC and NFD") for name in ("Zürich", "Nguyễn", "서울", "がん", "Йошкар")),
        (nfd("José"), "José", "NFC and NFD"),
        ("1", "10", None),
        ("9007199254740993", "9007199254740992", None),
        ("Jose", nfd("José"), None),
        ("Josè", "José", None),
    ],
)
def test_id_that_nearly_has_a_context(ask, known, asked, how):
    said = ask("predict", table("a", known), table(*"pqrst", asked))
    assert "6 tasks have no rows" in said
    assert ("differs" in said) == bool(how)
    assert not how or (f"'{asked}' (which differs from the context's '{known}' only" in said and how in said)


@pytest.mark.parametrize("mode", ASKING)
def test_points_that_are_blank_or_far(ask, mode):
    said = ask(mode, table("a"), table("a", more="a,,rich,\na,900,rich,\na,,rich,\n"))
    assert (
        "2 rows have a blank input that no context fills, and got no answer, such as asked.csv, line 5"
        in said
    )
    assert "line 5, column 'day'" in said
    assert "1 row is far from the training inputs: asked.csv, line 6, column 'day' at 900, where" in said


def test_evaluation_names_the_tasks_that_it_cannot_score(ask):
    said = ask("evaluate", table("a", "b"), table("a", more="b,4,rich,\n"))
    assert "1 task has no reading left to score, and was left out: cell 'b'" in said


@pytest.mark.parametrize("mode", ["predict", "evaluate", "plot"])
def test_lone_task_needs_its_name_in_only_one_table(ask, banp, mode):
    nameless = "".join(line.partition(",")[2] + "\n" for line in table("a").splitlines())
    results = set()
    for known in (table("a"), nameless):
        assert ask(mode, known, table("a"), "-o", "out") == ""
        results.add(
            (banp.folder / "out").read_text().replace("cell a", "").count("<circle")
            if mode == "plot"
            else (banp.folder / "out").read_text()
        )
    assert len(results) == 1


def test_stream_warns_before_it_ends(banp, growth_model):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words = [banp.path, "predict", growth_model("--aggregator", "ba"), "--stream"]
    with subprocess.Popen(words, text=True, **pipes) as run:
        run.stdin.write("id,day,diet,weight\na,900,rich,1\n")
        run.stdin.flush()
        assert "has no column 'cell'" in run.stderr.readline()
        assert "1 row is far" in run.stderr.readline()
        _, said = run.communicate("b,901,rich,1\nb,902,rich,1\n", timeout=60)
    assert said.startswith("3 rows are far")
    assert said.count("\n") == 1


@pytest.mark.parametrize("mode", [*ASKING[:3], "suggest", "explain"])
def test_decimal_commas_are_written_as_points(ask, banp, mode):
    commas = table("a").replace(",", ";").replace(".", ",")
    ask(mode, commas, commas.replace("a;3;", "a;3,5;"), "-o", "out")
    assert '"' not in (banp.folder / "out").read_text()


def test_training_names_what_it_leaves_out_or_keeps_apart(banp):
    banp.write("t.csv", table(*"abcdef", more="g,1,RICH,2\ng,2,RICH,3\ng,,RICH,3\n"))
    roles = ("--task", "cell", "--x", "day,diet", "--y", "weight", "--aggregator", "ba", "--steps", 1)
    said = banp("train", "t.csv", *roles, "-o", "m", "--quiet").stderr
    assert "1 pair of categories is nearly the same, and is kept apart: diet 'RICH' and 'rich'" in said
    assert all(part in said for part in ("1 row", "'day'", "line 22"))
