"""seeds.py BANP FOLDER: writes the fuzzers' seeds in FOLDER/seeds, and the models they need in FOLDER/models.

Changing bytes at random seldom leaves JSON well formed. So each model also comes with every field of its
description and every tensor missing or changed in turn, under a valid checksum.
"""

import gzip
import json
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FORMAT_1 = Path(__file__).parents[1] / "tests" / "fixtures" / "format1"
TABLES = {
    "plain": 't,a,b,y\np,1.5,u,2\np,2,v,\nq,3,u,3e2\nq,4,"u",0\n',
    "excel": 'sep=;\r\nTitle\r\nT;A;B;Y\r\np;"1.234,5";13/04/2021 6:00 pm;2\r\nq;2;14 Mar 2021;0,5\r\n',
    "periods": "t,a,b,y\np,2015Q1,0 days 01:30:00,1\np,2015Q2,13:05,2\nq,2016Q4,1:02:03,3\n",
    "words": "t,a,b,y\np,1,2,yes\np,0,1,No\nq,3,,YES\nq,1,4,\n",
    "limits": "t,a,b,y\np,1,2,<0.1\np,0,1,2\nq,-1,,>= 40\nq,0,4,≤1\n",
    "counts": "t,a,b,y\np,3,2,1\np,2,1,2\nq,1,0.5,1\nq,4,4,2\n",
    "long": "t,a,b,y\n" + "".join(f'p,{row}.5,"u",{row}\n' for row in range(100)),
}
TRAINING = "--task t --x a,b --y y --positive y --quiet --steps 2 --members 1 --encoder 2"
NEURAL = "--latent-size 2 --decoder-mean 2 --decoder-std 2"
MODELS = {
    "ba-pb": f"--aggregator ba --loss pb {NEURAL} --encoder-variance 2",
    "ma-vi": f"--aggregator ma --loss vi {NEURAL} --latent-hidden 2 --draws 2",
    "ba-mc": f"--aggregator ba --loss mc {NEURAL} --encoder-variance 2 --draws 2",
    "full": "--aggregator full",
}
FORMAT_1_MODELS = ["ma-vi", "full-plain"]
CHECKSUM = slice(37, 45)


def variants(value: Any) -> Iterator[Any]:
    """Copies of a JSON value, each with one part missing or changed."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: variant} for variant in variants(part))
    elif isinstance(value, list):
        for place, part in enumerate(value):
            for middle in ([], [part, part], *([variant] for variant in variants(part))):
                yield value[:place] + middle + value[place + 1 :]
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, str):
        yield from ("", "auto", "1,1", 1)
    else:
        yield from (0, -1, (value or 0) + 1, 2**31 - 1, "")


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def model_file(metadata: dict[str, str], tensors: dict[str, Any], data: bytes) -> bytes:
    header = compact({"__metadata__": metadata} | tensors).encode()
    header += b" " * (-len(header) % 8)
    file = bytearray(len(header).to_bytes(8, "little") + header + data)
    file[CHECKSUM] = b"%08x" % zlib.crc32(file[: CHECKSUM.start] + file[CHECKSUM.stop :])
    return bytes(file)


def altered_models(file: bytes) -> Iterator[bytes]:
    end = 8 + int.from_bytes(file[:8], "little")
    tensors, data = json.loads(file[8:end]), file[end:]
    metadata = tensors.pop("__metadata__")
    assert model_file(metadata, tensors, data) == file, "the frame of a model file has changed"
    yield file
    for description in variants(json.loads(metadata["model"])):
        yield model_file(metadata | {"model": compact(description)}, tensors, data)
    for name, entry in tensors.items():
        renamed = {key + "_" * (key == name): tensors[key] for key in tensors}
        yield model_file(metadata, renamed, data)
        yield model_file(metadata, tensors | {name: entry | {"shape": entry["shape"][::-1]}}, data)


def main(banp: Path, folder: Path) -> None:
    seeds, models = folder / "seeds", folder / "models"
    shutil.rmtree(seeds, ignore_errors=True)
    for path in (seeds / "table", seeds / "model", seeds / "posterior", models):
        path.mkdir(parents=True, exist_ok=True)
    for name, text in TABLES.items():
        (seeds / "table" / name).write_bytes(text.encode())
    (seeds / "table" / "gzip").write_bytes(gzip.compress(TABLES["long"].encode(), mtime=0))
    for name, options in MODELS.items():
        words = f"{TRAINING} {options}".split()
        subprocess.run([banp, "train", seeds / "table" / "plain", *words, "-o", models / name], check=True)
    for name in FORMAT_1_MODELS:
        shutil.copy(FORMAT_1 / f"{name}.safetensors", models / f"format1-{name}")
        for path in FORMAT_1.glob(f"{name}.*.posterior"):
            shutil.copy(path, seeds / "posterior")
    for path in models.iterdir():
        for number, file in enumerate(altered_models(path.read_bytes())):
            (seeds / "model" / f"{path.name}-{number}").write_bytes(file)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
