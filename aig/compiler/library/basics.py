"""Built-in functions that take any object, and advice on modules that never compile."""

import operator
import typing
from typing import Any

from aig.compiler import attributes, memory, operators
from aig.compiler.code import Code
from aig.compiler.functions import Function
from aig.compiler.primitives import constant
from aig.compiler.registry import (
    ADVICE,
    Cells,
    inline,
    primitive_for,
    real_class,
    stands_for,
)
from aig.compiler.shapes import Array
from aig.compiler.values import FALSE, Held, Known, Message, Single, Value

_CHANCE = "Draw from the `rng` that `start` is given, and keep it in the state."

ADVICE[print] = "Take it out, or emit an event."
ADVICE["time"] = "Count frames in the state."
ADVICE["random"] = _CHANCE
ADVICE["re"] = "Use the methods of strings, such as `in`, `find` and `startswith`."
ADVICE["fractions"] = ADVICE["decimal"] = "Use a pair of ints, or count the smallest unit."
ADVICE["logging"] = ADVICE[print]


@primitive_for(type)
def _type(code: Code, value: Value) -> Value:
    return attributes.get(code, value, "__class__")


@primitive_for(isinstance)
def _isinstance(code: Code, value: Value, classes: Value) -> Value:
    def test(one: Single) -> Value:
        form = str if one.shape.cls is Message else attributes.class_of(code, one)
        wanted = constant(classes, "a class")
        return Known(issubclass(real_class(form), wanted) or issubclass(form, wanted))

    return code.each(value, test)


@primitive_for(issubclass)
def _issubclass(code: Code, cls: Value, classes: Value) -> Value:
    return code.each(cls, lambda one: Known(issubclass(constant(one), constant(classes))))


@primitive_for(callable)
def _callable(code: Code, value: Value) -> Value:
    def test(one: Single) -> Value:
        is_ours = isinstance(one, Known) and isinstance(one.value, Function)
        return Known(is_ours or any("__call__" in vars(each) for each in one.shape.cls.__mro__))

    return code.each(value, test)


@stands_for(object.__init__)
@inline
def _init(owner: Any) -> None:
    pass


@stands_for(typing.cast)
@inline
def _cast(cls: Any, value: Any) -> Any:
    return value


@primitive_for(len)
def _len(code: Code, items: Value) -> Value:
    def count(one: Single) -> Value:
        if isinstance(one, Held) and (
            isinstance(one.shape, Array) or issubclass(one.shape.cls, Cells)
        ):
            return memory.length_of(code, one)
        is_tuple = issubclass(one.shape.cls, tuple) and one.shape.cls.__len__ is tuple.__len__
        return (
            Known(len(memory.items_in(code, one)))
            if is_tuple
            else operators.send(code, one, "__len__")
        )

    return code.each(items, count)


@primitive_for(bool, operator.truth)
def _bool(code: Code, value: Value = FALSE) -> Value:
    return operators.truth(code, value)
