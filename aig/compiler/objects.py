"""How Python's objects look to the compiler: which can be on the heap, and with which fields."""

import abc
import ast
import enum
import functools
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from aig.compiler import dataclass_methods
from aig.compiler.errors import Refusal
from aig.compiler.registry import (
    IMPLEMENTATIONS,
    Cells,
    Evaluated,
    Implementation,
    Primitive,
    Stored,
)
from aig.compiler.shapes import CELL_OF_NUMBER, Local
from aig.compiler.source import Source, source_of
from aig.compiler.tools import Opaque
from aig.compiler.values import Marker

_FOREIGN = {*sys.stdlib_module_names, "numpy", "attr", "attrs", "scipy", "torch", "pygame"}
_HEAP_TYPE = 1 << 9
_DATA = str, complex, tuple, range, slice, enum.Enum

T = TypeVar("T")


def _for_each_class(function: Callable[[type], T]) -> Callable[[type], T]:
    """`functools.cache`, whose annotations do not allow that a class can be hashed."""
    return functools.cache(function)


def is_foreign(definition: Any) -> bool:
    """Whether a function or class is from a library, so that it compiles only if it is listed."""
    is_function = isinstance(definition, types.FunctionType)
    module = str(definition.__globals__.get("__name__") if is_function else definition.__module__)
    if module.partition(".")[0] not in _FOREIGN:
        return False
    # A user's own queue.py or code.py has the name of one of Python's modules.
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is None or file.startswith((sys.base_prefix, sys.prefix)) or "-packages" in file


@_for_each_class
def is_plain_class(cls: type) -> bool:
    """Whether its objects are no more than their attributes."""
    if issubclass(cls, Opaque | Local | Marker | Primitive | Evaluated | Implementation | type):
        return False
    if cls is types.SimpleNamespace:
        return True
    bases = [base for base in cls.__mro__[:-1] if base.__module__ not in ("typing", "abc")]
    return (
        bool(bases)
        and isinstance(cls, abc.ABCMeta | type)
        and all(base.__flags__ & _HEAP_TYPE for base in bases)
        and not any(is_foreign(base) and base.__module__ != "collections.abc" for base in bases)
        and not hasattr(cls, "__del__")
    )


def form_of(value: Any) -> type | None:
    """The class or implementation that an object has in compiled code, or None if it has none."""
    cls = type(value)
    if cls in CELL_OF_NUMBER or cls in (str, tuple, types.MethodType) or isinstance(value, Cells):
        return cls
    implementation = IMPLEMENTATIONS.get(cls)
    if implementation and issubclass(implementation, Stored):
        return implementation._form(value)
    if isinstance(value, tuple):
        return None if getattr(value, "__dict__", None) or not hasattr(cls, "_fields") else cls
    if isinstance(value, enum.Enum):
        return None if isinstance(value, enum.Flag) else cls
    return cls if is_plain_class(cls) else None


def is_data(value: Any) -> bool:
    """Whether it is a number, a string, an enum or a tuple, which has no identity that matters."""
    return type(value) in CELL_OF_NUMBER or isinstance(value, _DATA)


def is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(is_immutable, value))
    return value is None or is_data(value) or isinstance(value, type | types.UnionType | np.dtype)


def require_fit(number: Any) -> None:
    if type(number) is int and not -(2**63) <= number < 2**63:
        name = f"the number {number:#x}" if number.bit_length() <= 256 else "a number"
        raise Refusal(
            f"{name} needs more than 64 bits, with its sign",
            "Use smaller numbers. Split a large bitboard into several ints, or use a list.",
        )


class Decomposer:
    """Takes objects apart. The same object always gives the same parts."""

    def __init__(self) -> None:
        self._parts: dict[int, tuple[Any, Any]] = {}
        self._shared: dict[int, Cells] = {}

    def items(self, form: type, value: Any) -> Sequence[Any]:
        """Those of an object that is passed around as a tuple is."""
        if issubclass(form, Stored):
            return list(self.fields(form, value).values())
        if form is types.MethodType:
            return value.__func__, value.__self__
        return [*tuple.__iter__(value)]

    def fields(self, form: type, value: Any) -> dict[str, Any]:
        if not issubclass(form, Stored):
            return _attributes(form, value)
        if id(value) not in self._parts:
            fields = {name: self._share(part) for name, part in form._to_fields(value).items()}
            self._parts[id(value)] = value, fields
        found: dict[str, Any] = self._parts[id(value)][1]
        return found

    def _share(self, part: Any) -> Any:
        is_shared = isinstance(part, Cells) and part.source is not None
        return self._shared.setdefault(id(part.source), part) if is_shared else part


def _attributes(cls: type, value: Any) -> dict[str, Any]:
    in_slots = {name: getattr(value, name) for name in _slots(cls) if hasattr(value, name)}
    return in_slots | getattr(value, "__dict__", {})


@functools.cache
def _slots(cls: type) -> list[str]:
    members = (each for base in cls.__mro__ for each in vars(base).items())
    slots = (name for name, member in members if isinstance(member, types.MemberDescriptorType))
    return [name for name in slots if name != "__dict__"]


@_for_each_class
def certain_fields(cls: type) -> set[str]:
    """Those that `__init__` sets before anything else can see the object."""
    certain: set[str] = set()
    _follow_init(cls, cls.__mro__, certain)
    return certain


def _follow_init(cls: type, bases: Sequence[type], certain: set[str]) -> bool:
    """Add to `certain`, and say whether the end of `__init__` was reached."""
    owner = next(base for base in bases if "__init__" in vars(base))
    source = _init_source(owner)
    if source is None or not source.node.args.args:
        return owner is object
    me = source.node.args.args[0].arg
    for statement in source.body:
        nodes = list(ast.walk(statement))
        uses = sum(isinstance(node, ast.Name) and node.id in (me, "super") for node in nodes)
        own = [node for node in nodes if isinstance(node, ast.Attribute) and _is(node.value, me)]
        read = {node.attr for node in own if isinstance(node.ctx, ast.Load)} - certain
        stored = {node.attr for node in own if isinstance(node.ctx, ast.Store)}
        if ast.unparse(statement).startswith("super().__init__(") and uses == 1:
            if not _follow_init(cls, bases[bases.index(owner) + 1 :], certain):
                return False
        elif (
            uses > len(own)
            or any(isinstance(node, ast.Return) for node in nodes)
            or any(not is_data(getattr(cls, name, None)) for name in read)
            or any(isinstance(getattr(cls, name, None), property) for name in stored)
        ):
            return False
        elif isinstance(statement, ast.Assign) or getattr(statement, "value", None):
            certain |= stored if isinstance(statement, ast.Assign | ast.AnnAssign) else set()
    return True


def _init_source(cls: type) -> Source | None:
    init = vars(cls)["__init__"]
    if not isinstance(init, types.FunctionType) or dataclass_methods.has_own_setattr(cls):
        return None
    try:
        return source_of(dataclass_methods.equivalent(cls, "__init__") or init)
    except Refusal:
        return None


def _is(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name
