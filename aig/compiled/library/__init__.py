"""Python's built-in functions and methods, written in the Python that compiles.

None of this is ever run: the translator reads it in place of what it stands for. Its types vary
with each use, so it has no annotations.
"""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

STAND_INS: dict[Any, Any] = {}


def stands_for(*originals: Any) -> Callable[[T], T]:
    def register(stand_in: T) -> T:
        STAND_INS.update(dict.fromkeys(originals, stand_in))
        return stand_in

    return register


def primitive(name: str) -> Any:
    """Something that Python cannot say, for which `primitives` writes the instructions."""
    return type(name, (), {"__module__": __name__})


MISSING = object()

exact = primitive("exact")
"""(name, *numbers): one of LLVM's functions on floats."""
from_library = primitive("from_library")
"""(name, *numbers): a function of the C library."""
power_of_two_near = primitive("power_of_two_near")
indexable = primitive("indexable")
"""(items): the items as something with a length and indices."""
found = primitive("found")
"""(value): the value, which must not be `MISSING`."""
resize = primitive("resize")
"""(items, length)"""
push = primitive("push")
"""(items, item): fill the last place of a list, which `resize` has just added."""
move = primitive("move")
"""(items, source, target): move an item within a list."""
copy_of = primitive("copy_of")
"""(value): a copy of a value with all that it holds."""
remember = primitive("remember")
"""(owner, name, value): keep a copy of something that will not be changed."""
require_unshared = primitive("require_unshared")
"""(item): refuse a list or object, which is about to be put in several places."""
