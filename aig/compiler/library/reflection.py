"""Making an object by `__new__`, and reaching its attributes by names that are worked out."""

import ast
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any

from aig.compiler import attributes, memory, objects, operators
from aig.compiler.code import Code
from aig.compiler.errors import GaveUp, Refusal
from aig.compiler.primitives import MISSING, constant
from aig.compiler.registry import Implementation, inline, primitive_for, stands_for
from aig.compiler.shapes import NAMES, Record
from aig.compiler.values import MESSAGE, NONE, Known, Single, Value

_A_NAME = "the name of an attribute"


@primitive_for(getattr)
def _getattr(code: Code, owner: Value, name: Value, default: Value | None = None) -> Value:
    otherwise = (lambda: default) if default else None
    return _by_name(code, owner, name, lambda one, text: attributes.get(code, one, text, otherwise))


def _by_name(code: Code, owner: Value, name: Value, work: Callable[[Value, str], Any]) -> Value:
    """A name that varies is compared with each that it is likely to be. Python takes any other."""
    if MESSAGE in (getattr(shape, "value", None) for shape in name.type):
        attributes.need_text(code)
    if isinstance(name, Known):
        return work(owner, name.value) or NONE

    def among(one: Single, names: Sequence[str]) -> Value:
        if not names:
            code.fail(GaveUp, "an attribute's name varies, and is not that of a field or a method")
        is_it = operators.truth(code, operators.compare(code, operator.eq, name, Known(names[0])))
        return code.choose(is_it, lambda: work(one, names[0]), lambda: among(one, names[1:]))

    def of(one: Single) -> Value:
        cls, methods = one.shape.cls, _likely_methods(code, one.shape.cls)
        if isinstance(one.shape, Record) and not issubclass(cls, Implementation):
            return among(one, [*sorted(code.read(one.shape, NAMES)), *methods])
        return among(one, [*getattr(cls, "_fields", ()), *methods] or constant(name, _A_NAME))

    return code.each(owner, of)


def _likely_methods(code: Code, cls: type) -> list[str]:
    """Those of the user's methods that the current function may be asking for.

    Each has to be compiled. So if the function spells out a prefix such as `do_`, only methods with
    that prefix count. Otherwise all do, but only if it calls what `getattr` gives.
    """
    if not objects.is_plain_class(cls):
        return []
    ours = [base for base in cls.__mro__ if base.__module__.startswith("aig.core")]
    methods = [
        name
        for name, _ in inspect.getmembers_static(cls, inspect.isroutine)
        if not name.startswith("__") and not any(name in vars(base) for base in ours)
    ]
    frame = code.frame
    while frame.function.is_library and frame.caller:  # as in `hasattr`
        frame = frame.caller
    nodes = list(ast.walk(frame.function.source.node))
    texts = (str(each.value) for each in nodes if isinstance(each, ast.Constant))
    prefixes = tuple(text for text in texts if text.endswith("_"))
    prefixed = [name for name in methods if name.startswith(prefixes)]
    return prefixed or (methods if any(map(_calls_an_attribute, nodes)) else [])


def _calls_an_attribute(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Call(func=ast.Name(id="getattr"))):
            return True
    return False


@stands_for(hasattr)
@inline
def _hasattr(owner: Any, name: str) -> bool:
    return getattr(owner, name, MISSING) is not MISSING


@primitive_for(setattr)
def _setattr(code: Code, owner: Value, name: Value, value: Value) -> None:
    _by_name(code, owner, name, lambda one, text: attributes.put(code, one, text, value))


@primitive_for(object.__setattr__)
def _set_directly(code: Code, owner: Value, name: Value, value: Value) -> None:
    attributes.put(code, owner, constant(name, _A_NAME), value, is_direct=True)


@primitive_for(object.__new__)
def _new(code: Code, cls: Value) -> Value:
    """An object with no attributes yet, as a `clone` method often makes."""

    def make(one: Single) -> Value:
        plain = constant(one, "a class")
        if not objects.is_plain_class(plain) or inspect.isabstract(plain):
            raise Refusal("`__new__` is used on a class that is not plain", "Call the class.")
        code.types.allow_object(record := code.types.record(plain), ())
        return memory.new_record(code, record)

    return code.each(cls, make)
