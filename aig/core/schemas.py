"""Checking JSON data against the types that describe it, with cattrs.

A schema is made of `TypedDict`, `list`, `dict`, `bool`, `int`, `str`, `Any` and `X | None`. In
`Annotated[X, ...]`, a function checks or converts the value first. A text is what messages call an
item of a list, and holds `{number}`, or `{index}` to count from 0.
"""

import functools
import reprlib
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_args, get_origin, is_typeddict

from aig.core.errors import AigError

T = TypeVar("T")
Check = Callable[[Any], Any]

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotes",
    list: "a list",
    dict: "an object, in braces",
}


class Mismatch(Exception):
    """What a check finds wrong with a value, as the rest of a sentence that names the value."""


def conform(data: object, schema: type[T], name: str = "") -> T:
    """The data, if it fits. The `AigError` names the first place that does not, within `name`."""
    try:
        return _converter().structure(data, schema)  # type: ignore[no-any-return]
    except (ExceptionGroup, Mismatch) as error:
        raise AigError(_explain(error, name)) from None


def expect(fits: bool, expected: str, value: Any) -> Any:
    if not fits:
        found = reprlib.repr(value)
        raise Mismatch("is missing." if value is None else f"must be {expected}, not {found}.")
    return value


def between(low: float, high: float) -> Check:
    def check(value: Any) -> float:
        if type(value) in (int, float) and low <= value <= high:
            return float(value)
        how = ", without quotes and with a decimal point" if type(value) is str else ""
        return float(expect(False, f"a number from {low:,} to {high:,}{how}", value))

    return check


def positional(*keys: str) -> Check:
    """For an object that may be written as the list of its values: [x, y] for {"x": x, "y": y}."""
    form = f"[{', '.join(keys)}]"

    def check(value: Any) -> dict[str, Any]:
        if type(value) is dict:
            return {key: value.get(key) for key in keys}
        expect(type(value) is list and len(value) == len(keys), form, value)
        return dict(zip(keys, value, strict=True))

    return check


@functools.cache
def _converter() -> Any:
    """Unlike cattrs's own, it never turns one kind of value into another, as "7" into 7."""
    import cattrs  # slow to import
    from cattrs.cols import list_structure_factory

    def exactly(kind: type, then: Callable[[Any, Any], Any] = lambda value, _: value) -> Any:
        return lambda value, schema: then(expect(type(value) is kind, _KINDS[kind], value), schema)

    def made_of(kind: Any) -> Callable[[Any], bool]:
        return lambda schema: get_origin(schema) is kind

    def annotated(schema: Any) -> Any:
        kind, *notes = get_args(schema)
        checks, then = list(filter(callable, notes)), converter.get_structure_hook(kind)
        return lambda value, _: then(functools.reduce(lambda v, f: f(v), checks, value), kind)

    converter = cattrs.Converter()
    for kind in (bool, int, str):
        converter.register_structure_hook(kind, exactly(kind))
    register = converter.register_structure_hook_factory
    register(made_of(Annotated), annotated)
    register(is_typeddict, lambda schema: exactly(dict, converter.gen_structure_typeddict(schema)))
    register(made_of(dict), lambda _: exactly(dict))
    register(made_of(list), lambda schema: exactly(list, list_structure_factory(schema, converter)))
    return converter


def _explain(error: Any, name: str) -> str:
    """cattrs groups the errors in each list and object, and notes the item or key of each."""
    places, is_a_key = [name] if name else [], False
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
        note = error.__notes__[-1]
        own = [each for each in getattr(note.type, "__metadata__", ()) if isinstance(each, str)]
        if own and is_a_key:  # "wall 2" needs no "of 'walls'"
            places.pop()
        if is_a_key := hasattr(note, "name"):
            places.append(repr(note.name))
        else:
            words = own[0] if own else "item {number}"
            places.append(words.format(index=note.index, number=note.index + 1))
    cause = "is missing." if isinstance(error, KeyError) else error
    return f"{' of '.join(reversed(places)) or 'it'} {cause}"
