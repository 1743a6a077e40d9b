"""What all forms of dict have in common: see `dicts`, `fixed_dicts` and `dispatch_tables`."""

from collections.abc import Iterator
from typing import Any

from aig.compiler.code import Code
from aig.compiler.library import views
from aig.compiler.library.sequences import same
from aig.compiler.primitives import (
    MISSING,
    bundle,
    refuse,
    unrolled,
)
from aig.compiler.registry import (
    Primitive,
    Stored,
    inline,
)
from aig.compiler.values import Known, Value, make_tuple


class Mapping(Stored):
    """A subclass has a length, `__iter__`, `_pairs`, `__setitem__`, and `_get` for a key."""

    __hash__: Any = None

    @inline
    def __getitem__(self: Any, key: Any) -> Any:
        value = self._get(key)
        return self._missing(key) if value is MISSING else value

    @inline
    def _missing(self, key: Any) -> Any:
        raise KeyError

    @inline
    def get(self: Any, key: Any, default: Any = None) -> Any:
        value = self._get(key)
        return default if value is MISSING else value

    @inline
    def __contains__(self: Any, key: Any) -> bool:
        return self._get(key) is not MISSING

    @inline
    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        value = self._get(key)
        if value is MISSING:
            value = self[key] = default
        return value

    @inline
    def update(self: Any, other: Any = (), **named: Any) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value
        for key, value in unrolled(pairs_in(named)):
            self[key] = value

    @inline
    def keys(self) -> Any:
        return bundle(views.Keys, self)

    @inline
    def values(self) -> Any:
        return bundle(views.Values, self)

    @inline
    def items(self) -> Any:
        return bundle(views.Items, self)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if len(self) != len(other):
            return False
        for key, value in self._pairs():
            found = other._get(key)  # type: ignore[attr-defined]
            if found is MISSING or not same(value, found):
                return False
        return True

    def __ne__(self: Any, other: Any) -> Any:
        return not self == other if isinstance(other, dict) else NotImplemented

    __lt__ = __le__ = __gt__ = __ge__ = __ror__ = inline(lambda self, other: NotImplemented)

    def __or__(self: Any, other: Any) -> Any:
        if isinstance(other, dict) and type(other) is not dict:
            refuse("`|` joins a dict and a `Counter` or `defaultdict`", "Use `update`.")
        if type(other) is not dict:
            return NotImplemented
        merged = self.copy()
        merged.update(other)
        return merged

    def __ior__(self: Any, other: Any) -> Any:
        self.update(other)
        return self


class ConstantKeys(Mapping):
    """A subclass has `_keys`, a tuple that is known while compiling."""

    @inline
    def __len__(self: Any) -> int:
        return len(self._keys)

    def __iter__(self: Any) -> Iterator[Any]:
        yield from self._keys


@Primitive
def pairs_in(code: Code, named: Any) -> Value:
    """The names and values of a `**` parameter."""
    names, *values = named.items
    return make_tuple(
        [
            make_tuple([Known(name), value])
            for name, value in zip(names.value.names, values, strict=True)
        ]
    )
