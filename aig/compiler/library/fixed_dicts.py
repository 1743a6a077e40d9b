"""A dict whose keys are a few fixed names. It has a field for each, with a type of its own."""

import enum
import functools
from collections.abc import Iterator
from typing import Any, ClassVar

from aig.compiler.library.hashing import hash_of_key
from aig.compiler.library.mappings import ConstantKeys
from aig.compiler.primitives import (
    MISSING,
    abandon,
    get_field,
    known,
    new_like,
    set_field,
    unrolled,
)
from aig.compiler.registry import (
    IMPLEMENTATIONS,
    Evaluated,
    Stored,
    inline,
)

MAX_KEYS = 32
MAX_COMPARED = 12
"""A key that varies is compared with each name in turn, if there are no more than this."""


class FixedDict(ConstantKeys):
    """If one ever gains or loses a key, all with its keys are compiled as `Dict`s instead."""

    _real = dict
    _general: ClassVar[type]
    _keys: ClassVar[tuple[Any, ...]]
    _names: ClassVar[tuple[tuple[Any, str], ...]]
    """Each key, with its field."""

    @classmethod
    def _to_fields(cls, original: dict[Any, Any]) -> dict[str, Any]:
        return {name: original[key] for key, name in cls._names}

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> dict[Any, Any]:
        return {key: fields[name] for key, name in cls._names}

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        if len(self._keys) > MAX_COMPARED and known(self):
            abandon(self)
        for key, _ in unrolled(self._names):
            yield key, self._get(key)

    @inline
    def _get(self: Any, key: Any) -> Any:
        if not known(key):
            return self._search(key)
        if key not in self._keys:
            return MISSING
        return self[key] if known(self) else get_field(self, _field(self._names, key))

    def _search(self, wanted: Any) -> Any:
        if len(self._keys) > MAX_COMPARED:
            abandon(self)
        for key, _ in unrolled(self._names):
            if key == wanted:
                return self._get(key)
        hash_of_key(wanted)
        return MISSING

    @inline
    def __setitem__(self, key: Any, value: Any) -> None:
        if not known(key) or key not in self._keys:
            abandon(self)
        set_field(self, _field(self._names, key), value)

    def copy(self) -> Any:
        made = new_like(self)
        for _, name in unrolled(self._names):
            set_field(made, name, get_field(self, name))
        return made

    def _make_empty(self) -> None:
        pass

    @inline
    def _loses_keys(self, *arguments: Any) -> None:
        abandon(self)

    pop = popitem = clear = __delitem__ = __reversed__ = _loses_keys


_field = Evaluated(lambda names, key: dict(names)[key])


def _is_name(key: Any) -> bool:
    if type(key) is tuple:
        return all(type(part) is str or type(type(part)) is enum.EnumType for part in key)
    return type(key) is str


@functools.cache
def _class_for(keys: tuple[Any, ...], classes: tuple[Any, ...]) -> type[Stored]:
    names = tuple((key, f"_{index}") for index, key in enumerate(keys))
    return type(
        "FixedDict",
        (FixedDict,),
        {"_keys": keys, "_names": names, "_general": IMPLEMENTATIONS[dict]},
    )


def fixed_form(keys: tuple[Any, ...]) -> type[Stored] | None:
    is_fixed = (
        0 < len(keys) <= MAX_KEYS and all(map(_is_name, keys)) and len(set(keys)) == len(keys)
    )
    if not is_fixed:
        return None
    return _class_for(
        keys, tuple(tuple(map(type, key)) if type(key) is tuple else str for key in keys)
    )
