"""`SimpleNamespace`. It is kept as an object of a user's class is, so this has only its methods."""

from types import SimpleNamespace
from typing import Any

from aig.compiler import memory
from aig.compiler.code import Code
from aig.compiler.library.sequences import same
from aig.compiler.primitives import field_names, get_field
from aig.compiler.registry import Implementation, inline, primitive_for
from aig.compiler.values import Value


@primitive_for(SimpleNamespace)
def _make(code: Code, /, **fields: Value) -> Value:
    code.types.allow_object(record := code.types.record(SimpleNamespace), fields)
    made = memory.new_record(code, record)
    for name, value in fields.items():
        memory.store_field(code, made, name, value)
    return made


class Namespace(Implementation, of=SimpleNamespace):
    __hash__: Any = None

    @inline
    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def __eq__(self, other: Any) -> Any:
        if type(other) is not SimpleNamespace:
            return NotImplemented
        for name in field_names(self):
            if not same(get_field(self, name), get_field(other, name)):
                return False
        return True

    def __ne__(self, other: Any) -> Any:
        return not self == other if type(other) is SimpleNamespace else NotImplemented
