"""The libraries as `cmake --install` leaves them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BANP", ROOT / "build" / "banp")).parent


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that no absolute path can help."""
    first = tmp_path_factory.mktemp("install") / "first"
    run("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("moved"))


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libbanp.a")).parent


def assert_predicts(program, **environment):
    output = run(program, cwd=program.parent, env=os.environ | environment)
    assert float(re.search(r": (\S+)", output)[1]) == pytest.approx(20, abs=1.5)


def symbols(*options):
    lines = run("nm", "--defined-only", *options).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


def test_cmake_package_gives_both_libraries(prefix, tmp_path):
    run("cmake", "-S", Path(__file__).parent, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert_predicts(tmp_path / "with_shared")
    assert "libbanp" in run("ldd", tmp_path / "with_shared")
    assert_predicts(tmp_path / "with_static")
    assert "libbanp" not in run("ldd", tmp_path / "with_static")


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config_gives_the_flags(libraries, tmp_path, static):
    environment = os.environ | {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    flags = run("pkg-config", *["--static"] * static, "--cflags", "--libs", "banp", env=environment).split()
    run("cc", *["-static"] * static, ROOT / "examples" / "few_points.c", *flags, "-o", tmp_path / "program")
    assert_predicts(tmp_path / "program", LD_LIBRARY_PATH=str(libraries))


def test_shared_library_exports_the_public_functions_alone(prefix, libraries):
    headers = "".join(path.read_text() for path in (prefix / "include" / "banp").glob("*.h"))
    declared = set(re.findall(r"^BANP_API [^(]*\b(banp_\w+)\(", headers, re.MULTILINE))
    assert "banp_train" in declared
    assert symbols("--dynamic", libraries / "libbanp.so") == declared


def test_static_library_keeps_to_its_prefix(libraries):
    defined = symbols("--extern-only", libraries / "libbanp.a")
    assert "banp_train" in defined
    assert {name for name in defined if not name.startswith("banp_")} == set()


def test_library_neither_prints_nor_exits_nor_has_mutable_globals(libraries):
    used = set(run("nm", "--undefined-only", "--just-symbols", libraries / "libbanp.a").split())
    assert "malloc" in used
    assert not used & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort"}
    assert not re.findall(r" O \.(?:bss|data)\s.*", run("objdump", "--syms", libraries / "libbanp.a"))


def test_each_header_stands_alone_in_c99(prefix):
    headers = sorted((prefix / "include" / "banp").glob("*.h"))
    assert headers
    run("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-fsyntax-only", f"-I{prefix}/include", *headers)


# On 64-bit machines. A new field takes its room from the struct's BANP_RESERVED.
STRUCT_SIZES = {
    "architecture": 288,
    "settings": 752,
    "ranks": 56,
    "train_options": 872,
    "model_facts": 136,
    "prediction": 176,
    "contexts": 96,
    "column": 144,
    "generator": 80,
    "sample_options": 56,
    "curve_options": 128,
    "suggest_options": 144,
    "suggestion": 32,
    "stream_options": 48,
    "slice_options": 72,
    "export_options": 80,
    "footprint": 64,
    "reproduce_options": 152,
    "cell_result": 80,
    "scores": 120,
    "evaluate_options": 128,
}


def test_structs_that_callers_own_keep_their_sizes(prefix, tmp_path):
    prints = "".join(f'printf("%zu\\n", sizeof(banp_{name}));' for name in STRUCT_SIZES)
    (tmp_path / "sizes.c").write_text(
        f"#include <banp/banp.h>\n#include <stdio.h>\nint main(void) {{{prints}}}"
    )
    run("cc", f"-I{prefix}/include", tmp_path / "sizes.c", "-o", tmp_path / "sizes")
    assert dict(zip(STRUCT_SIZES, map(int, run(tmp_path / "sizes").split()), strict=True)) == STRUCT_SIZES


def test_command_needs_neither_the_shared_library_nor_mpi(prefix):
    assert run(prefix / "bin" / "banp", "--version").startswith("banp ")
    assert not re.search("libbanp|libmpi", run("ldd", prefix / "bin" / "banp"))
