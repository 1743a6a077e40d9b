"""The functions whose instructions are written here, since `library` cannot say them in Python."""

import copy
import dataclasses
import functools
import operator
import typing
from collections.abc import Callable
from typing import Any

import attrs

from aig.compiled import arithmetic, library
from aig.compiled.code import INT
from aig.compiled.errors import CannotCompile
from aig.compiled.memory import Block, Region
from aig.compiled.operators import Operators
from aig.compiled.values import (
    TEXT,
    Either,
    Frozen,
    Number,
    Reference,
    field_names,
    inside,
    is_constant,
    kind_of,
    not_compiled,
    type_of,
)
from aig.core.view import StateView

PRIMITIVES: dict[Any, Callable[..., Any]] = {
    len: lambda code, value: code.length(value),
    abs: lambda code, value: code.unary("abs", value),
    bool: lambda code, value=False: code.truth(value),
    list: lambda code, items=(): code.collect(items, list),
    tuple: lambda code, items=(): code.collect(items, tuple),
    iter: lambda code, items: items,
    type: lambda code, value: code.cases(value, type_of),
    tuple.__new__: lambda code, cls, items: tuple.__new__(cls, code.unpack(items)),
    typing.cast: lambda code, _, value: value,
    operator.lt: lambda code, left, right: code.order("<", left, right),
    operator.le: lambda code, left, right: code.order("<=", left, right),
    operator.gt: lambda code, left, right: code.order(">", left, right),
    operator.ge: lambda code, left, right: code.order(">=", left, right),
    library.indexable: lambda code, items: code.indexable(items),
    library.found: lambda code, value: code.without(value, library.MISSING, "nothing is found"),
    library.power_of_two_near: arithmetic.power_of_two_near,
}


def _primitive(*originals: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function, which is translated once for each thing that its arguments may be."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def by_cases(code: Operators, *given: Any, **keywords: Any) -> Any:
            at = next((i for i, value in enumerate(given) if isinstance(value, Either)), None)
            if at is None:
                return function(code, *given, **keywords)
            before, after = given[:at], given[at + 1 :]
            return code.cases(given[at], lambda it: by_cases(code, *before, it, *after, **keywords))

        PRIMITIVES.update(dict.fromkeys(originals, by_cases))
        return by_cases

    return register


@_primitive(int, operator.index)
def _int(code: Operators, value: Any = 0) -> Any:
    return arithmetic.truncate(code, value) if isinstance(value, Number) else code.fold(int, value)


@_primitive(float)
def _float(code: Operators, value: Any = 0.0) -> Any:
    if isinstance(value, Number):
        return Number(float, code.convert(value, float))
    return code.fold(float, value)


@_primitive(str, repr, format)
def _text(code: Operators, *values: Any) -> Any:
    return TEXT


@_primitive(isinstance)
def _isinstance(code: Operators, value: Any, classes: Any) -> bool:
    return issubclass(type_of(value), classes)


@_primitive(getattr)
def _getattr(code: Operators, owner: Any, name: Any, *default: Any) -> Any:
    if not isinstance(name, str):
        raise not_compiled("getattr() with a name that is made in mid-match", "Use a list.")
    return (
        default[0] if default and not _hasattr(code, owner, name) else code.attribute(owner, name)
    )


@_primitive(hasattr)
def _hasattr(code: Operators, owner: Any, name: str) -> bool:
    fields = getattr(owner.form if isinstance(owner, Reference) else owner, "fields", ())
    return name in fields or hasattr(owner if is_constant(owner) else type_of(owner), name)


@_primitive(dataclasses.replace, attrs.evolve, copy.copy)
def _replace(code: Operators, original: Any, /, **changes: Any) -> Any:
    cls = type_of(original)
    if cls is list:
        return code.collect(original, list)
    if (names := getattr(cls, "_fields", None) or field_names(cls)) is None:
        raise not_compiled(f"copying a {cls.__name__}", "Make it a dataclass.")
    return code.call(cls, **{name: code.attribute(original, name) for name in names} | changes)


def _numbers(code: Operators, values: Any) -> Any:
    numbers = [int(value) if isinstance(value, int) else value for value in values]
    if not all(map(kind_of, numbers)):
        code.fail("a function of `math` needs numbers")
    return numbers


@_primitive(library.exact)
def _exact(code: Operators, name: str, *values: Any) -> Number:
    return arithmetic.exact(code, name, *_numbers(code, values))


@_primitive(library.from_library)
def _from_library(code: Operators, name: str, *values: Any) -> Number:
    return arithmetic.from_library(code, name, *_numbers(code, values))


@_primitive(library.resize)
def _resize(code: Operators, items: Any, length: Any) -> None:
    code.changeable(items).form.resize(code, items.address, length)


@_primitive(library.push)
def _push(code: Operators, items: Reference, item: Any) -> None:
    last = code.binary("sub", code.length(items), 1)
    code.store(items.form.item, items.form.item_address(code, items.address, last), item)


@_primitive(library.move)
def _move(code: Operators, items: Any, source: Any, target: Any) -> None:
    form, builder = code.changeable(items).form, code.builder
    code.forget(form.item.all_forms())
    old, new = (form.item_address(code, items.address, index) for index in (source, target))
    cells = INT.as_pointer()
    copy = code.module.declare_intrinsic("llvm.memmove", [cells, cells, INT])
    builder.call(copy, [new, old, INT(8 * form.item.size), code.convert(False, bool)])


@_primitive(library.copy_of)
def _copy_of(code: Operators, value: Any) -> Any:
    if not any(isinstance(part, Reference) for part in inside(value)):
        return value
    slot = code.site("copy", lambda: Block(code.knowledge, Region.LOCAL)).slot
    code.forget(slot.all_forms())
    address = code.allocate(slot.size)
    code.put_copy(slot, address, value)
    return slot.load(code, address)


def _remember(code: Operators, owner: Reference, name: str, value: Any) -> None:
    slot, at = owner.form.field(name)
    code.put_copy(slot, code.offset(owner.address, at), value)


def _require_unshared(code: Operators, item: Any) -> Any:
    for part in inside(item):
        if isinstance(part, Reference) and part.form.cls is not tuple:
            raise CannotCompile(
                "`*` puts one and the same list or object in every place",
                "Make each anew, as in [[0] * 3 for _ in range(3)].",
            )
    return item


PRIMITIVES |= {library.remember: _remember, library.require_unshared: _require_unshared}


@_primitive(vars(StateView)["_of"].__func__)
def _view(code: Operators, cls: type, sight: Any, frame: Any, seat: Any) -> Frozen:
    return Frozen(cls, {"_sight": sight, "_frame": frame, "_seat": seat})


@_primitive(StateView.simulate, StateView.after)
def _simulate(code: Operators, *_: Any, **__: Any) -> None:
    raise not_compiled("looking ahead", "Train against an agent that decides from its sight.")
