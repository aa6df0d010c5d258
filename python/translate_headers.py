"""Writes the constants, structs and prototypes of banp's public headers as a ctypes module.

The build runs it, so the package cannot disagree with the library that it is built with.

Usage: translate_headers.py OUTPUT HEADER...
"""

import graphlib
import keyword
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

TYPEDEFS = {
    "bool": "ctypes.c_bool",
    "size_t": "ctypes.c_size_t",
    "ptrdiff_t": "ctypes.c_ssize_t",
    **{f"{kind}{bits}_t": f"ctypes.c_{kind}{bits}" for kind in ("int", "uint") for bits in (8, 32, 64)},
}
PRIMITIVES = {"void": "None", **{name: f"ctypes.c_{name}" for name in ("char", "int", "float", "double")}}
PLAIN_POINTERS = {"None": "ctypes.c_void_p", "ctypes.c_char": "ctypes.c_char_p"}


def declarations(headers: list[Path]) -> list[Any]:
    """Parses the headers, each after those that it includes."""
    texts = {header.name: header.read_text(encoding="utf-8") for header in sorted(headers)}
    includes = {name: re.findall(r'#include "banp/(.+)"', text) for name, text in texts.items()}
    source = "".join(texts[name] for name in graphlib.TopologicalSorter(includes).static_order())
    source = re.sub(r"/\*.*?\*/|^#(?:\\\n|[^\n])*|\bBANP_API\b", "", source, flags=re.DOTALL | re.MULTILINE)
    prelude = "".join(f"typedef int {name};" for name in TYPEDEFS)
    return list(CParser().parse(prelude + source).ext[len(TYPEDEFS) :])


def expression(node: Any) -> str:
    return str(c_generator.CGenerator().visit(node))


def pointer_to(target: str) -> str:
    return PLAIN_POINTERS.get(target, f"ctypes.POINTER({target})")


def type_of(node: Any) -> str:
    if isinstance(node, c_ast.PtrDecl):
        return pointer_to(type_of(node.type))
    if isinstance(node, c_ast.ArrayDecl):
        return f"({type_of(node.type)} * ({expression(node.dim)}))"
    if isinstance(node, c_ast.FuncDecl):
        return "None"  # a pointer to a function is an address that the extension supplies
    name = " ".join(node.type.names)
    return {**TYPEDEFS, **PRIMITIVES}.get(name, name)


def translate_enum(enum: Any) -> Iterator[str]:
    following = "0"
    for item in enum.values.enumerators:
        yield f"{item.name} = {expression(item.value) if item.value else following}"
        following = f"{item.name} + 1"


def translate_fields(struct: Any) -> Iterator[str]:
    yield f"{struct.name}._fields_ = ["
    for field in struct.decls:
        yield f"    ({field.name + '_' * keyword.iskeyword(field.name)!r}, {type_of(field.type)}),"
    yield "]"


def translate_function(name: str, function: Any) -> str:
    parameters = [
        pointer_to(type_of(node.type)) if isinstance(node, c_ast.ArrayDecl) else type_of(node)
        for node in (parameter.type for parameter in function.args.params)
    ]
    listed = ", ".join(parameter for parameter in parameters if parameter != "None")
    return f"PROTOTYPES[{name!r}] = ({type_of(function.type)}, [{listed}])"


def translate(node: Any) -> Iterator[str]:
    named = isinstance(node, c_ast.Typedef)
    body = node.type.type if named else node.type
    if isinstance(body, c_ast.FuncDecl) and not named:
        yield translate_function(node.name, body)
    elif isinstance(body, c_ast.Enum):
        yield from translate_enum(body)
        if named:
            yield f"{node.name} = ctypes.c_int"
    elif isinstance(body, c_ast.Struct):
        if named:
            yield f"class {node.name}(ctypes.Structure): pass"
        if body.decls:
            yield from translate_fields(body)
    else:
        yield f"{node.name} = {type_of(node.type)}"


def main(output: str, *headers: str) -> None:
    lines = ['"""Generated from include/banp by translate_headers.py."""', "import ctypes", "PROTOTYPES = {}"]
    for node in declarations([Path(header) for header in headers]):
        lines.extend(translate(node))
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
