"""How the command reads its words."""

import pytest

BA = ("--aggregator", "ba")


def test_spellings_of_one_command_agree(banp, growth_model):
    banp.write("-m", growth_model(*BA).read_bytes())
    wanted = banp("predict", "./-m", "--grid", "day,diet", "--below", "-1", "--without-noise").stdout
    assert "weight_p_below" in wanted
    for words in (
        "--grid=day,diet --without_noise --below=-1 ./-m",
        "--grid day --grid diet --below 5 --below -1 --without-noise -o - -- -m",
        "--without-noise ./-m --output=- --below weight=-1 --grid day,diet",
    ):
        assert banp("predict", *words.split()).stdout == wanted


def test_underscores_in_values_and_operands_stay(banp, growth_model):
    banp.write("--a_b", growth_model(*BA).read_bytes())
    banp("predict", "--grid", "day,diet", "--output=c_d.csv", "--", "--a_b")
    assert (banp.folder / "c_d.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate m --task 3", "there is no option --task"),
        ("predict m --qu=q.csv", "there is no option --qu\n"),
        ("predict m --no_such", "there is no option --no_such"),
        ("predict m --quantil", "there is no option --quantil"),
        ("predict m -output x", "there is no option -output"),
        ("predict m -x", "there is no option -x"),
        ("predict m -ho", "there is no option -ho"),
        ("predict m --alarms=1", "--alarms takes no value"),
        ("predict m --query", "--query needs a value: FILE"),
        ("predict m --query --alarms", "--query needs a value: FILE"),
        ("predict m -o", "-o needs a value: PATH"),
        ("predict m n", "'n' is one argument too many"),
        ("sample m --below 1", "there is no option --below"),
    ],
)
def test_bad_words_are_named(banp, words, message):
    assert message in banp.error(*words.split(), code=2)


def test_help_lists_each_option_of_a_query_once(banp):
    lines = banp("predict", "-h").stdout.splitlines()
    names = [line.split()[0] for line in lines if line.startswith("  --")]
    assert {"--grid", "--quantiles", "--forget", "--context"} <= set(names)
    assert len(names) == len(set(names))
