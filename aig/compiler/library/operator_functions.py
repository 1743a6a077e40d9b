"""The `operator` module, `functools.partial` and `total_ordering`."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from aig.compiler import operators
from aig.compiler.code import Code
from aig.compiler.expressions import OPERATORS
from aig.compiler.numbers import COMPARISONS
from aig.compiler.primitives import refuse, unrolled
from aig.compiler.registry import (
    Evaluated,
    borrow,
    inline,
    primitive_for,
    stands_for,
)
from aig.compiler.values import Value


def _register_operator(operation: Callable[..., Any]) -> None:
    def unary(code: Code, value: Value) -> Value:
        return operators.unary(code, operation, value)

    def binary(code: Code, left: Value, right: Value) -> Value:
        apply = operators.compare if operation in COMPARISONS else operators.binary
        return apply(code, operation, left, right)

    is_unary = operation in (operator.neg, operator.pos, operator.invert, operator.abs)
    primitive_for(operation, *[abs] * (operation is operator.abs))(unary if is_unary else binary)


for _operation in (*OPERATORS.values(), operator.abs):
    _register_operator(_operation)

primitive_for(operator.not_)(operators.negate)
primitive_for(operator.getitem)(operators.get_item)
primitive_for(operator.is_)(operators.identical)
stands_for(operator.is_not)(lambda a, b: a is not b)
stands_for(operator.contains)(lambda items, item: item in items)


@stands_for(operator.itemgetter)
@inline
def _itemgetter(first: Any, *others: Any) -> Any:
    if others:
        return lambda items: tuple(items[each] for each in (first, *others))
    return lambda items: items[first]


@Evaluated
def _has_dots(*names: str) -> bool:
    return any("." in name for name in names)


@stands_for(operator.attrgetter)
@inline
def _attrgetter(name: str, *others: str) -> Any:
    if _has_dots(name, *others):
        refuse("`attrgetter` is given a dotted name", "Use a lambda.")
    if others:
        return lambda owner: tuple(getattr(owner, each) for each in unrolled((name, *others)))
    return lambda owner: getattr(owner, name)


@stands_for(functools.partial)
@inline
def _partial(function: Any, *first: Any, **named: Any) -> Any:
    return lambda *rest: function(*first, *rest, **named)


@stands_for(operator.methodcaller)
@inline
def _methodcaller(name: str, *arguments: Any) -> Any:
    return lambda owner: getattr(owner, name)(*arguments)


borrow(*(function for ways in functools._convert.values() for _, function in ways))  # type: ignore[attr-defined]
