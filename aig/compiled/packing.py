"""Writing Python objects into memory.

Evolution packs a new first state for every seed, which for a short game can take longer than its
matches do. So a layout is turned once into writers that know every place in advance. A value that
they have no place for sends us back to widen the layout.
"""

import collections
import contextlib
import functools
import random
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from aig.compiled.errors import CannotCompile
from aig.compiled.forms import DTYPES, SHORT, admit, items_of, normal, parts_of
from aig.compiled.memory import Array, Block, Form, Parts, Record, Region, Scalar, Slot
from aig.compiled.values import KINDS, UNBOUND, fields_of, kind_of, tag_of

MAX_CELLS = 1 << 20


class _MisfitError(Exception):
    """The layout has no place for a value."""


_MISFITS = _MisfitError, KeyError, AttributeError, OverflowError, struct.error
"""A writer also fails for lack of a form or a field, or because a number is too large."""


class _Cells:
    """Memory that is being written."""

    def __init__(self, block: Block) -> None:
        if block.slot.size > MAX_CELLS:
            raise CannotCompile(
                f"the state needs room for more than {MAX_CELLS:,} numbers", "Make it smaller."
            )
        self.bytes = bytearray(8 * block.slot.size)
        self.held: list[Any] = []
        """The lists and objects in it."""

    def put(self, at: int, code: str, numbers: Sequence[Any]) -> None:
        struct.pack_into(f"{len(numbers)}{code}", self.bytes, 8 * at, *numbers)


Writer = Callable[[_Cells, int, Any], None]
"""It writes a value from a cell on."""


def pack(block: Block, value: Any) -> bytearray:
    """The cells that hold a Python object. The block gains whatever forms that takes."""
    with contextlib.suppress(*_MISFITS):
        return _write(block, value)
    admit(block, value)
    return _write(block, value)


def _write(block: Block, value: Any) -> bytearray:
    cells = _Cells(block)
    _block_writer(block, block.knowledge.version)(cells, 0, value)
    if block.region is Region.MATCH and len({*map(id, cells.held)}) < len(cells.held):
        raise _MisfitError
    return cells.bytes


@functools.lru_cache(maxsize=64)
def _block_writer(block: Block, version: int) -> Writer:
    return _slot_writer(block.slot)


def _slot_writer(slot: Slot) -> Writer:
    ways = {
        key: (form.tag, slot.start_of(form), _form_writer(form)) for key, form in slot.forms.items()
    }
    constants = {id(form.value): key for key, form in slot.forms.items() if type(form) is Form}
    is_tagged = slot.is_tagged

    def write(cells: _Cells, at: int, value: Any) -> None:
        if value is UNBOUND:  # compiled code fills this slot before it reads it
            return
        key: Any = type(value)
        if key in KINDS:
            key = Scalar
        elif id(value) in constants:
            key = constants[id(value)]
        elif key not in ways or key is tuple:
            value = normal(value)
            key = _key(value)
        tag, start, write_form = ways[key]
        if is_tagged:
            cells.put(at, "q", [tag])
        write_form(cells, at + start, value)

    return write


def _key(value: Any) -> Any:
    """Where a slot keeps the form of a value, unless that is under the value's class."""
    if kind_of(value):
        return Scalar
    if type(value) is dict:
        return dict, *value
    return tuple if type(value) is tuple and len(value) > SHORT else tag_of(value)


def _form_writer(form: Form) -> Writer:
    if isinstance(form, Scalar):
        return _number_writer(form)
    if isinstance(form, Array):
        return _array_writer(form)
    if isinstance(form, Record):
        return _random_writer(form) if form.cls is random.Random else _record_writer(form)
    return lambda cells, at, value: None


def _kinds_in(form: Scalar) -> set[type]:
    return {*KINDS[: KINDS.index(form.kind) + 1]}


def _number_writer(form: Scalar) -> Writer:
    kinds, code = _kinds_in(form), form.code

    def write(cells: _Cells, at: int, number: Any) -> None:
        if kind_of(number) not in kinds:
            raise _MisfitError
        cells.put(at, code, [number])

    return write


def _array_writer(form: Array) -> Writer:
    length, capacity, header, size = form.length, form.capacity, form.header, form.item.size
    write_item, forms = _slot_writer(form.item), form.item.forms
    # Numbers are written all at once, and so are constants such as the members of an enum.
    kinds = _kinds_in(forms[Scalar]) if forms.keys() == {Scalar} else set()
    is_all_tags = form.item.is_tagged and all(type(each) is Form for each in forms.values())
    tags = {id(each.value): each.tag for each in forms.values()} if is_all_tags else {}

    def write(cells: _Cells, at: int, value: Any) -> None:
        if form.cls is not tuple:
            cells.held.append(value)
        items = value if form.cls is list else items_of(value)
        count = len(items)
        if count != length and not (header and count <= capacity):
            raise _MisfitError
        if form.cls is not list and form.block.region is Region.MATCH and _is_unusual(value):
            raise _MisfitError
        if header:
            cells.put(at, "q", [count])
        at += header
        if kinds and kinds.issuperset(map(type, items)):
            cells.put(at, forms[Scalar].code, items)
        elif tags and None not in (found := [*map(tags.get, map(id, items))]):
            cells.put(at, "q", found)
        else:
            for index, item in enumerate(items):
                write_item(cells, at + index * size, item)

    return write


def _is_unusual(value: Any) -> bool:
    """Whether a state may not hold this array or deque, though it may hold others."""
    if isinstance(value, np.ndarray):
        return value.dtype not in DTYPES
    return isinstance(value, collections.deque) and value.maxlen is not None


def _record_writer(form: Record) -> Writer:
    fields = {name: (form.field(name)[1], _slot_writer(slot)) for name, slot in form.fields.items()}
    is_fixed = isinstance(form, Parts)

    def write(cells: _Cells, at: int, value: Any) -> None:
        found = dict(parts_of(value)) if is_fixed else fields_of(value)
        if not is_fixed:
            cells.held.append(value)
        if found.keys() != fields.keys():
            found = found | {name: getattr(value, name) for name in fields.keys() - found.keys()}
        for name, part in found.items():
            start, write_part = fields[name]
            write_part(cells, at + start, part)

    return write


def _random_writer(form: Record) -> Writer:
    """Its hundreds of words are known to be whole numbers, so none is looked at."""
    words, index, spare = (form.field(name)[1] for name in ("words", "index", "gauss_next"))
    write_spare = _slot_writer(form.fields["gauss_next"])

    def write(cells: _Cells, at: int, rng: random.Random) -> None:
        cells.held.append(rng)
        _, numbers, gauss_next = rng.getstate()
        cells.put(at + words, "q", numbers[:-1])
        cells.put(at + index, "q", numbers[-1:])
        write_spare(cells, at + spare, gauss_next)

    return write
