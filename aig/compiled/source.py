"""Finding the source of functions and classes."""

import ast
import functools
import linecache
import sys
import types
from typing import Any

from aig.compiled.errors import CannotCompile, Place

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "numba", "llvmlite", "attr", "attrs"} - {
    "__main__"
}


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def is_users(module: str | None) -> bool:
    """Whether a message may point at a module's lines. Our own games and agents count."""
    return not is_library(module) and not (module or "").startswith(("aig.core", "aig.compiled"))


def has_source(function: Any) -> bool:
    """False for a method that dataclasses or attrs wrote, and for one that is built in."""
    return isinstance(function, types.FunctionType) and not (
        is_library(function.__module__)
        or function.__code__.co_filename.startswith(("<string>", "<attrs "))
    )


def definition(function: types.FunctionType) -> ast.FunctionDef | ast.Lambda:
    code = function.__code__
    tree = _parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    found = tree.get((code.co_name, code.co_firstlineno), [])
    if len(found) > 1:  # several lambdas on a line: take the smallest that holds all the code
        spots = [(line, column) for line, _, column, end in code.co_positions() if column or end]
        found = [node for node in found if all(_holds(node, spot) for spot in spots)]
    if not found:
        raise CannotCompile(
            f"the source of {function.__qualname__} cannot be read",
            "Define it in a file or a notebook's cell, and load it again after any change.",
        )
    return found[-1]


def _holds(node: Any, spot: Any) -> bool:
    return bool((node.lineno, node.col_offset) <= spot < (node.end_lineno, node.end_col_offset))


@functools.lru_cache(maxsize=64)
def _parse(source: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """A file's functions, by name and first line."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in _walk(source):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def _walk(source: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source)))
    except SyntaxError:  # the file has been edited since it was loaded
        return []


@functools.lru_cache(maxsize=1024)
def is_generator(function: ast.AST) -> bool:
    return any(
        isinstance(node, ast.Yield | ast.YieldFrom)
        or (not isinstance(node, ast.FunctionDef | ast.Lambda) and is_generator(node))
        for node in ast.iter_child_nodes(function)
    )


def place_of_field(cls: type, name: str) -> Place | None:
    """Where a class first names one of its attributes."""
    file = getattr(sys.modules[cls.__module__], "__file__", None) or ""
    lines = [
        node.lineno
        for owner in _walk("".join(linecache.getlines(file)))
        if isinstance(owner, ast.ClassDef) and owner.name == cls.__name__
        for node in ast.walk(owner)
        if isinstance(node, ast.Name | ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and name == (node.id if isinstance(node, ast.Name) else node.attr)
    ]
    return Place(file, min(lines)) if lines else None
