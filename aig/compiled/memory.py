"""How values lie in memory, which is made of cells of 8 bytes.

A `Slot` is a place that holds a value: a field, the items of a list or a variable. It has a `Form`
for each sort of value that has been put there, and gains more as translation finds them. Lists and
objects lie inside whatever holds them, so a whole match is one block that can be copied.
"""

import enum
from collections.abc import Iterator
from typing import Any

from aig.compiled.code import ADDRESS, BIT, FLOAT, FULL, INT, Code, Knowledge
from aig.compiled.values import Either, Frozen, Number, Reference, kind_of, tag_of, widest


class Region(enum.Enum):
    MATCH = enum.auto()
    """What lasts from frame to frame."""
    LOCAL = enum.auto()
    """A list or object that a function has made."""
    CONSTANT = enum.auto()
    VARIABLE = enum.auto()
    """A variable that a loop changes. It points to lists and objects instead of holding them."""


class Block:
    """A stretch of memory that holds one value with all its parts."""

    def __init__(self, knowledge: Knowledge, region: Region) -> None:
        self.knowledge, self.region = knowledge, region
        self.slot = Slot(self)


class Form:
    """A sort of value. This base class is one that has a single value, and so takes no room."""

    def __init__(self, value: Any) -> None:
        self.value, self.tag = value, tag_of(value)

    @property
    def size(self) -> int:
        return 0

    @property
    def slots(self) -> list["Slot"]:
        return []

    def load(self, code: Code, address: Any) -> Any:
        return self.value


class Scalar(Form):
    def __init__(self, block: Block, kind: Any) -> None:
        self.block, self.kind, self.tag = block, kind, tag_of(0)

    @property
    def size(self) -> int:
        return 1

    def admit(self, kind: Any) -> None:
        if widest(self.kind, kind) is not self.kind:
            self.kind = kind
            self.block.knowledge.learn()

    def load(self, code: Code, address: Any) -> Number:
        if self.kind is float:
            return Number(float, code.builder.load(code.builder.bitcast(address, _FLOATS)))
        whole = code.builder.load(address)
        return Number(self.kind, whole if self.kind is int else code.builder.trunc(whole, BIT))

    def store(self, code: Code, address: Any, number: Any) -> None:
        self.admit(kind_of(number))
        if self.kind is float:
            code.builder.store(code.convert(number, float), code.builder.bitcast(address, _FLOATS))
        else:
            code.builder.store(code.convert(number, int), address)

    @property
    def code(self) -> str:
        """Its letter in the `struct` module."""
        return "d" if self.kind is float else "q"


_FLOATS = FLOAT.as_pointer()


class Pointer(Form):
    def __init__(self, target: Form) -> None:
        self.target, self.tag = target, target.tag

    @property
    def size(self) -> int:
        return 1

    def load(self, code: Code, address: Any) -> Reference:
        cell = code.builder.bitcast(address, ADDRESS.as_pointer())
        return Reference(self.target, code.builder.load(cell))

    def store(self, code: Code, address: Any, reference: Reference) -> None:
        code.builder.store(reference.address, code.builder.bitcast(address, ADDRESS.as_pointer()))


class Record(Form):
    """An object, or a dict with fixed keys."""

    def __init__(self, block: Block, cls: type) -> None:
        self.block, self.cls, self.tag = block, cls, tag_of(self)
        self.fields: dict[Any, Slot] = {}

    @property
    def size(self) -> int:
        return sum(slot.size for slot in self.fields.values())

    @property
    def slots(self) -> list["Slot"]:
        return list(self.fields.values())

    def field(self, name: Any) -> tuple["Slot", int]:
        """A field's slot and its first cell."""
        if name not in self.fields:
            self.fields[name] = Slot(self.block)
            self.block.knowledge.learn()
        wanted, at = self.fields[name], 0
        for slot in self.fields.values():
            if slot is wanted:
                break
            at += slot.size
        return wanted, at

    def load(self, code: Code, address: Any) -> Any:
        return Reference(self, address)


class Parts(Record):
    """A short tuple or a frozen object, which is read and written as a whole."""

    def __init__(self, block: Block, like: Any) -> None:
        super().__init__(block, like.cls if isinstance(like, Frozen) else type(like))
        self.tag = tag_of(like)

    def load(self, code: Code, address: Any) -> Any:
        parts, at = {}, 0
        for name, slot in self.fields.items():
            parts[name] = slot.load(code, code.offset(address, at))
            at += slot.size
        if issubclass(self.cls, tuple):
            return tuple.__new__(self.cls, parts.values())
        return Frozen(self.cls, parts)


class Array(Form):
    """A list or a long tuple. If its length varies, its first cell holds that."""

    def __init__(self, block: Block, cls: type, length: int | None) -> None:
        self.block, self.cls, self.tag = block, cls, tag_of(self)
        self.item, self.length, self._longest = Slot(block), length, length or 0
        self.spacing = 1
        """Above 1 in a column of a table."""

    @property
    def capacity(self) -> int:
        return self._longest + (self.block.knowledge.room if self.length is None else 0)

    @property
    def header(self) -> int:
        return int(self.length is None)

    @property
    def size(self) -> int:
        return self.header + self.capacity * self.item.size

    @property
    def slots(self) -> list["Slot"]:
        return [self.item]

    def admit(self, length: int | None) -> None:
        """Make room for so many items or, with None, for a number that varies."""
        if self.length not in (None, length) or (length or 0) > self.capacity:
            self.length, self._longest = None, max(self._longest, length or 0)
            self.block.knowledge.learn()

    def load(self, code: Code, address: Any) -> Any:
        return Reference(self, address)

    def count(self, code: Code, address: Any) -> Any:
        return Number(int, code.builder.load(address)) if self.length is None else self.length

    def resize(self, code: Code, address: Any, count: Any) -> None:
        self.admit(None if isinstance(count, Number) else count)
        if self.length is None:
            length = code.convert(count, int)
            code.require(code.builder.icmp_unsigned("<=", length, INT(self.capacity)), FULL)
            code.builder.store(length, address)

    def item_address(self, code: Code, address: Any, index: Any) -> Any:
        stride = self.item.size * self.spacing
        if isinstance(index, Number):
            cells = code.builder.mul(index.ir, INT(stride))
            return code.offset(code.offset(address, self.header), cells)
        return code.offset(address, self.header + index * stride)


class Slot:
    """If it has several forms, its first cell holds the tag of the one in use."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.forms: dict[Any, Any] = {}
        self._size, self._measured_in = 0, -1

    @property
    def is_tagged(self) -> bool:
        return len(self.forms) > 1

    @property
    def size(self) -> int:
        if self._measured_in != self.block.knowledge.version:
            self._size = self.is_tagged + sum(form.size for form in self.forms.values())
            self._measured_in = self.block.knowledge.version
        return self._size

    def start_of(self, wanted: Form) -> int:
        at = int(self.is_tagged)
        for form in self.forms.values():
            if form is wanted:
                break
            at += form.size
        return at

    def load(self, code: Code, address: Any) -> Any:
        if not self.forms:
            code.fail("something is read before it has a value")
        options = {
            form.tag: form.load(code, code.offset(address, self.start_of(form)))
            for form in self.forms.values()
        }
        return (
            Either(code.builder.load(address), options) if self.is_tagged else options.popitem()[1]
        )

    def all_forms(self) -> Iterator[Form]:
        """The forms of all that lies in it, at any depth."""
        for form in self.forms.values():
            yield from forms_in(form)


def forms_in(form: Form) -> Iterator[Form]:
    yield form
    for slot in form.slots:
        yield from slot.all_forms()
