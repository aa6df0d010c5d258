"""Files as people save them give the same model as the clean file, or a message that names the cause."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import os
import random
import re
import resource
import tarfile

import pytest

TRAIN = ("train", "t.csv", "--task", "cell", "--x", "day,dose,diet", "--y", "weight", "-o", "m.safetensors")
TINY = ("--loss", "pb", "--steps", 2, "--latent-size", 2, "--threads", 1)
HEADER = "cell,day,dose,diet,weight"


def clean_table():
    rng, lines = random.Random(1), [HEADER]
    for cell in ["7", "007", "Zoë", "d"]:
        for step in range(6):
            day = datetime.date(2021, 3, 1) + datetime.timedelta(5 * step)
            weight = "" if step == 4 else f"{rng.gauss(0, 5):.2f}"
            lines.append(f"{cell},{day},{1000.5 + len(cell)},{'ab'[len(cell) > 1]},{weight}")
    return "\n".join(lines) + "\n"


CLEAN = clean_table()
ROWS = CLEAN.splitlines()[1:]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def dated(form, text=CLEAN):
    return re.sub(r"\d{4}-\d\d-\d\d", lambda day: datetime.date.fromisoformat(day[0]).strftime(form), text)


def quoted(line, separator=","):
    return separator.join(f'"{cell}"' for cell in line.split(","))


def lines(*rows):
    return "\n".join(rows) + "\n"


SAME = {
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace(";100", ";1.00"),
    "thousands commas": re.sub(r",1(00\d\.5)", r',"1,\1"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN[:-1],
    "bom": "\ufeff" + CLEAN,
    "sep line": "\ufeffsep=:\r\n" + CLEAN.replace(",", ":"),
    "title": 'The 5" cell trial, by weight\n\nExported,2021\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "header case and spaces": lines(" Cell ,DAY, dose,Diet ,Weight", *ROWS),
    "spaces": CLEAN.replace(",", ", "),
    "quotes": "\r\n".join(map(quoted, CLEAN.splitlines())),
    "spaces around quotes": lines(*(quoted(line, " ,\t") for line in CLEAN.splitlines())),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": lines("," + HEADER, *(f"{i},{row}" for i, row in enumerate(ROWS))),
    "R row names": lines(quoted(HEADER), *(f'"{i}",{row}' for i, row in enumerate(ROWS))),
    "notes": lines(HEADER + ',"a\nnote"', *(row + ',"one,\r\n""two"""' for row in ROWS)),
    "scattered": lines(HEADER, *random.Random(2).sample(ROWS, len(ROWS))),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip members": b"".join(gzip.compress(line) for line in [b"", *CLEAN.encode().splitlines(True), b""]),
    "gzip padded": gzip.compress(CLEAN.encode()) + bytes(70000),
    "json title": '{"exported": "2021"}\n' + CLEAN,
    "minus sign": CLEAN.replace(",-", ",−"),
    **{
        f"missing {word}": CLEAN.replace(",\n", f",{word}\n")
        for word in ["NA", "NaN", "#N/A", "null", ".", "-"]
    },
    **{
        f"date {form}": dated(form)
        for form in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d 00:00"]
    },
}


def model_of(banp, content, *options, **keywords):
    banp.write("t.csv", content)
    banp(*TRAIN, *TINY, *options, **keywords)
    return (banp.folder / "m.safetensors").read_bytes()


@pytest.mark.parametrize("name", SAME)
def test_same_model(banp, name):
    assert model_of(banp, SAME[name]) == model_of(banp, CLEAN)


def test_options_settle_what_is_ambiguous(banp):
    expected = model_of(banp, CLEAN)
    assert model_of(banp, CLEAN.encode("cp1252"), "--encoding", "windows-1252") == expected
    assert model_of(banp, CLEAN.encode("utf-16"), "--encoding", "utf-16") == expected
    assert model_of(banp, GERMAN, env={**os.environ, "LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}) == expected
    early = lines(HEADER, *(row for row in ROWS if int(row.split(",")[1][-2:]) <= 12))
    assert model_of(banp, dated("%m/%d/%Y", early), "--dates", "mdy") == model_of(banp, early)
    banp.write("t.csv", dated("%m/%d/%Y", early))
    assert "--dates dmy or --dates mdy" in banp.error(*TRAIN)


@pytest.mark.parametrize("encoding", ["windows-1258", "windows-1255", "shift_jis", "utf-16-be"])
@pytest.mark.parametrize("mode", [("--query", "q.csv"), ("--stream",)])
def test_the_last_letter_of_a_file_is_read(banp, growth_model, encoding, mode):
    note = "שלום" if encoding == "windows-1255" else "ana"
    with open(banp.write("q.csv", f"day,diet,note\n1,lean,{note}".encode(encoding))) as file:
        (row,) = banp.rows(
            "predict", growth_model(), *mode, "--encoding", encoding.replace("-be", "be"), stdin=file
        )
    assert row["note"] == note


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_cells_are_split_as_the_csv_module_splits_them(banp, growth_model, ending):
    rng = random.Random(4)
    notes = [
        "a" + "".join(rng.choices('ab ,;"\n\ré!', k=rng.randrange(30))) + 'z"'[i % 2] for i in range(9000)
    ]
    with open(banp.folder / "q.csv", "w", newline="") as file:
        writer = csv.writer(file, lineterminator=ending, quoting=csv.QUOTE_ALL)
        writer.writerows(
            [["one", "day", "diet", "two"], *([note, 1, "lean", note[:3] + "z"] for note in notes)]
        )
    banp("predict", growth_model(), "--query", "q.csv", "-o", "out.csv")
    with open(banp.folder / "out.csv", newline="") as file:
        assert [(row["one"], row["two"]) for row in csv.DictReader(file)] == [(n, n[:3] + "z") for n in notes]


def test_standard_input(banp):
    expected = model_of(banp, CLEAN)
    assert banp("train", "-", *TRAIN[2:-1], "-", *TINY, input=SAME["gzip"], text=False).stdout == expected


def tar_of(content):
    member = tarfile.TarInfo("t.csv")
    member.size = len(content)
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


RECORDS = list(csv.DictReader(CLEAN.splitlines()))
JSON_LINES = lines(*map(json.dumps, RECORDS))
REFUSED = {
    "rows after gzip": (SAME["gzip"] + lines(*ROWS).encode(), "goes on after its gzip data"),
    "one byte after gzip": (SAME["gzip"] + b"7", "goes on after its gzip data"),
    "rows after padding": (SAME["gzip padded"] + ROWS[0].encode(), "goes on after its gzip data"),
    "cut second member": (SAME["gzip"] + SAME["gzip"][:5], "cut short"),
    "damaged gzip": (SAME["gzip"][:-8] + bytes(8), "damaged"),
    "xz": (lzma.compress(CLEAN.encode()), "xz -dc"),
    "bzip2": (bz2.compress(CLEAN.encode()), "bzip2 -dc"),
    "zstd": (b"\x28\xb5\x2f\xfd\x24" + bytes(9), "zstd -dc"),
    "tar": (tar_of(CLEAN.encode()), "a tar archive"),
    "parquet": (b"PAR1\x15\x04\x15\x10" + bytes(9), "a Parquet file; convert it with"),
    "arrow": (b"ARROW1\0\0\xff\xff", "read_feather"),
    "json": (json.dumps(RECORDS, indent=2), "is JSON"),
    "json lines": (JSON_LINES, "lines=True"),
    "packed json lines": (gzip.compress(JSON_LINES.encode()), "lines=True"),
    "web page": ("\n<!DOCTYPE html>\n<title>Not found</title>\n", "a web page"),
    "encoding": (CLEAN.encode("cp1252"), "line 14: the text is not UTF-8. Name its encoding"),
    "utf-16": (CLEAN.encode("utf-16"), "--encoding"),
    "zero byte": (CLEAN.replace("Z", "\0"), "line 14: a zero byte"),
    "workbook": (b"PK\x03\x04" + bytes(100), "workbook"),
    "cut gzip": (SAME["gzip"][:-5], "gzip data is cut short"),
    "empty": ("", "is empty"),
    "header only": (HEADER, "no rows"),
    "misspelt": (
        "A title\n" + CLEAN.replace("dose", "dosis"),
        "no column 'dose'; its columns are: cell, day, dosis",
    ),
    "twice": (lines(HEADER + ",weight", *(row + ",1" for row in ROWS)), "two columns called 'weight'"),
    "short row": (CLEAN + "d,2021-05-01\n", "line 26: 2 cells, but the header has 5"),
    "long row": (CLEAN + "d,2021-05-01,1,a,2,5\n", "line 26: 6 cells"),
    "open quote": (
        lines(HEADER, ROWS[0], '"' + ROWS[1], *ROWS),
        "line 3: a quote opens here and never closes",
    ),
    "stray quote": (CLEAN + 'd,2021-05-01,1,5",2\n', "line 26: a stray quote"),
    "total": (CLEAN + "Total,,9,,9\n", "line 26: the last row is a total"),
    "word": (SAME["notes"] + "d,2021-05-01,abc,a,1,\n", "t.csv, line 51, column 'dose': 'abc'"),
    "infinite": (SAME["crlf"] + "d,2021-05-01,1,a,inf\n", "t.csv, line 26, column 'weight': 'inf'"),
    "point": (
        "cell;day;dose;diet;weight\na;1;1.250;a;2\nb;1;900;a;3\n",
        "'1.250' the mark may be for decimals",
    ),
    "censored": (CLEAN + "d,2021-05-01,1,a,BLQ\n", "Write the limit, as in <0.1"),
    "one task": (lines(HEADER, *ROWS[:6]), "Training needs several"),
    "columns": (HEADER + ",z" * 20000, "the limit is 16384"),
    "field": (CLEAN + "d" * (1 << 21) + ",,,,\n", "line 26: cell 1 is longer than the limit"),
    "categories": (lines(HEADER, *(f"{i},2021-03-01,1,k{i},1" for i in range(9000))), "8192 categories"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal_names_the_cause(banp, name):
    content, cause = REFUSED[name]
    banp.write("t.csv", content)
    assert cause in banp.error(*TRAIN, *TINY)
    assert os.listdir(banp.folder) == ["t.csv"]


@pytest.mark.unsanitized
@pytest.mark.parametrize(("start", "filler"), [(b"", b"x"), (b'"', b"x\n"), (b'"', b"\n"), (b"", b",")])
def test_an_endless_row_is_refused_in_little_memory_and_time(banp, start, filler):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    gigabyte = gzip.compress(filler * (1 << 20)) * 1024
    banp.write("t.csv", gzip.compress(CLEAN.encode() + start) + gigabyte)
    assert re.search("line 26: .*limit", banp.error(*TRAIN, preexec_fn=cap))


def test_rows_across_blocks_of_input(banp):
    """A padding column shifts every kind of byte onto the edge of a block."""
    expected = model_of(banp, CLEAN)
    for shift in range(44):
        padding = ["x" * ((1 << 16) - 560 - shift)] + ["", '"é\r\n"'] * 12
        rows = [
            f"{row},{pad}"
            for row, pad in zip(ROWS[12:] + ROWS[:12], padding[1:13] + padding[:12], strict=True)
        ]
        assert model_of(banp, "\r\n".join([HEADER + ",pad", *rows])) == expected


def test_a_long_file_is_read_alike_throughout(banp):
    """Past its first rows, a file's numbers are converted on arrival, and the work is threaded."""
    rng = random.Random(3)
    spellings = ["{!r}", "{:.3f}", "{:.0f}", "{:e}", " {:.25f}", "NA"]
    rows = [
        f"{i % 50:03},2021-03-{1 + i % 28:02},{i % 7},{i % 3:02},"
        + rng.choice(spellings).format(rng.gauss(0, 9))
        for i in range(40000)
    ]
    expected = model_of(banp, lines(HEADER, *rows), "--categorical", "diet")
    backwards = lines(HEADER, *reversed(rows)).replace(",", ";").replace(".", ",")
    assert model_of(banp, backwards, "--categorical", "diet", "--threads", 3) == expected
    rows[30000] = rows[39000] = "007,2021-03-01,abc,00,1"
    banp.write("t.csv", lines(HEADER, *rows))
    assert "line 30002, column 'dose': 'abc'" in banp.error(*TRAIN, "--threads", 3)


def long_rows(note=""):
    """About 1.5 MB: enough for four threads to take a part each."""
    return [
        f"c{i % 50},{i % 997},{i % 7}.5,{'aé'[i % 2]},{'NA' if i % 9 == 0 else i % 101},{note}"
        for i in range(70000)
    ]


@pytest.mark.parametrize(
    ("note", "ending"), [("", "\n"), ("", "\r\n"), ("", "\r"), ("", "\n\n"), ('"a\nc1,1,1,a,1,b\n"', "\n")]
)
def test_threads_that_share_a_file_read_it_as_one_does(banp, note, ending):
    rows, span = long_rows(note), note.count("\n") + max(1, ending.count("\n"))

    def text(last=()):
        return ending.join([HEADER + ",note", *rows, *last])

    assert model_of(banp, text(), "--threads", 4) == model_of(banp, text())
    line = len(rows) * span + max(1, ending.count("\n")) + 1
    for last, message in [
        ("c1,1,1,a,x,", ", column 'weight'"),
        ("c1,1", ": 2 cells"),
        ("Total,,,,9,", ": the last"),
    ]:
        banp.write("t.csv", text([last]))
        assert f"line {line}{message}" in banp.error(*TRAIN, "--threads", 4)


def test_text_is_echoed_whole_and_never_as_a_formula(banp, growth_model):
    notes = [
        "a, b",
        'say "hi"',
        "two\nlines",
        "ʤ",
        '{"k": [1, 2]}',
        "-1.5",
        "=1+1",
        "@x",
        "-2+3",
        "+cmd",
        "a;=b",
    ]
    with open(banp.folder / "q.csv", "w", newline="") as file:
        csv.writer(file).writerows([["=note", "day", "diet"], *([note, 1, "lean"] for note in notes)])
    banp("predict", growth_model(), "--query", "q.csv", "-o", "once.csv")
    expected = [*notes[:6], "'=1+1", "'@x", "'-2+3", "'+cmd", "a;=b"]
    with open(banp.folder / "once.csv", newline="") as file:
        assert [row["'=note"] for row in csv.DictReader(file)] == expected
    assert [row["'=note"] for row in banp.rows("predict", growth_model(), "--query", "once.csv")] == expected


def test_a_misspelt_task_column_is_pointed_out(banp, growth_model):
    banp.write("c.csv", "cel,day,diet,weight\na,0,lean,9\nb,0,lean,11\n")
    report = banp("predict", growth_model(), "--context", "c.csv", "--query", "c.csv").stderr
    assert "c.csv has no column 'cell', so its rows are one task" in report
