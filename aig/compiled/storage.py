"""Storing values, and loops, whose variables are stored from one round to the next.

Python's lists and objects are shared by reference, whereas here each lies inside its one owner.
The two agree as long as nothing is owned twice, and nothing is used after its place has been
given to another. Code that would do either is refused.
"""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir

from aig.compiled.code import ADDRESS, INT, Code, Knowledge, Path
from aig.compiled.errors import CannotCompile, Unreachable
from aig.compiled.forms import array_in, form_for, form_of, is_object, normal, parts_of
from aig.compiled.memory import Array, Block, Form, Parts, Pointer, Region, Scalar, Slot, forms_in
from aig.compiled.packing import pack
from aig.compiled.values import (
    UNBOUND,
    Closure,
    Either,
    Frozen,
    Generator,
    Method,
    Number,
    Reference,
    Unusable,
    inside,
    is_frozen,
    kind_of,
)

_COPY_IT = "Store a copy, such as list(...) or dataclasses.replace(...), or use tuples."
_REPLACED = Unusable(
    "this list or object has been replaced or moved since the variable was set",
    "Read it again from where it is now, or copy it beforehand.",
)
_UNSTORABLE = Unusable(
    "a function or a generator is kept for later", "Use it where it is made, or make a list of it."
)


class Storage(Code):
    def __init__(self, knowledge: Knowledge, parameters: Any) -> None:
        super().__init__(knowledge, parameters)
        self._tables: dict[Any, Any] = {}
        self._copies_freely = False

    def put(self, slot: Slot, address: Any, value: Any) -> None:
        """Replace what a slot holds."""
        old = set(slot.all_forms())
        if _reaches(value, {form for form in old if getattr(form, "cls", 0) is not tuple}):
            raise CannotCompile("a list or object is moved within what holds it", _COPY_IT)
        self.forget(old)
        self.cases(value, lambda each: self.store(slot, address, each))

    def put_copy(self, slot: Slot, address: Any, value: Any) -> None:
        """Store a copy of a value, in the knowledge that nothing will change either."""
        self._copies_freely = True
        self.store(slot, address, value)
        self._copies_freely = False

    def store(self, slot: Slot, address: Any, value: Any, source: Block | None = None) -> None:
        """Fill a slot that nothing refers to. `source` is the block that is being copied."""
        if isinstance(value, Either):
            if any(isinstance(each, tuple | Frozen | Reference) or is_frozen(type(each))
                   for each in value.options.values()):  # fmt: skip
                self.cases(value, lambda each: self.store(slot, address, each, source))
                return
            for option in value.options.values():
                self._store_one(slot, address, option, source)
            self.builder.store(value.tag, address)
            return
        form = self._store_one(slot, address, normal(value), source)
        if slot.is_tagged:
            self.builder.store(INT(form.tag), address)

    def _store_one(self, slot: Slot, address: Any, value: Any, source: Block | None) -> Any:
        if isinstance(value, Closure | Generator | Method | Unusable):
            raise CannotCompile(_UNSTORABLE.problem, _UNSTORABLE.advice)
        if isinstance(value, Reference) and self._points_to(slot, value.form, source):
            form = form_of(slot, value.form, lambda: Pointer(value.form))
        else:
            form = form_for(slot, value)
        address = self.offset(address, slot.start_of(form))
        if isinstance(form, Scalar | Pointer):
            form.store(self, address, value)
        elif isinstance(value, Reference):
            self._copy(value, Reference(form, address))
            if value.form.block is not source:
                self._note_move(value, Reference(form, address))
        elif isinstance(form, Array):
            self.fill(Reference(form, address), value, source)
        elif isinstance(form, Parts):
            for name, part in parts_of(value):
                field, at = form.field(name)
                self.store(field, self.offset(address, at), part, source)
        elif slot.block.region is Region.MATCH and _can_change(value) and not self._copies_freely:
            raise CannotCompile(
                "a list or object that all matches share enters the state", _COPY_IT
            )
        return form

    def _points_to(self, slot: Slot, form: Any, source: Block | None) -> bool:
        """Whether a slot holds the address of a list or object, rather than taking it in."""
        here, there = slot.block, form.block
        if here.region is Region.VARIABLE or there.region is Region.CONSTANT:
            return True
        if here.region is Region.MATCH or there is source or self._copies_freely:
            return False
        if here is there:
            raise CannotCompile("a list or object is held twice", _COPY_IT)
        return there.region is Region.MATCH or form not in there.slot.forms.values()

    def _copy(self, old: Reference, new: Reference) -> None:
        source = old.form.block
        if isinstance(old.form, Array):

            def copy_item(index: Any) -> None:
                item = old.form.item.load(self, old.form.item_address(self, old.address, index))
                address = new.form.item_address(self, new.address, index)
                self.store(new.form.item, address, item, source)

            count = old.form.count(self, old.address)
            new.form.resize(self, new.address, count)
            self.repeat(lambda: count, copy_item)
            return
        for name in list(old.form.fields):
            (slot, at), (target, to) = old.form.field(name), new.form.field(name)
            value = slot.load(self, self.offset(old.address, at))
            self.store(target, self.offset(new.address, to), value, source)

    def _note_move(self, old: Reference, new: Reference) -> None:
        """Variables that held a new list or object follow it to its owner."""
        block = old.form.block
        if self._copies_freely or not any(_changes(form) for form in forms_in(old.form)):
            return
        if block.region is Region.MATCH:
            raise CannotCompile("the state would hold one list or object in two places", _COPY_IT)
        followers = [
            key
            for key, value in self.variables.items()
            if isinstance(value, Reference) and value.form is old.form
        ]
        self.forget(forms_in(old.form))
        if old.form in block.slot.forms.values():
            self.variables |= dict.fromkeys(followers, new)

    def forget(self, forms: Iterable[Form]) -> None:
        """Rule out the variables that lead to lists or objects whose place is being reused."""
        if gone := {form for form in forms if hasattr(form, "cls")}:
            self.variables = {
                key: _REPLACED if _reaches(value, gone) else value
                for key, value in self.variables.items()
            }

    # New lists and objects

    def new(self, make: Callable[[Slot], Form]) -> Reference:
        """Room for a list or object. Each spot in the code reuses its own."""
        block = self.site("new", lambda: Block(self.knowledge, Region.LOCAL))
        form = make(block.slot)
        self.forget(forms_in(form))
        return Reference(form, self.allocate(form.size))

    def new_list(self, items: Any, cls: type = list) -> Reference:
        made = self.new(lambda slot: array_in(slot, cls, len(items)))
        self.fill(made, items)
        return made

    def fill(self, array: Reference, items: Any, source: Block | None = None) -> None:
        form = array.form
        form.resize(self, array.address, len(items))
        self.require_distinct(items)
        for index, item in enumerate(items):
            self.store(form.item, form.item_address(self, array.address, index), item, source)

    def require_distinct(self, values: Any) -> None:
        """Refuse to take one new list or object in twice, which would make two of it."""
        forms = [each.form for each in values if isinstance(each, Reference)]
        new = [form for form in forms if form in form.block.slot.forms.values() and _changes(form)]
        new = [form for form in new if form.block.region is Region.LOCAL]
        if len(set(new)) < len(new):
            raise CannotCompile("a list or object is held twice", _COPY_IT)

    def in_memory(self, constant: Any) -> Any:
        """A constant sequence in a form that can be indexed in mid-match."""
        items, knowledge = list(constant), self.knowledge
        key = tuple(map(id, items)) if isinstance(constant, tuple) else id(constant)
        if key not in knowledge.tables:
            block = Block(Knowledge(0), Region.CONSTANT)
            knowledge.tables[key] = block, pack(block, items) + bytes(8), constant
        block, cells, _ = knowledge.tables[key]
        if key not in self._tables:
            data = ir.ArrayType(ir.IntType(8), len(cells))(cells)
            table = ir.GlobalVariable(self.module, data.type, f"table{len(self._tables)}")
            table.initializer, table.global_constant = data, True
            table.linkage, table.align = "private", 8
            self._tables[key] = table.bitcast(ADDRESS)
        return Reference(block.slot.forms[list], self._tables[key])

    # Loops

    def loop(self, body: Callable[[], None]) -> None:
        """Go round until the body `leave`s."""
        carried: dict[Any, Any] = self.site("loop", dict)
        homes = {
            key: self.allocate(slot.size) for key, slot in carried.items() if isinstance(slot, Slot)
        }

        def save() -> None:
            for key, address in homes.items():
                self._carry(carried, key, address, self.variables.get(key, UNBOUND))

        save()
        self.builder.branch(top := self.new_block())
        self.builder.position_at_end(top)
        self.variables = self.variables | {
            key: slot.load(self, homes[key]) if isinstance(slot, Slot) else slot
            for key, slot in carried.items()
        }
        before = dict(self.variables)
        with contextlib.suppress(Unreachable):
            body()
            for key, value in list(self.variables.items()):
                if key not in carried and value is not before.get(key, UNBOUND):
                    carried[key] = Block(self.knowledge, Region.VARIABLE).slot
                    homes[key] = self.allocate(1)
                    self.knowledge.learn()
                    self._carry(carried, key, homes[key], before.get(key, UNBOUND))
            save()
            self.builder.branch(top)

    def _carry(self, carried: dict[Any, Any], key: Any, address: Any, value: Any) -> None:
        if not isinstance(carried[key], Slot):
            return
        for part in inside(value):
            if isinstance(part, Closure | Generator | Method | Unusable):
                carried[key] = part if isinstance(part, Unusable) else _UNSTORABLE
                self.knowledge.learn()
                return
        self.store(carried[key], address, value)

    def repeat(self, count: Callable[[], Any], body: Callable[[Any], None]) -> None:
        """Loop with an index. The count is read again before each round."""
        counter = self.allocate(1)
        self.builder.store(INT(0), counter)
        done: list[Path] = []

        def round_() -> None:
            index = self.builder.load(counter)
            goes_on = self.builder.icmp_signed("<", index, self.convert(count(), int))
            self.branch(Number(bool, goes_on), lambda: None, lambda: self.leave(done))
            self.builder.store(self.builder.add(index, INT(1)), counter)
            body(Number(int, index))

        self.loop(round_)
        self.join(done)


def rearranged_from(slot: Slot, value: Any) -> list[Form]:
    """For a new list of the objects in a slot's list, and perhaps of new ones: their forms.

    Such a list may replace the old one, which gives its objects up.
    """
    if not (isinstance(value, Reference) and isinstance(value.form, Array) and list in slot.forms):
        return []
    old, items = slot.forms[list].item.forms.values(), value.form.item.forms.values()
    pointers = [form for form in forms_in(value.form) if isinstance(form, Pointer)]
    targets: list[Any] = [pointer.target for pointer in pointers]
    is_flat = all(pointer in items for pointer in pointers)
    are_free = all(each in old or each.block.region is Region.LOCAL for each in targets)
    return targets if is_flat and are_free and any(each in old for each in targets) else []


def _changes(form: Form) -> bool:
    return hasattr(form, "cls") and form.cls is not tuple and not isinstance(form, Parts)


def _can_change(constant: Any) -> bool:
    if kind_of(constant) or callable(constant):
        return False
    return isinstance(constant, list | dict | set | np.ndarray) or is_object(type(constant))


def _reaches(value: Any, forms: set[Form]) -> bool:
    return any(_leads_to(part.form, forms) for part in inside(value) if isinstance(part, Reference))


def _leads_to(form: Any, forms: set[Form], seen: frozenset[Form] = frozenset()) -> bool:
    if form in forms:
        return True
    if form.block.region is not Region.LOCAL or form in seen:
        return False
    pointers = (each for each in forms_in(form) if isinstance(each, Pointer))
    return any(_leads_to(each.target, forms, seen | {form}) for each in pointers)
