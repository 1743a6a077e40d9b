"""A dict of inner functions, such as `{"duck": lambda: self.stamina > 0}`.

Those functions cannot be kept on the heap, so the dict is passed around as a tuple is.
"""

from collections.abc import Iterator
from typing import Any

from aig.compiler.library.hashing import hash_of_key
from aig.compiler.library.mappings import ConstantKeys
from aig.compiler.primitives import MISSING, refuse, unrolled
from aig.compiler.registry import ByValue, inline


class DispatchTable(ConstantKeys, ByValue):
    _real = dict
    _fields = ("_keys", "_values")
    _keys: tuple[Any, ...]
    _values: tuple[Any, ...]

    def _pairs(self) -> Iterator[tuple[Any, Any]]:
        for index in unrolled(range(len(self._keys))):
            yield self._keys[index], self._values[index]

    @inline
    def _get(self, key: Any) -> Any:
        for index in unrolled(range(len(self._keys))):
            if self._keys[index] == key:
                return self._values[index]
        hash_of_key(key)
        return MISSING

    @inline
    def _changes(self, *arguments: Any) -> None:
        refuse(
            "a dict of functions that use local variables is changed",
            "Write all of it between the braces.",
        )

    __setitem__ = __delitem__ = pop = popitem = clear = _changes
