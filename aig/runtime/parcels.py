"""Sending objects between our own processes, along with the user's code that they need."""

import hashlib
import io
import os
import pickle
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import attrs

from aig.runtime.sources import Source, import_source, source_of

LUGGAGE = "AIG_LUGGAGE"
"""On another machine, this variable names the folder into which sources were unpacked."""


@attrs.frozen
class Parcel:
    """A pickled object, with the user's modules that must be imported before it is opened."""

    content: bytes
    modules: dict[str, Source]
    sources: frozenset[Source]
    """All the user's code that it refers to, submissions included."""

    @classmethod
    def of(cls, thing: object) -> "Parcel":
        import cloudpickle  # which an agent's process does without

        modules: dict[str, Source] = {}
        sources: set[Source] = set()

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, part: object) -> Any:
                if isinstance(part, Source):
                    sources.add(part)
                    return _arrived, (str(part.root), part.entry, part.owns_root)
                if isinstance(part, type | FunctionType | ModuleType):
                    name = part.__name__ if isinstance(part, ModuleType) else part.__module__
                    if name and (source := source_of(name)):
                        modules[name] = source
                return super().reducer_override(part)

        buffer = io.BytesIO()
        Packer(buffer).dump(thing)
        return cls(buffer.getvalue(), modules, frozenset([*sources, *modules.values()]))

    def open(self) -> Any:
        for name, source in self.modules.items():
            import_source(name, _arrived(source.root, source.entry, source.owns_root))
        return pickle.loads(self.content)


def luggage_label(source: Source) -> str:
    """The name of a source's folder on another machine."""
    return hashlib.sha256(repr((str(source.root), source.entry)).encode()).hexdigest()[:16]


def _arrived(root: Path | str, entry: str, owns_root: bool) -> Source:
    source = Source(Path(root), entry, owns_root)
    luggage = os.environ.get(LUGGAGE)
    if luggage is None or source.root.is_relative_to(luggage):
        return source
    return attrs.evolve(source, root=Path(luggage, luggage_label(source)))
