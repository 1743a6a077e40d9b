"""Dicts whose keys may come and go, and making a dict of either form."""

from collections.abc import Iterable, Iterator
from typing import Any

from aig.compiler import calls, memory, operators
from aig.compiler.code import Code
from aig.compiler.errors import GaveUp
from aig.compiler.library.dispatch_tables import DispatchTable
from aig.compiler.library.fixed_dicts import MAX_COMPARED, MAX_KEYS, fixed_form
from aig.compiler.library.hashing import hash_of_key
from aig.compiler.library.lookups import index_in, value_at
from aig.compiler.library.mappings import Mapping, pairs_in
from aig.compiler.library.numbers import shifted_right
from aig.compiler.library.sequences import same
from aig.compiler.primitives import (
    MISSING,
    new,
    unrolled,
)
from aig.compiler.registry import (
    Cells,
    Primitive,
    Stored,
    Wholes,
    inline,
    rarely,
    stands_for,
    unchecked,
)
from aig.compiler.values import Bundle, Known, Value

_MAX_SCANNED = 8
"""A dict with room for no more keys than this needs no hash table."""
_DELETED = -1
"""No key has this hash."""


class Dict(Mapping, of=dict):
    """Entries are in the order of their making. A large dict also has a hash table of them."""

    _length: int
    _entries: int
    _changes: int
    _hashes: Any
    _keys: Any
    _values: Any
    _table: Any
    """For each slot, 0 or one more than the index of an entry."""

    @classmethod
    def _form(cls, original: Any) -> type[Stored]:
        is_a_table = len(original) > MAX_COMPARED and len({*map(type, original.values())}) == 1
        return (
            cls is Dict
            and not is_a_table
            and len(original) <= MAX_KEYS
            and fixed_form(tuple(original))
        ) or cls

    @classmethod
    def _to_fields(cls, original: Any) -> dict[str, Any]:
        hashes = Wholes(map(hash_of_key, original))
        table = Wholes([0] * _table_size(len(hashes)))
        for index in range(len(hashes) if table else 0):
            slot = _first_slot(hashes[index] % 2**64 * (_SPREAD % 2**64) % 2**64 >> 32, len(table))
            while table[slot]:
                slot = (slot + 1) % len(table)
            table[slot] = index + 1
        keys, values = Cells(original), Cells(original.values())
        counts = {"_length": len(keys), "_entries": len(keys), "_changes": 0}
        return {**counts, "_hashes": hashes, "_keys": keys, "_values": values, "_table": table}

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Any:
        entries = zip(
            fields["_hashes"][: fields["_entries"]],
            fields["_keys"],
            fields["_values"],
            strict=False,
        )
        return {key: value for hash_, key, value in entries if hash_ != _DELETED}

    @inline
    def _begin(self) -> Any:
        self._length = self._entries = self._changes = 0
        self._hashes = self._table = Wholes(0)
        self._keys = Cells(0)
        self._values = Cells(0)
        return self

    def __len__(self) -> int:
        return self._length

    @unchecked
    def _find(self, key: Any, hash_: int) -> int:
        """The index of a key's entry, or -1."""
        table, hashes = self._table, self._hashes
        if not len(table):
            for index in range(self._entries):
                if hashes[index] == hash_ and same(self._keys[index], key):
                    return index
            return -1
        slot = _first_slot(shifted_right(hash_ * _SPREAD, 32), len(table))
        while (index := table[slot] - 1) >= 0:
            if hashes[index] == hash_ and same(self._keys[index], key):
                break
            slot = (slot + 1) & (len(table) - 1)
        return index

    def _get(self, key: Any) -> Any:
        if (index := index_in(self, key)) is not None:
            return MISSING if index < 0 else value_at(self, index)
        index = self._find(key, hash_of_key(key))
        return MISSING if index < 0 else self._values[index]

    @unchecked
    def __setitem__(self, key: Any, value: Any) -> None:
        hash_ = hash_of_key(key)
        index = self._find(key, hash_)
        if index < 0:
            if self._entries == len(self._hashes):
                self._rebuild()
            index = self._entries
            self._hashes[index], self._keys[index] = hash_, key
            self._enter(index)
            self._entries = index + 1
            self._length = self._length + 1
            self._changes = self._changes + 1
        self._values[index] = value

    @unchecked
    def _enter(self, index: int) -> None:
        table = self._table
        if len(table):
            slot = _first_slot(shifted_right(self._hashes[index] * _SPREAD, 32), len(table))
            while table[slot]:
                slot = (slot + 1) & (len(table) - 1)
            table[slot] = index + 1

    @rarely
    @unchecked
    def _rebuild(self) -> None:
        """Make room for as many entries again, and drop the deleted ones."""
        hashes = self._hashes
        keys = self._keys
        values = self._values
        room = max(2 * self._length, 4)
        self._hashes, self._table = Wholes(room), Wholes(_table_size(room))
        self._keys = Cells(room)
        self._values = Cells(room)
        kept = 0
        for index in range(self._entries):
            if hashes[index] != _DELETED:
                self._hashes[kept] = hashes[index]
                self._keys[kept] = keys[index]
                self._values[kept] = values[index]
                self._enter(kept)
                kept += 1
        self._entries = kept

    def pop(self, key: Any, default: Any = MISSING) -> Any:
        index = self._find(key, hash_of_key(key))
        if index >= 0:
            self._hashes[index] = _DELETED
            self._length, self._changes = self._length - 1, self._changes + 1
            return self._values[index]
        if default is MISSING:
            raise KeyError
        return default

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def popitem(self) -> tuple[Any, Any]:
        for key in reversed(self):
            return key, self.pop(key)
        raise KeyError

    def clear(self) -> None:
        self._length = self._entries = 0
        self._changes += 1
        self._rebuild()

    _make_empty = clear

    def copy(self) -> Any:
        made = new(Dict)._begin()
        made.update(self)
        return made

    @unchecked
    def _walk(self, order: Iterable[int]) -> Iterator[int]:
        changes = self._changes
        for index in order:
            if self._hashes[index] != _DELETED:
                yield index
                if self._changes != changes:
                    raise GaveUp("a dict gains or loses a key while a loop goes through it")

    def __iter__(self) -> Iterator[Any]:
        for index in self._walk(range(self._entries)):
            yield self._keys[index]

    def __reversed__(self) -> Iterator[Any]:
        for index in self._walk(range(self._entries - 1, -1, -1)):
            yield self._keys[index]

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        for index in self._walk(range(self._entries)):
            yield self._keys[index], self._values[index]


_SPREAD = 0x9E3779B97F4A7C15 - 2**64
"""Multiplying by it spreads neighbouring hashes over the table."""


def _table_size(room: int) -> int:
    return 0 if room <= _MAX_SCANNED else 2 << room.bit_length()


def _first_slot(spread: int, size: int) -> int:
    return spread & (size - 1)


@stands_for("dict display")
@Primitive
def _display(code: Code, keys: Any, values: Any) -> Value:
    pairs = list(zip(memory.items_in(code, keys), memory.items_in(code, values), strict=True))
    if values.shape.is_local and isinstance(keys, Known) and len(set(keys.value)) == len(pairs):
        return Bundle(DispatchTable, [keys, values])
    form: Any = fixed_form(keys.value) if isinstance(keys, Known) else None
    if form is None or form in code.types.assumptions.abandoned:
        made = calls.call(code, Known(_empty), [])
        for key, value in pairs:
            operators.set_item(code, made, key, value)
        return made
    fixed = memory.new_record(code, code.types.record(form))
    for (_, name), (_, value) in zip(form._names, pairs, strict=True):
        memory.store_field(code, fixed, name, value)
    return fixed


@inline
def _empty() -> Any:
    return new(Dict)._begin()


@stands_for(dict)
@inline
def _dict(source: Any = None, /, **named: Any) -> Any:
    if source is None:
        pairs = pairs_in(named)
        return _display(
            tuple(key for key, _ in unrolled(pairs)), tuple(value for _, value in unrolled(pairs))
        )
    made = source.copy() if type(source) is dict else _empty()
    made.update(() if type(source) is dict else source, **named)
    return made


@stands_for(dict.fromkeys)
@inline
def _fromkeys(keys: Iterable[Any], value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420
