"""Going through collections and generators.

There are no iterators at run time. A generator's body is inlined where it is consumed, and each
`yield` becomes the body of the consumer's loop.
"""

import contextlib
import enum
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from aig.compiler import attributes, calls, memory, operators, source_calls
from aig.compiler.code import Code
from aig.compiler.errors import Refusal, Restart
from aig.compiler.functions import Generator
from aig.compiler.registry import STAND_INS, real_class
from aig.compiler.values import NONE, Bundle, Known, Single, Value, make_tuple

_MAX_COPIES, _SHORT, _MAX_MIXED = 16, 4, 64
"""Loops are unrolled, which is faster and lets items differ in type, while the code stays small."""
_CONSTANT_COLLECTIONS = tuple, list, range, str, dict


class Unrolled(tuple[Any, ...]):
    """A loop over one of these is always unrolled."""


def fixed_items(code: Code, value: Value) -> Sequence[Value] | None:
    """The items of a tuple or a constant, if their number is known and is not large."""
    if not isinstance(value, Known | Bundle):
        return None
    cls = value.shape.cls
    if issubclass(cls, tuple) and cls.__iter__ is tuple.__iter__:
        is_long = isinstance(value, Known) and len(value.value) > _MAX_MIXED
        return None if is_long else memory.items_in(code, value)
    if isinstance(value, Known) and (
        cls in _CONSTANT_COLLECTIONS or isinstance(value.value, enum.EnumType)
    ):
        return [*map(code.constant, value.value)] if len(value.value) <= _MAX_MIXED else None
    return None


def iterate(code: Code, items: Value, body: Callable[[Value], None]) -> None:
    """Write a loop, and go on from where its items run out."""
    code.each(items, lambda one: _iterate(code, one, body))


def _iterate(code: Code, items: Single, body: Callable[[Value], None]) -> None:
    if isinstance(items, Known) and isinstance(items.value, Generator):
        _consume(code, items.value, body)
        return
    fixed = fixed_items(code, items)
    if fixed is not None and is_unrolled(code, items, fixed):
        with _copied(code, len(fixed)):
            case, is_mixed = code.case, _is_mixed(code, items, fixed)
            for index, item in enumerate(fixed):
                code.case = (case, index) if is_mixed else case
                body(item)
        return
    if isinstance(items, Known) and isinstance(items.value, enum.EnumType):
        items = Known(code.unit.derived.setdefault(items.value, tuple(items.value)))
    if fixed is not None and issubclass(items.shape.cls, tuple):
        items = memory.as_array(code, items)
    if not attributes.special(code, items, "__iter__") and attributes.special(
        code, items, "__getitem__"
    ):
        raise Refusal(
            f"a loop goes through a {items.shape.cls.__name__} by `__getitem__`",
            "Give it `__iter__`.",
        )
    iterator = operators.send(code, items, "__iter__")
    if not (isinstance(iterator, Known) and isinstance(iterator.value, Generator)):
        raise Refusal("an iterator has a `__next__` of its own", "Write `__iter__` with `yield`.")
    _consume(code, iterator.value, body)


def is_unrolled(code: Code, items: Single, fixed: Sequence[Value]) -> bool:
    return _is_short(code, items, fixed) or _is_mixed(code, items, fixed)


def _is_short(code: Code, items: Single, fixed: Sequence[Value]) -> bool:
    if code.is_vectorised:
        return len(fixed) <= _MAX_MIXED
    is_in_registers = isinstance(items, Bundle)
    return len(fixed) <= 1 or (
        len(fixed) * code.copies <= _MAX_COPIES and (is_in_registers or len(fixed) <= _SHORT)
    )


def _is_mixed(code: Code, items: Single, fixed: Sequence[Value]) -> bool:
    """Whether a loop would have to treat the items as being of several classes."""
    if items.shape.cls is Unrolled:
        return True
    families = {tuple(map(code.types.family, item.type)) for item in fixed}
    return (len(families) > 1 and len(fixed) <= _MAX_COPIES) or (None,) in families


@contextlib.contextmanager
def _copied(code: Code, times: int) -> Iterator[None]:
    before = code.copies, code.case
    code.copies *= max(times, 1)
    try:
        yield
    finally:
        code.copies, code.case = before


def _use_up(code: Code, generator: Generator) -> None:
    if code.variables.pop(generator, None) is not None and generator.loops == code.open_loops:
        return
    assumptions = code.types.assumptions
    if generator.function.home is STAND_INS["iterator"] and not assumptions.resumes_iterators:
        assumptions.resumes_iterators = True
        raise Restart
    raise Refusal(
        "a generator, `zip`, `map` or the like is used again after it has begun",
        "Make a list of it, and take its items with `pop` or an index.",
    )


def _consume(code: Code, generator: Generator, body: Callable[[Value], None]) -> None:
    if generator.function.home is not STAND_INS["resumable iterator"]:
        _use_up(code, generator)
    consumer = code.frame, code.handler, code.node, code.varying

    def consume(item: Value) -> None:
        producer = code.frame, code.handler, code.node, code.varying
        code.frame, code.handler, code.node, code.varying = consumer
        try:
            body(item)
        finally:
            code.frame, code.handler, code.node, code.varying = producer

    source_calls.inline_call(code, generator.function, generator.arguments, consume)


def unpack(code: Code, value: Value, count: int, error: type = ValueError) -> Sequence[Value]:
    """Exactly so many items."""

    def work(one: Single) -> Value:
        if (fixed := fixed_items(code, one)) is not None:
            return make_tuple(fixed) if len(fixed) == count else code.fail(error, _MISCOUNT)
        if real_class(one.shape.cls) not in (tuple, list, str):
            return code.each(calls.call(code, Known(tuple), [one]), work)
        length = calls.call(code, Known(len), [one])
        fits = operators.compare(code, operator.eq, length, Known(count))
        code.choose(fits, lambda: NONE, lambda: code.fail(error, _MISCOUNT))
        return make_tuple([operators.get_item(code, one, Known(index)) for index in range(count)])

    whole = code.each(value, work)
    return [operators.get_item(code, whole, Known(index)) for index in range(count)]


_MISCOUNT = "`*` passes more or fewer arguments than the function has parameters"
