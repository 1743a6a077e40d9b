"""Python's operators, on values of any sort."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from aig.compiled import arithmetic
from aig.compiled.code import BIT, INT
from aig.compiled.containers import Containers
from aig.compiled.library import sequences, sums
from aig.compiled.values import (
    TEXT,
    Either,
    Frozen,
    Number,
    Reference,
    Value,
    field_names,
    is_constant,
    kind_of,
    not_compiled,
    type_of,
)

_ORDERS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_COPIED = Frozen, Reference, tuple
_LIBRARY = {"floordiv": sums.floor_divide, "mod": sums.modulo}


class Operators(Containers, ABC):
    @abstractmethod
    def attribute(self, owner: Any, name: str) -> Any: ...

    def fold(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function on constants now. An exception is for the match that gets here."""
        try:
            result = function(*arguments, **keywords)
        except Exception as error:
            self.fail(f"{type(error).__name__}: {error}")
        return self.new_list(result) if type(result) is list else result

    def truth(self, value: Any) -> Any:
        if isinstance(value, Either):
            return self.cases(value, self.truth)
        if isinstance(value, Number):
            return value if value.kind is bool else arithmetic.compare(self, "!=", value, 0)
        if method := self.special(value, "__bool__"):
            return self.call(method, value)
        if isinstance(value, Value):
            return self.truth(self.length(value)) if hasattr(type_of(value), "__len__") else True
        return self.fold(bool, value)

    def negation(self, truth: Any) -> Any:
        return Number(bool, self.builder.not_(truth.ir)) if isinstance(truth, Number) else not truth

    def unary(self, name: str, value: Any) -> Any:
        if isinstance(value, Either):
            return self.cases(value, lambda each: self.unary(name, each))
        if method := self.special(value, f"__{name}__"):
            return self.call(method, value)
        if not isinstance(value, Number):
            return self.fold(getattr(operator, name), value)
        if name == "abs" and value.kind is float:
            return arithmetic.exact(self, "fabs", value)
        if name == "abs":
            return self.call(sums.magnitude, value)
        if name == "invert":
            return arithmetic.binary(self, "sub", -1, value)
        return arithmetic.negate(self, value) if name == "neg" else self.binary("mul", value, 1)

    def binary(self, name: str, left: Any, right: Any) -> Any:
        if isinstance(left, Either):
            return self.cases(left, lambda each: self.binary(name, each, right))
        if isinstance(right, Either):
            return self.cases(right, lambda each: self.binary(name, left, each))
        if method := self.special(left, f"__{name}__"):
            return self.call(method, left, right)
        if method := self.special(right, f"__r{name}__"):
            return self.call(method, right, left)
        types = type_of(left), type_of(right)
        if any(issubclass(each, list | tuple) for each in types) and str not in types:
            return self._on_sequences(name, left, right)
        if is_constant((left, right)):
            return self.fold(getattr(operator, f"__{name}__"), left, right)
        if str in types:
            return TEXT
        left, right = self._plain(left), self._plain(right)
        if name == "pow":
            return self.call(sums.power, left, right)
        if name in _LIBRARY and float in (kind_of(left), kind_of(right)):
            return self.call(_LIBRARY[name], left, right)
        return arithmetic.binary(self, name, left, right)

    def _plain(self, number: Any) -> Any:
        if isinstance(number, int) and not kind_of(number):
            return int(number)  # a member of an IntEnum
        if number is None:
            self.fail("None is used as a number")
        if not kind_of(number):
            raise not_compiled(
                f"arithmetic on a {type_of(number).__name__}", "Work on one number at a time."
            )
        return number

    def _on_sequences(self, name: str, left: Any, right: Any) -> Any:
        if name == "mul" and kind_of(left):
            left, right = right, left
        cls = list if issubclass(type_of(left), list) else tuple
        if name == "mul":
            return self.collect(self.call(sequences.repeated, left, right), cls)
        if name != "add":
            self.fail("sequences lack this operator")
        return self.collect(self.call(sequences.Joined, left, right), cls)

    def order(self, symbol: str, left: Any, right: Any) -> Any:
        if isinstance(left, Either):
            return self.cases(left, lambda each: self.order(symbol, each, right))
        if isinstance(right, Either):
            return self.cases(right, lambda each: self.order(symbol, left, each))
        if method := self.special(left, f"__{_ORDERS[symbol]}__"):
            return self.call(method, left, right)
        if is_constant((left, right)):
            return self.fold(getattr(operator, _ORDERS[symbol]), left, right)
        if issubclass(type_of(left), list | tuple):
            return self.call(sequences.in_order, getattr(operator, _ORDERS[symbol]), left, right)
        return arithmetic.compare(self, symbol, self._plain(left), self._plain(right))

    def equal(self, left: Any, right: Any) -> Any:
        if isinstance(left, Either) or isinstance(right, Either):
            return self._among_options(self.equal, left, right)
        if method := self.special(left, "__eq__"):
            return self.call(method, left, right)
        if is_constant((left, right)):
            return self.fold(lambda: bool(left == right))
        self._require_readable(left)
        self._require_readable(right)
        cls, other = type_of(left), type_of(right)
        if np.ndarray in (cls, other):
            raise not_compiled("`==` on a whole array", "Compare its cells in a loop.")
        if issubclass(cls, int | float) and issubclass(other, int | float):
            return arithmetic.compare(self, "==", self._plain(left), self._plain(right))
        if isinstance(left, tuple) and isinstance(right, tuple):
            return len(left) == len(right) and self._all_equal(left, right)
        if any(issubclass(cls, each) and issubclass(other, each) for each in (list, tuple)):
            return self.call(sequences.same_items, left, right)
        if cls is not other:
            return False
        if cls.__eq__ is object.__eq__:
            return self.identical(left, right)
        if (names := field_names(cls)) is None:
            raise not_compiled(f"`==` on a {cls.__name__}", "Compare its parts.")
        return self._all_equal(*([self.attribute(v, n) for n in names] for v in (left, right)))

    def _all_equal(self, these: Any, those: Any) -> Any:
        result = BIT(1)
        for this, that in zip(these, those, strict=True):
            result = self.builder.and_(result, self.convert(self.equal(this, that), bool))
        return Number(bool, result)

    def identical(self, left: Any, right: Any) -> Any:
        if isinstance(left, Either) or isinstance(right, Either):
            return self._among_options(self.identical, left, right)
        if kind_of(left) and kind_of(right):
            return self.equal(left, right)
        if isinstance(left, Reference) and isinstance(right, Reference):
            is_same = Number(bool, self.builder.icmp_unsigned("==", left.address, right.address))
            return left.form is right.form and is_same
        is_copy = isinstance(left, _COPIED) or isinstance(right, _COPIED)
        if is_copy and left is not right and type_of(left) is type_of(right):
            raise not_compiled(f"`is` on a {type_of(left).__name__}", "Use `==`.")
        return left is right

    def _among_options(self, test: Any, left: Any, right: Any) -> Any:
        """Compare an `Either`. If it is one of some constants, its tag is all that matters."""
        if not isinstance(left, Either):
            left, right = right, left
        mine = tuple(left.options.values())
        theirs = tuple(right.options.values()) if isinstance(right, Either) else (right,)
        if not is_constant((mine, theirs)) or any(self.special(v, "__eq__") for v in mine + theirs):
            return self.cases(left, lambda each: test(each, right))
        result, builder = BIT(0), self.builder
        for tag, option in left.options.items():
            is_this = builder.icmp_signed("==", left.tag, INT(tag))
            matches = self.convert(test(option, right), bool)
            result = builder.or_(result, builder.and_(is_this, matches))
        return Number(bool, result)

    def contains(self, items: Any, item: Any) -> Any:
        if isinstance(items, Either):
            return self.cases(items, lambda each: self.contains(each, item))
        if method := self.special(items, "__contains__"):
            return self.call(method, items, item)
        if is_constant((items, item)):
            return self.fold(operator.contains, items, item)
        if isinstance(items, str):
            return self.cases(item, lambda each: self.fold(operator.contains, items, each))
        if isinstance(items, range):
            items = self.call(sequences.Range, items.start, items.step, len(items))
            return self.contains(items, item)
        if issubclass(type_of(items), Mapping):
            return self.order(">=", self.position(self.keys(items), item), 0)
        return self.call(sequences.contains, items, item)
