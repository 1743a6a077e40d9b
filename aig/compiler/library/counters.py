"""`Counter` and `defaultdict`."""

import collections
from collections.abc import Iterator
from typing import Any

from aig.compiler.errors import GaveUp
from aig.compiler.functions import Function
from aig.compiler.library.dicts import Dict
from aig.compiler.library.mappings import pairs_in
from aig.compiler.primitives import known, new, refuse, unrolled
from aig.compiler.registry import inline, stands_for


class DefaultDict(Dict, of=collections.defaultdict):
    _factory: Any

    @classmethod
    def _to_fields(cls, original: Any) -> dict[str, Any]:
        return super()._to_fields(original) | {"_factory": original.default_factory}

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Any:
        if isinstance(fields["_factory"], Function):
            raise GaveUp("the state holds a function that compiled code has made")
        return collections.defaultdict(fields["_factory"], super()._from_fields(fields))

    @inline
    def _missing(self, key: Any) -> Any:
        if self._factory is None:
            raise KeyError
        if known(self):
            raise GaveUp("a defaultdict that all matches share lacks a key, and would gain it")
        value = self[key] = self._factory()
        return value

    def copy(self) -> Any:
        return collections.defaultdict(self._factory, self)


@stands_for(collections.defaultdict)
@inline
def _defaultdict(factory: Any = None, source: Any = ()) -> Any:
    made = new(DefaultDict)._begin()
    made._factory = factory
    made.update(source)
    return made


class Counter(Dict, of=collections.Counter):
    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Any:
        return collections.Counter(super()._from_fields(fields))

    @inline
    def _missing(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    @inline
    def update(self, other: Any = (), **named: Any) -> None:
        if isinstance(other, dict):
            is_first = not self
            for key, count in other.items():
                self[key] = count if is_first else count + self[key]
        else:
            for key in other:
                self[key] += 1
        for key, count in unrolled(pairs_in(named)):
            self[key] += count

    def subtract(self, other: Any) -> None:
        for key, count in other.items() if isinstance(other, dict) else ((key, 1) for key in other):
            self[key] -= count

    def total(self) -> Any:
        return sum(self.values())

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def copy(self) -> Any:
        return collections.Counter(self)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return Dict.__eq__(self, other)
        return all(self[key] == other[key] for each in (self, other) for key in each)

    __hash__: Any = None

    def __le__(self, other: Any) -> Any:
        return all(self[key] <= _counter(other)[key] for each in (self, other) for key in each)

    def __ge__(self, other: Any) -> Any:
        return _counter(other) <= self

    def __lt__(self, other: Any) -> Any:
        return self <= other and not self == other

    def __gt__(self, other: Any) -> Any:
        return _counter(other) < self

    def _combined(self, other: Any, combine: Any) -> Any:
        result: Any = collections.Counter()
        for each in (self, _counter(other)):
            for key in each:
                if (count := combine(self[key], other[key])) > 0:
                    result[key] = count
        return result

    def __add__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine + theirs)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine - theirs)

    def __or__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: theirs if mine < theirs else mine)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, lambda mine, theirs: mine if mine < theirs else theirs)

    def _keep_positive(self) -> Any:
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def __iadd__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        self.subtract(_counter(other))
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        refuse("`|=` on a Counter does not compile", "Use `|`.")

    def __pos__(self) -> Any:
        return self.copy()._keep_positive()


@inline
def _counter(other: Any) -> Any:
    if not isinstance(other, collections.Counter):
        raise GaveUp("a Counter meets something else in an operator")
    return other


@stands_for(collections.Counter)
@inline
def _new_counter(source: Any = (), /, **named: Any) -> Any:
    made = new(Counter)._begin()
    made.update(source, **named)
    return made
