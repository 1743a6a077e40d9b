"""Sending objects between our own processes, along with the user's code that they need."""

import io
import os
import pickle
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import attrs

from aig.core.fingerprints import fingerprint
from aig.usercode.loader import import_for_good, source_of
from aig.usercode.source import Source

UPLOADS = "AIG_UPLOADS"
"""On another machine, this variable names the folder into which sources were unpacked."""


@attrs.frozen
class Pickled:
    """A pickled object, with the user's modules that must be imported before it is loaded."""

    content: bytes
    modules: dict[str, Source]
    sources: frozenset[Source]
    """All the user's code that it refers to, submissions included."""

    @classmethod
    def of(cls, thing: object) -> "Pickled":
        import cloudpickle  # which an agent's process does without

        modules: dict[str, Source] = {}
        sources: set[Source] = set()

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, part: object) -> Any:
                if isinstance(part, Source):
                    sources.add(part)
                    return _local_source, (part.root.as_posix(), part.entry, part.owns_root)
                if isinstance(part, Path):  # The other machine may have another kind of path.
                    return Path, (part.as_posix(),)
                if isinstance(part, type | FunctionType | ModuleType):
                    name = part.__name__ if isinstance(part, ModuleType) else part.__module__
                    if name and (source := source_of(name)):
                        modules[name] = source
                return super().reducer_override(part)

        buffer = io.BytesIO()
        Pickler(buffer).dump(thing)
        return cls(buffer.getvalue(), modules, frozenset([*sources, *modules.values()]))

    def load(self) -> Any:
        for name, source in self.modules.items():
            import_for_good(_local_source(source.root, source.entry, source.owns_root), name)
        return pickle.loads(self.content)


def upload_name(source: Source) -> str:
    """The name of a source's folder on another machine."""
    return fingerprint([source.root.as_posix(), source.entry])


def _local_source(root: Path | str, entry: str, owns_root: bool) -> Source:
    """Where a source is on this machine."""
    source = Source(Path(root), entry, owns_root)
    uploads = os.environ.get(UPLOADS)
    if uploads is None or source.root.is_relative_to(uploads):
        return source
    return attrs.evolve(source, root=Path(uploads, upload_name(source)))
