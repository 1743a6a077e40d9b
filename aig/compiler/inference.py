"""The types of the whole program, which only ever grow wider as more of it is seen."""

import enum
import types
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from aig.compiler import objects
from aig.compiler.errors import Refusal
from aig.compiler.registry import ByValue, Cells, Stored, real_class
from aig.compiler.shapes import (
    CELL_OF_NUMBER,
    ITEM,
    TEXT,
    Array,
    Constant,
    Record,
    Scalar,
    Shape,
    Struct,
    Type,
    scalar,
)
from aig.compiler.values import UNSET

SHORT_TUPLE = 8
"""A longer one that Python has made is kept on the heap, and not in registers."""
_MAX_DEPTH, _MAX_CELLS = 10, 2_000


class Assumptions:
    """What a translation has found out, and the next must know from its start."""

    def __init__(self) -> None:
        self.abandoned: set[type] = set()
        """Forms that turned out too narrow, such as that of a dict whose keys never change."""
        self.needs_text = False
        """Whether a message is ever read, so that messages must really be put together."""
        self.resumes_iterators = False
        """Whether what `iter` gives is ever used again once begun, and so must keep its place."""


class Inference:
    def __init__(self, constants: Iterable[Sequence[Any]], assumptions: Assumptions) -> None:
        """Each of `constants` is a group of objects that are never copied to the heap."""
        self.assumptions = assumptions
        self.must_restart = False
        self.version = 0
        """It rises with every change to a record."""
        self.constants_seen: dict[int, Any] = {}
        """By id, the objects that the program has as constants."""
        self.decomposer, self._samples_decomposer = objects.Decomposer(), objects.Decomposer()
        self._groups: dict[int, Shape] = {}
        for group in constants:
            shape = Constant(group[0]) if len(group) == 1 else Scalar(type(group[0]), group)
            self._groups |= dict.fromkeys(map(id, group), shape)
            self.constants_seen |= {id(each): each for each in group}
        self._classes: dict[type, Record] = {}
        self._described: dict[tuple[int, bool], tuple[Any, Shape]] = {}
        self._pending: deque[tuple[Record, str, Type]] = deque()
        self._is_busy = False

    # Joining

    def join(self, first: Type, second: Type) -> Type:
        """The narrowest type that holds the values of both."""
        joined = self._join(first, second)
        self._catch_up()
        return joined

    def _join(self, first: Type, second: Type) -> Type:
        if first == second:
            return first
        shapes = list(first)
        for new in second:
            index = self.find(new, shapes)
            if index is None:
                self._abandon_fixed_keys(new, shapes)
                shapes.append(new)
            elif shapes[index] != new:
                shapes[index] = self._join_shapes(shapes[index], new)
        return tuple(shapes)

    def find(self, shape: Shape, among: Sequence[Shape]) -> int | None:
        """The index of the shape that this one would be joined with."""
        family = self.family(shape)
        for index, other in enumerate(among):
            if self.family(other) is family and (family is not None or other == shape):
                return index
        return None

    def family(self, shape: Shape) -> object:
        """What shapes that can be joined have in common. It is None for one that stays constant."""
        if shape.cls is types.MethodType:  # each function stays paired with its own class of object
            is_constant = isinstance(shape, Constant)
            return shape.value.__func__ if is_constant else shape.items[0][0].value  # type: ignore[attr-defined]
        if isinstance(shape, Constant):
            group = self._groups.get(id(shape.value))
            if group is not None:
                return None if isinstance(group, Constant) else group
            return self.form(shape.value)
        is_group = isinstance(shape, Scalar) and not issubclass(shape.cls, enum.Enum)
        return shape if is_group and shape.members else shape.cls  # type: ignore[attr-defined]

    def form(self, value: Any) -> type | None:
        form = objects.form_of(value)
        return form._general if form in self.assumptions.abandoned else form  # type: ignore[attr-defined]

    def items_of(self, value: Any) -> Sequence[Any]:
        """Those of an object that is passed around as a tuple is."""
        return self.decomposer.items(self.form(value) or tuple, value)

    def _abandon_fixed_keys(self, new: Shape, shapes: Sequence[Shape]) -> None:
        """If one place holds dicts with different keys, all of those need the general form."""
        forms = [self.family(shape) for shape in (new, *shapes)]
        dicts = [form for form in forms if isinstance(form, type) and real_class(form) is dict]
        if len(dicts) > 1:
            for form in dicts:
                self.abandon(form)

    def abandon(self, form: type) -> None:
        if hasattr(form, "_general"):
            self.assumptions.abandoned.add(form)
            self.must_restart = True

    def _join_shapes(self, first: Shape, second: Shape) -> Shape:
        first, second = self._beside(first, second), self._beside(second, first)
        if isinstance(first, Record) and isinstance(second, Record):
            self._merge(first.root, second.root)
            return first
        if first == second:
            return first
        joined: Shape
        is_struct = isinstance(first, Struct) and isinstance(second, Struct)
        items, others = _items(first), _items(second)
        if is_struct and len(items) == len(others):
            joined = Struct(first.cls, tuple(map(self._join, items, others)))
        else:
            joined = Array(first.cls, self._general(self._join_all([*items, *others])))
        if joined.depth > _MAX_DEPTH or len(joined.cells) > _MAX_CELLS:
            raise Refusal(
                "a tuple holds ever deeper tuples", "Use a list, or a class that refers to itself."
            )
        return joined

    def _beside(self, shape: Shape, other: Shape) -> Shape:
        """The form in which a shape is joined with another. A long constant tuple would go on the
        heap, but stays in registers if the other is there and has the same length."""
        is_tuple = isinstance(shape, Constant) and shape.cls is tuple and isinstance(other, Struct)
        if is_tuple and len(shape.value) == len(other.items):  # type: ignore[attr-defined]
            return Struct(tuple, tuple((self._describe(each, True),) for each in shape.value))  # type: ignore[attr-defined]
        return self._at_run_time(shape)

    def _join_all(self, types_: Iterable[Type]) -> Type:
        joined: Type = ()
        for each in types_:
            joined = self._join(joined, each)
        return joined

    def _merge(self, kept: Record, other: Record) -> None:
        if kept is not other:
            other.merged_into = kept
            kept.has_constants |= other.has_constants
            self._pending.extend((kept, *field) for field in other.fields.items())
            self.version += 1

    # Fields

    def record(self, cls: type) -> Record:
        """A new record for a built-in collection, and otherwise the class's only one."""
        if cls is Cells or (issubclass(cls, Stored) and not hasattr(cls, "_general")):
            return Record(cls)
        if cls not in self._classes:
            self._classes[cls] = record = Record(cls)
            if issubclass(cls, Cells):
                record.fields[ITEM] = (scalar(cls.item),)
        return self._classes[cls]

    def widen(self, record: Record, field: str, type_: Type) -> None:
        """Let a field hold values of this type too."""
        if any(shape.is_local for shape in type_):
            raise Refusal(
                "a generator, or a function that uses local variables, is put in a list, a"
                " set or an object",
                "Use a tuple, or a function that is defined at the top of the file. Make a list of"
                " a generator.",
            )
        self._pending.append((record, field, type_))
        self._catch_up()

    def allow_object(self, record: Record, fields: Iterable[str]) -> None:
        """Note that an object of a user's class may have no more than these fields."""
        self._allow_object(record, fields)
        self._catch_up()

    def _allow_object(self, record: Record, fields: Iterable[str]) -> None:
        always = {*fields} if record.always is None else record.always.intersection(fields)
        if always != record.always:
            record.always = always
            self._pending.extend((record, name, ()) for name in record.fields)

    def _catch_up(self) -> None:
        """Widening one field can widen others, so they wait their turn in a queue."""
        if self._is_busy:
            return
        self._is_busy = True
        try:
            while self._pending:
                self._widen(*self._pending.popleft())
        finally:
            self._is_busy = False

    def _widen(self, record: Record, field: str, type_: Type) -> None:
        record = record.root
        before = start = record.fields.get(field, ())
        if record.always is not None and field not in record.always and before[:1] != UNSET.type:
            # UNSET gets the tag 0, so the fields of a new, zeroed object are unset.
            start = UNSET.type + tuple(shape for shape in before if shape != UNSET.shape)
        joined = self._join(start, self._general(type_))
        if joined != before:
            record.fields[field] = joined
            self.version += 1
            if record.merged_into:
                self._pending.append((record, field, joined))

    # From constants to values that vary

    def general(self, type_: Type) -> Type:
        """The type in which constant numbers, strings and enums have become any of their class."""
        general = self._general(type_)
        self._catch_up()
        return general

    def _general(self, type_: Type) -> Type:
        return tuple(map(self._general_shape, type_))

    def _general_shape(self, shape: Shape) -> Shape:
        if isinstance(shape, Struct) and not issubclass(shape.cls, ByValue):
            return Struct(shape.cls, tuple(map(self._general, shape.items)))
        if isinstance(shape, Struct):
            items = (self._general(self._all_at_run_time(item)) for item in shape.items)
            return Struct(shape.cls, tuple(items))
        if isinstance(shape, Constant) and objects.is_data(shape.value):
            return self._at_run_time(shape)
        return shape

    def at_run_time(self, shape: Shape) -> Shape:
        """The shape that a constant has when it must be in cells, if it can be."""
        found = self._at_run_time(shape)
        self._catch_up()
        return found

    def _all_at_run_time(self, type_: Type) -> Type:
        return tuple(map(self._at_run_time, type_))

    def _at_run_time(self, shape: Shape) -> Shape:
        return self._describe(shape.value, True) if isinstance(shape, Constant) else shape

    def describe(self, value: Any) -> Shape:
        """The shape of something that Python has made, and will hand to the program."""
        self._described = {key: found for key, found in self._described.items() if key[1]}
        shape = self._describe(value, False)
        self._catch_up()
        return shape

    def _describe(self, value: Any, is_constant: bool) -> Shape:
        if id(value) in self._groups:
            return self._groups[id(value)]
        form = self.form(value)
        if form is None:
            return Constant(value)
        if form in CELL_OF_NUMBER or issubclass(form, enum.Enum):
            objects.require_fit(value)
            return scalar(form)
        if form is str:
            return TEXT
        is_constant |= id(value) in self.constants_seen
        if (id(value), is_constant) in self._described:
            return self._described[id(value), is_constant][1]
        if is_constant:
            self.constants_seen[id(value)] = value
        if issubclass(form, tuple | ByValue | types.MethodType):
            shape = self._describe_tuple(
                form, self._decomposer(is_constant).items(form, value), is_constant
            )
            self._described[id(value), is_constant] = value, shape
            return shape
        return self._describe_object(form, value, is_constant)

    def _decomposer(self, is_constant: bool) -> objects.Decomposer:
        return self.decomposer if is_constant else self._samples_decomposer

    def constant_objects(self) -> list[tuple[Any, Record]]:
        """All constants that need a place on the heap, with their records."""
        found = (each for (_, is_constant), each in self._described.items() if is_constant)
        return [(value, shape) for value, shape in found if isinstance(shape, Record)]

    def _describe_tuple(self, form: type, items: Sequence[Any], is_constant: bool) -> Shape:
        if form is tuple and len(items) > SHORT_TUPLE:
            return Array(tuple, self._describe_all(items, is_constant))
        return Struct(form, tuple((self._describe(item, is_constant),) for item in items))

    def _describe_all(self, items: Sequence[Any], is_constant: bool) -> Type:
        classes = dict.fromkeys(map(type, items))
        if all(cls in CELL_OF_NUMBER for cls in classes):
            objects.require_fit(max(items, key=abs, default=0))
            return tuple(map(scalar, classes))
        return self._join_all((self._describe(item, is_constant),) for item in items)

    def _describe_object(self, form: type, value: Any, is_constant: bool) -> Shape:
        record = self.record(form)
        self._described[id(value), is_constant] = value, record
        if is_constant and not record.root.has_constants:
            record.root.has_constants = True
            self.version += 1
        if isinstance(value, Cells):
            if not value.item:
                items = [item for item in value if item is not UNSET.value]
                self._pending.append((record, ITEM, self._describe_all(items, is_constant)))
            return record
        fields = self._decomposer(is_constant).fields(form, value)
        if not issubclass(form, Stored):
            self._allow_object(record, fields)
        for name, field in fields.items():
            self._pending.append((record, name, (self._describe(field, is_constant),)))
        return record


def _items(shape: Shape) -> Sequence[Type]:
    if isinstance(shape, Struct):
        return shape.items
    assert isinstance(shape, Array)
    return [shape.item]
