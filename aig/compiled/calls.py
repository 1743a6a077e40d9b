"""Attributes and calls. Every call is translated in place, for the values that it is given."""

import dataclasses
import enum
import functools
import inspect
import random
import types
from abc import ABC, abstractmethod
from typing import Any

import attrs

from aig.compiled.errors import CannotCompile
from aig.compiled.forms import is_object, without_numpy
from aig.compiled.library import STAND_INS, methods
from aig.compiled.operators import Operators
from aig.compiled.primitives import PRIMITIVES
from aig.compiled.source import has_source
from aig.compiled.values import (
    TEXT,
    Closure,
    Either,
    Frozen,
    Method,
    Reference,
    Value,
    field_names,
    is_constant,
    is_frozen,
    not_compiled,
    type_of,
)

_ABSENT = object()
_PURE = {range, min, max, sum, round, divmod, pow, ord, chr, frozenset}
"""Functions that may be called on constants while translating, as may all of `math`."""
_ADVICE = {
    "print": "Take it out, or emit an event.",
    "set": "Use a list, or a grid of True and False.",
    "numpy": "Use lists, and the functions of `math`.",
    "time": "Count frames in the state.",
}


@attrs.frozen(eq=False)
class Super(Value):
    cls: type
    owner: Any


class Calls(Operators, ABC):
    _constructing: tuple[Any, ...] = ()

    @abstractmethod
    def inline(self, function: types.FunctionType, arguments: Any, keywords: Any) -> Any: ...

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Either):
            return self.cases(owner, lambda each: self.attribute(each, name))
        if isinstance(owner, Super):
            lineage = type_of(owner.owner).__mro__
            return self._member(owner.owner, lineage[lineage.index(owner.cls) + 1 :], name)
        if isinstance(owner, Frozen) and name in owner.fields:
            return owner.fields[name]
        is_record = isinstance(owner, Reference) and type_of(owner) is not dict
        if is_record and name in getattr(owner.form, "fields", ()):
            return self.read_field(owner, name)
        if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
            return getattr(owner, name)
        self._require_readable(owner)
        member = inspect.getattr_static(type_of(owner), name, None)
        if is_constant(owner) and _stand_in(member) is None:
            return without_numpy(self._constant_attribute(owner, name))
        return self._member(owner, type_of(owner).__mro__, name)

    def _constant_attribute(self, owner: Any, name: str) -> Any:
        try:
            return getattr(owner, name)
        except Exception as error:
            self.fail(f"{type(error).__name__}: {error}")

    def _member(self, owner: Any, lineage: Any, name: str) -> Any:
        member = next((vars(cls)[name] for cls in lineage if name in vars(cls)), _ABSENT)
        if member is _ABSENT:
            self.fail(f"a {type_of(owner).__name__} has no attribute {name}")
        if name == "_replace" and isinstance(owner, tuple):
            return Method(dataclasses.replace, owner)
        match member := _stand_in(member) or member:
            case property():
                return self.call(member.fget, owner)
            case staticmethod():
                return member.__func__
            case classmethod():
                return Method(member.__func__, type_of(owner))
        if hasattr(member, "__get__") and not callable(member):
            raise not_compiled(f"the attribute {name}", "Make it a field or a plain property.")
        return Method(member, owner) if hasattr(member, "__get__") else member

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if isinstance(owner, Either):
            self.cases(owner, lambda each: self.set_attribute(each, name, value))
            return
        member = inspect.getattr_static(type_of(owner), name, _ABSENT)
        if isinstance(member, property):
            self.call(member.fset, owner, value)
            return
        form = self.changeable(owner).form
        is_known = name in form.fields or form in self._constructing
        if not is_known and (member is _ABSENT or hasattr(member, "__get__")):
            raise CannotCompile(
                f"`{name}` gets its first value in mid-match",
                f"Give it one when the {form.cls.__name__} is made.",
            )
        self.write_field(owner, name, value)

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        match function:
            case Either():
                return self.cases(function, lambda each: self.call(each, *arguments, **keywords))
            case Closure():
                return function.call(arguments, keywords)
            case Method():
                return self.call(function.function, function.owner, *arguments, **keywords)
            case Value():
                return self.call(self.attribute(function, "__call__"), *arguments, **keywords)
            case functools.partial():
                keywords = function.keywords | keywords
                return self.call(function.func, *function.args, *arguments, **keywords)
        owner = getattr(function, "__self__", None)
        if any(isinstance(each, random.Random) for each in (owner, *arguments[:1])):
            raise CannotCompile(
                "this draws from a generator that is not the match's own",
                "Keep the `rng` that `start` is given in the state, and draw from that.",
            )
        if isinstance(function, types.MethodType):
            return self.call(function.__func__, owner, *arguments, **keywords)
        if _is_pure(function) and is_constant(arguments) and not keywords:
            return self.fold(function, *arguments)
        return self._call_plain(_stand_in(function) or function, arguments, keywords)

    def _call_plain(self, function: Any, arguments: Any, keywords: Any) -> Any:
        module = getattr(function, "__module__", None)
        if function in PRIMITIVES:
            return PRIMITIVES[function](self, *arguments, **keywords)
        if has_source(function) or (module == "random" and inspect.isfunction(function)):
            return self.inline(function, arguments, keywords)
        if isinstance(function, type):
            return self._construct(function, arguments, keywords)
        if has_source(getattr(function, "__wrapped__", None)):  # cached, or given to numba
            return self.inline(function.__wrapped__, arguments, keywords)
        if function is object.__init__:
            return None
        if isinstance(getattr(function, "__self__", None), str):
            return TEXT
        if method := self.special(function, "__call__"):
            return self.call(method, function, *arguments, **keywords)
        raise _unknown(function)

    def _construct(self, cls: Any, arguments: Any, keywords: Any) -> Any:
        if isinstance(cls, enum.EnumType):
            return self.call(methods.member, cls, *arguments)
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return self.fold(cls, *arguments, **keywords)
        if cls is dict and not arguments:
            return self.new_record(dict, keywords)
        if not is_object(cls) or cls is random.Random:
            raise _unknown(cls)
        if has_source(cls.__init__) or field_names(cls) is None:
            return self._initialise(self.new_record(cls, {}), "__init__", arguments, keywords)
        fields = self._fields(cls, arguments, keywords)
        made: Any = Frozen(cls, fields) if is_frozen(cls) else self.new_record(cls, fields)
        for name in ("__post_init__", "__attrs_post_init__"):
            if hasattr(cls, name):
                self._initialise(made, name, (), {})
        return made

    def _initialise(self, made: Any, method: str, arguments: Any, keywords: Any) -> Any:
        outer = self._constructing
        if isinstance(made, Reference):
            self._constructing += (made.form,)
            for name in list(made.form.fields) if method == "__init__" else ():
                default = inspect.getattr_static(made.form.cls, name, _ABSENT)
                if default is not _ABSENT and not hasattr(default, "__get__"):
                    self.write_field(made, name, default)
        try:
            self.call(self.attribute(made, method), *arguments, **keywords)
        finally:
            self._constructing = outer
        return made

    def _fields(self, cls: Any, arguments: Any, keywords: Any) -> dict[str, Any]:
        """What the `__init__` that dataclasses or attrs wrote would set."""
        given = self.fold(inspect.signature(cls).bind, *arguments, **keywords).arguments
        fields = {}
        for field in attrs.fields(cls) if attrs.has(cls) else dataclasses.fields(cls):
            default = field.default
            factory = getattr(default, "factory", getattr(field, "default_factory", None))
            if (name := getattr(field, "alias", field.name)) in given:
                fields[field.name] = given[name]
            elif callable(factory):
                fields[field.name] = self.call(factory)
            elif default is not attrs.NOTHING and default is not dataclasses.MISSING:
                fields[field.name] = default
            if converter := getattr(field, "converter", None):
                fields[field.name] = self.call(converter, fields[field.name])
        return fields


def _stand_in(original: Any) -> Any:
    is_code = callable(original) or inspect.isdatadescriptor(original)
    return STAND_INS.get(original) if is_code else None


def _is_pure(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    return (
        function in _PURE
        or isinstance(function, enum.EnumType)
        or isinstance(owner, str | frozenset | range)
        or getattr(function, "__module__", None) == "math"
    )


def _unknown(function: Any) -> CannotCompile:
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", repr(function))
    module = (getattr(function, "__module__", None) or type(function).__module__).partition(".")[0]
    advice = _ADVICE.get(name.partition(".")[0]) or _ADVICE.get(module)
    return not_compiled(
        f"{name}()" if module == "builtins" else f"{module}.{name}()",
        advice or "Write it out with numbers, lists and loops, or work it out in `start`.",
    )
