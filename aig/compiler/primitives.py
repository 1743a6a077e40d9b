"""What the library is built from: the few things that cannot be written in Python."""

from typing import Any

from aig.compiler import attributes, heap, iteration, memory, numbers
from aig.compiler.code import Code
from aig.compiler.errors import GaveUp, NeedsConstant, Refusal
from aig.compiler.functions import Generator
from aig.compiler.registry import Cells, Primitive, real_class
from aig.compiler.shapes import ITEM, NAMES, TEXT, Array, Record, Struct, Type
from aig.compiler.tools import Opaque
from aig.compiler.values import (
    MESSAGE,
    NONE,
    Bundle,
    Held,
    Known,
    Single,
    Value,
    is_constant,
)

_READ_PURELY = {bool, int, str, range, tuple, list, dict, set, frozenset}


class _Missing(Opaque):
    pass


MISSING: Any = _Missing()
"""The default of a parameter for which None is a value like any other."""


def constant(value: Value, what: str = "an argument") -> Any:
    if not isinstance(value, Known):
        raise NeedsConstant(f"{what} varies, and must be a constant")
    return value.value


def _index(code: Code, number: Any) -> str:
    return numbers.cell(code, number, "i64")


# Asking the compiler


@Primitive
def known(code: Code, value: Value) -> Value:
    """Whether a value is a constant."""
    return Known(isinstance(value, Known))


@Primitive
def is_generator(code: Code, value: Value) -> Value:
    return Known(isinstance(value, Known) and isinstance(value.value, Generator))


@Primitive
def only_reads(code: Code, items: Value) -> Value:
    """Whether going through it runs none of the user's code, as with `enumerate` of a list."""

    def is_pure(value: Value) -> bool:
        if isinstance(value, Known) and isinstance(generator := value.value, Generator):
            return generator.function.is_library and all(map(is_pure, generator.arguments.values()))
        if isinstance(value, Bundle) and value.cls is tuple:
            return all(map(is_pure, value.items))
        return all(real_class(shape.cls) in _READ_PURELY for shape in value.type)

    return Known(is_pure(items))


@Primitive
def fixed_length(code: Code, items: Value) -> Value:
    """How many items a loop will be unrolled for, or None. Code must be right either way."""
    while isinstance(items, Known) and isinstance(items.value, Generator) and items.value.is_exact:
        items = items.value.basis or NONE
    fixed = iteration.fixed_items(code, items)
    return (
        Known(len(fixed))
        if fixed is not None and iteration.is_unrolled(code, items, fixed)  # type: ignore[arg-type]
        else NONE
    )


@Primitive
def unrolled(code: Code, items: Value) -> Value:
    """The items of a tuple or a constant, for a loop that is to be unrolled."""
    fixed = iteration.fixed_items(code, items)
    return items if fixed is None else Bundle(iteration.Unrolled, fixed)


@Primitive
def basis(code: Code, items: Value) -> Value:
    """The collection that a generator goes through, or None. A collection is its own basis."""
    while isinstance(items, Known) and isinstance(items.value, Generator):
        items = items.value.basis or NONE
    # Testing which of several generators it is would copy them, and each can be consumed only once.
    return NONE if any(shape.is_local for shape in items.type) else items


@Primitive
def like(code: Code, generator: Any, items: Value) -> Value:
    """The same generator, marked as having one item for each of `items`."""
    if isinstance(generator, Known):
        generator.value.basis, generator.value.is_exact = items, True
    return generator  # type: ignore[no-any-return]


@Primitive
def refuse(code: Code, problem: Value, advice: Value | None = None) -> None:
    raise Refusal(constant(problem), constant(advice) if advice else "")


@Primitive
def abandon(code: Code, value: Any) -> None:
    """This object's form is too narrow. The program is translated again without it."""
    code.types.abandon(attributes.class_of(code, value))
    code.fail(GaveUp)


@Primitive
def needs_text(code: Code) -> Value:
    return Known(code.types.assumptions.needs_text)


@Primitive
def resumes_iterators(code: Code) -> Value:
    return Known(code.types.assumptions.resumes_iterators)


@Primitive
def method(code: Code, value: Value, name: Value) -> Value:
    """A special method of a value, or None."""
    return code.each(value, lambda one: attributes.special(code, one, constant(name)))


# Objects


@Primitive
def new(code: Code, cls: Value) -> Value:
    """An object whose fields must all be set next."""
    return memory.new_record(code, memory.record_here(code, constant(cls)))


@Primitive
def new_like(code: Code, original: Any) -> Value:
    """As `new`, but with another object's record, so that fields can be copied between them."""
    return memory.new_record(code, memory.at_run_time(code, original).shape)  # type: ignore[arg-type]


@Primitive
def enlarged(code: Code, cells: Any, used: Value, room: Value) -> Value:
    """More `Cells`, which start with those that are in use."""
    return memory.enlarged(code, cells, _index(code, used), _index(code, room))


@Primitive
def bundle(code: Code, cls: Value, *items: Value) -> Value:
    """An object of a `ByValue` class."""
    return Bundle(constant(cls), items)


@Primitive
def field_names(code: Code, value: Any) -> Value:
    """The names of all fields that an object of its class may have."""
    names = code.read(memory.at_run_time(code, value).shape, NAMES)
    return Bundle(iteration.Unrolled, [*map(Known, sorted(names))])


@Primitive
def get_field(code: Code, owner: Any, name: Value) -> Value:
    """A field, without looking for properties. It is `UNSET` if it has not been set."""
    return memory.load_field(code, memory.at_run_time(code, owner), constant(name))  # type: ignore[arg-type]


@Primitive
def set_field(code: Code, owner: Any, name: Value, value: Value) -> None:
    memory.store_field(code, owner, constant(name), value)


@Primitive
def has_identity(code: Code, value: Any) -> Value:
    """Whether it is an object on the heap that can change."""
    return Known(isinstance(code.types.at_run_time(value.shape), Record))


@Primitive
def address(code: Code, value: Any) -> Value:
    """Where an object is. The next collection moves it."""
    code.forbid_in_vectors()

    def work(one: Single) -> Value:
        held: Any = memory.at_run_time(code, one)
        return numbers.held(int, code.emit(f"ptrtoint ptr {held.cell} to i64"))

    return code.each(value, work)


@Primitive
def at_address(code: Code, where: Any, similar: Any) -> Value:
    """The object at an address. It must have the same record as the other."""
    return Held(
        code.types.at_run_time(similar.shape), code.emit(f"inttoptr i64 {where.cell} to ptr")
    )


@Primitive
def memo(code: Code) -> Value:
    """An object that lasts as long as the run, in whose fields results can be remembered."""
    return Held(code.unit.memo, code.emit(f"load ptr, ptr {code.emit(heap.cell(heap.MEMO))}"))


# Tuples and strings on the heap


def _on_heap(code: Code, items: Single) -> Held:
    if is_constant(items, MESSAGE):
        attributes.need_text(code)
    return items if isinstance(items, Held) else memory.as_array(code, items)


@Primitive
def new_array(code: Code, length: Any, *sources: Any) -> Value:
    """A string or a tuple, for items from these sources. All must be `put` before it is used."""
    if sources[0].shape.cls is str:
        return memory.new_array(code, TEXT, _index(code, length))
    item: Type = ()
    for source in sources:
        shape = code.types.at_run_time(source.shape)
        if isinstance(shape, Struct):
            types = list(shape.items)
        else:
            types = [shape.item if isinstance(shape, Array) else code.read(shape, ITEM)]
        for each in types:
            item = code.types.join(item, code.types.general(each))
    return memory.new_array(code, Array(tuple, item), _index(code, length))


@Primitive
def put(code: Code, array: Any, index: Any, item: Value) -> None:
    memory.store_item(code, array, _index(code, index), item)


@Primitive
def at(code: Code, items: Any, index: Any) -> Value:
    """An item of a tuple, or a string's character as a number. The index is not checked."""
    if (
        issubclass(items.shape.cls, tuple)
        and (fixed := iteration.fixed_items(code, items)) is not None
    ):
        if not fixed or (isinstance(index, Known) and index.value >= len(fixed)):
            code.fail(IndexError)
        return (
            fixed[index.value]
            if isinstance(index, Known)
            else attributes.pick(code, items, index.cell)
        )
    if (
        isinstance(items, Known)
        and isinstance(items.value, str)
        and isinstance(index, Known)
        and index.value < len(items.value)
    ):
        return Known(ord(items.value[index.value]))
    return memory.load_item(code, _on_heap(code, items), _index(code, index))


# Numbers


@Primitive
def cast(code: Code, number: Value, cls: Value) -> Value:
    return code.each(
        cls, lambda to: code.each(number, lambda one: numbers.cast(code, one, constant(to)))
    )


@Primitive
def instruction(code: Code, cls: Value, template: Value, *operands: Any) -> Value:
    """One of LLVM's instructions, whose result is of this class. Whole operands are `i64`s."""
    kinds = ["double" if numbers.is_float(each.shape.cls) else "i64" for each in operands]
    text = constant(template).format(*map(numbers.cell, [code] * len(kinds), operands, kinds))
    if constant(cls) is None:
        code.do(text)
        return NONE
    return numbers.held(constant(cls), code.emit(text))


@Primitive
def likely(code: Code, fact: Any) -> Value:
    return (
        fact
        if code.is_vectorised
        else numbers.held(bool, code.emit(f"call i1 @llvm.expect.i1(i1 {fact.cell}, i1 true)"))
    )


@Primitive
def from_c(code: Code, name: Value, *operands: Any) -> Value:
    """A function of floats from the C library, which is the one that Python calls."""
    code.forbid_in_vectors()
    parameters = ", ".join(["double"] * len(operands))
    attributes_ = "nounwind willreturn nobuiltin memory(none)"  # LLVM must not round another way
    code.unit.declarations[f"declare double @{constant(name)}({parameters}) {attributes_}"] = None
    listed = ", ".join(f"double {numbers.cell(code, each, 'double')}" for each in operands)
    return numbers.held(float, code.emit(f"call double @{constant(name)}({listed})"))


@Primitive
def call_address(code: Code, where: Any, *operands: Any) -> Value:
    """Call a C function of whole numbers and addresses. Of `Cells` it gets the first item's."""
    code.forbid_in_vectors()
    listed = [
        f"ptr {memory.item_at(code, each, (), '0')}"
        if issubclass(each.shape.cls, Cells)
        else f"i64 {_index(code, each)}"
        for each in operands
    ]
    function = code.emit(f"inttoptr i64 {_index(code, where)} to ptr")
    return numbers.held(int, code.emit(f"call i64 {function}({', '.join(listed)})"))
