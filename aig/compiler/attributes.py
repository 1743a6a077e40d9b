"""Reading and writing attributes, and finding methods, in the order that Python looks for them."""

import collections
import enum
import functools
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from aig.compiler import calls, dataclass_methods, memory, numbers, objects
from aig.compiler.code import Code
from aig.compiler.errors import Refusal, Restart
from aig.compiler.registry import (
    IMPLEMENTATIONS,
    ByValue,
    Cells,
    Implementation,
    Primitive,
    Stored,
    real_class,
)
from aig.compiler.shapes import Constant, Record, Scalar
from aig.compiler.values import UNSET, Bundle, Held, Known, Message, Single, Value, is_constant

_TUPLE_FIELD = type(collections.namedtuple("Pair", "first").first)  # type: ignore[attr-defined]
_MAX_CHOICES = 8


class Found(NamedTuple):
    owner: type
    member: Any


def class_of(code: Code, value: Single) -> type:
    """Its class or, for a built-in collection, its implementation."""
    return (isinstance(value, Known) and code.types.form(value.value)) or value.shape.cls


def find(code: Code, cls: type, name: str, bases: Sequence[type] = ()) -> Found | None:
    """A member of a class. Raises `Refusal` if a built-in class has it, and the library has not."""
    for base in bases or cls.__mro__:
        is_ours = issubclass(base, Implementation)
        implementation = base if is_ours else IMPLEMENTATIONS.get(base)
        if implementation is None:
            if name in vars(base):
                return Found(base, dataclass_methods.equivalent(base, name) or vars(base)[name])
            continue
        for each in implementation.__mro__[:-1]:
            if name in vars(each):
                return Found(base, vars(each)[name])
        real = str if base is Message else real_class(base)
        if any(name in vars(each) for each in real.__mro__[:-1]):
            if base is Message:
                need_text(code)
            raise Refusal(f"{real.__name__}.{name} does not compile", calls.advice_on(real))
        if is_ours:
            break
    return None


def need_text(code: Code) -> NoReturn:
    """A message is read after all."""
    if not code.types.assumptions.needs_text:
        code.types.assumptions.needs_text = True
        raise Restart
    raise Refusal(
        "text is read that was made from a float, a collection, a format or by `repr`",
        "Make it from strings and whole numbers, or use a tuple in its place.",
    )


def special(code: Code, value: Single, name: str) -> Value | None:
    """A method such as `__len__`, unless the class has none, or only that of `object`."""
    found = find(code, class_of(code, value), name)
    return None if found is None or found.owner is object else _bind(code, found, value)


def _bind(code: Code, found: Found, owner: Single) -> Value:
    member = found.member
    if found.owner in (int, float, str) and issubclass(owner.shape.cls, enum.Enum):
        return code.each(get(code, owner, "value"), lambda value: _bind(code, found, value))
    if isinstance(member, property):
        return calls.call(code, Known(member.fget), [owner])
    if isinstance(member, staticmethod):
        return Known(member.__func__)
    if isinstance(member, classmethod):
        return _method(member.__func__, Known(owner.shape.cls))
    if isinstance(member, _TUPLE_FIELD):
        position: int = member.__reduce__()[1][0]
        return memory.items_in(code, owner)[position]
    is_function = callable(member) and hasattr(type(member), "__get__")
    if isinstance(member, Primitive) or (is_function and not isinstance(member, functools.partial)):
        return _method(member, owner)
    if hasattr(type(member), "__get__") and not isinstance(member, functools.partial):
        raise Refusal(f"a {type(member).__name__} does not compile", "Use a plain property.")
    return code.constant(member)


def _method(function: Any, owner: Value) -> Bundle:
    return Bundle(types.MethodType, [Known(function), owner])


def get(code: Code, owner: Value, name: str, otherwise: Callable[[], Value] | None = None) -> Value:
    return code.each(owner, lambda one: _get(code, one, name, otherwise))


def _get(code: Code, owner: Single, name: str, otherwise: Callable[[], Value] | None) -> Value:
    cls = class_of(code, owner)
    if name == "__class__":
        return Known(str if cls is Message else real_class(cls))
    if cls is Exception and not name.startswith("__"):
        raise Refusal("a caught exception is looked into", "Use `str(error)` as its message.")
    if cls is super:
        return _inherited(code, owner, name)
    if isinstance(owner, Known) and isinstance(owner.value, type | types.ModuleType):
        return _of_namespace(code, owner.value, name, otherwise)
    is_private = (
        name.startswith("_") and not name.endswith("__") and issubclass(cls, Implementation)
    )
    if is_private and not code.frame.function.is_library:
        return _missing(code, owner, name, otherwise)
    if isinstance(cls.__getattribute__, types.FunctionType):
        raise Refusal(f"{cls.__name__} has a `__getattribute__`", "Use properties.")
    if name == "__dict__":
        return calls.helper(code, name, owner)
    found = (
        None if name in ("name", "value") and issubclass(cls, enum.Enum) else find(code, cls, name)
    )

    def from_class() -> Value:
        if found and isinstance(found.member, functools.cached_property):
            assert isinstance(owner, Held)
            value = calls.call(code, Known(found.member.func), [owner])
            memory.store_field(code, owner, name, value)
            return value
        if found and not isinstance(found.member, types.MemberDescriptorType):
            return _bind(code, found, owner)
        return _missing(code, owner, name, otherwise)

    if issubclass(cls, Stored):
        is_field = not found and code.frame.function.is_library and not name.endswith("__")
        return _private_field(code, owner, name) if is_field else from_class()
    if found and isinstance(found.member, property | _TUPLE_FIELD):
        return from_class()
    if isinstance(owner.shape, Record):
        assert isinstance(owner, Held)
        if not (type_ := code.read(owner.shape, name)):
            return from_class()
        value = memory.load_field(code, owner, name)
        if UNSET.shape not in type_:
            return value
        return code.each(value, lambda one: from_class() if is_constant(one, UNSET.value) else one)
    candidates = [owner.value] if isinstance(owner, Known) else getattr(owner.shape, "members", ())
    if any(_has_own(each, name, found) for each in candidates):
        if isinstance(owner, Known):
            return code.constant(getattr(owner.value, name))
        return _of_members(code, owner, name)
    return from_class()


def _has_own(constant: Any, name: str, found: Found | None) -> bool:
    if found and isinstance(found.member, functools.cached_property | types.MemberDescriptorType):
        return hasattr(constant, name)
    is_of_enum = isinstance(constant, enum.Enum) and name in ("name", "value")
    return is_of_enum or name in getattr(constant, "__dict__", ())


def _missing(code: Code, owner: Single, name: str, otherwise: Callable[[], Value] | None) -> Value:
    fallback = special(code, owner, "__getattr__")
    if fallback and otherwise:
        raise Refusal("`hasattr` or a default is used on an object that has `__getattr__`")
    if fallback:
        return calls.call(code, fallback, [Known(name)])
    return otherwise() if otherwise else code.fail(AttributeError)


def _private_field(code: Code, owner: Single, name: str) -> Value:
    cls = class_of(code, owner)
    if issubclass(cls, ByValue):
        field = memory.items_in(code, owner)[cls._fields.index(name)]
        return (
            memory.at_run_time(code, field)
            if isinstance(field, Known) and isinstance(field.value, Cells)
            else field
        )
    stored = memory.at_run_time(code, owner)
    assert isinstance(stored, Held)
    return memory.load_field(code, stored, name)


def _inherited(code: Code, proxy: Single, name: str) -> Value:
    start, owner = memory.items_in(code, proxy)
    assert isinstance(start, Known)

    def from_parent(one: Single) -> Value:
        is_class = isinstance(one, Known) and isinstance(one.value, type)
        cls = one.value if is_class else class_of(code, one)  # type: ignore[attr-defined]
        found = find(code, cls, name, cls.__mro__[cls.__mro__.index(start.value) + 1 :])
        if found is None:
            code.fail(AttributeError)
        return _of_class(code, found, cls) if is_class else _bind(code, found, one)

    return code.each(owner, from_parent)


def _of_namespace(
    code: Code, owner: Any, name: str, otherwise: Callable[[], Value] | None
) -> Value:
    if not hasattr(owner, name):
        return otherwise() if otherwise else code.fail(AttributeError)
    if (
        isinstance(owner, type)
        and not objects.is_foreign(owner)
        and not issubclass(owner, enum.Enum)
    ):
        found = find(code, owner, name)
        if found:
            return _of_class(code, found, owner)
    return code.constant(getattr(owner, name))


def _of_class(code: Code, found: Found, cls: type) -> Value:
    if isinstance(found.member, classmethod):
        return _method(found.member.__func__, Known(cls))
    is_static = isinstance(found.member, staticmethod)
    return code.constant(found.member.__func__ if is_static else found.member)


def _of_members(code: Code, owner: Any, name: str) -> Value:
    """An attribute of one of several constants, such as the value of a member of an enum."""
    shape: Scalar = owner.shape
    if (shape, name) not in code.unit.derived:
        code.unit.derived[shape, name] = tuple(getattr(each, name) for each in shape.members)
    values = code.unit.derived[shape, name]
    if all(Constant(each) == Constant(values[0]) for each in values):
        return code.constant(values[0])
    if all(type(each) is int and each == values[0] + at for at, each in enumerate(values)):
        return numbers.held(int, code.emit(f"add nsw i64 {owner.cell}, {values[0]}"))
    return pick(code, Known(values), owner.cell)


def pick(code: Code, items: Single, index: str) -> Value:
    """An item of a tuple of a fixed length, by an index that is known to be in range."""
    options = memory.items_in(code, items)
    if len(options) > _MAX_CHOICES or (
        isinstance(items, Known) and len(options) > 2 and not code.is_vectorised
    ):
        return memory.load_item(code, memory.as_array(code, items), index)
    paths = []
    for position, option in enumerate(options[:-1]):
        chosen, other = code.fork(code.emit(f"icmp eq i64 {index}, {position}"))
        paths.append(chosen._replace(value=option))
        code.resume(other)
    return code.join([*paths, code.pause(options[-1])])


def put(code: Code, owner: Value, name: str, value: Value, is_direct: bool = False) -> None:
    """`owner.name = value`. If it `is_direct`, a class's `__setattr__` is passed over."""
    code.each(owner, lambda one: _put(code, one, name, value, is_direct))


def _put(code: Code, owner: Single, name: str, value: Value, is_direct: bool) -> None:
    require_changeable(code, owner)
    cls = class_of(code, owner)
    if not isinstance(owner.shape, Record) or (
        issubclass(cls, Stored) and not code.frame.function.is_library
    ):
        code.fail(AttributeError)
    assert isinstance(owner, Held)
    if not issubclass(cls, Stored):
        is_generated = code.frame.function.home.__module__ == dataclass_methods.MODULE
        if not is_direct and (dataclass_methods.has_own_setattr(cls) or not is_generated):
            setter = special(code, owner, "__setattr__")
            if setter:
                calls.call(code, setter, [Known(name), value])
                return
        found = find(code, cls, name)
        member = found.member if found else None
        if isinstance(member, property):
            calls.call(code, Known(member.fset), [owner, value])
            return
        if not isinstance(member, types.MemberDescriptorType):
            if hasattr(type(member), "__set__"):
                raise Refusal(
                    f"a {type(member).__name__} does not compile", "Use a plain property."
                )
            if not cls.__dictoffset__:
                code.fail(AttributeError)
    memory.store_field(code, owner, name, value)


def require_changeable(code: Code, owner: Value) -> None:
    is_member = isinstance(owner, Held) and bool(getattr(owner.shape, "members", ()))
    if is_member or (
        isinstance(owner, Known) and owner.value is not None and not objects.is_data(owner.value)
    ):
        assert isinstance(owner, Single)
        raise Refusal(
            f"a {real_class(owner.shape.cls).__name__} that all matches share is changed",
            "Keep whatever changes in the state, and draw from the `rng` that `start` is given.",
        )
