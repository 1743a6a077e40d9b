"""Users' Python files: reading them as they were saved, and finding the files that they need."""

import ast
import contextlib
import functools
import hashlib
import importlib.machinery as machinery
import importlib.util
import linecache
import os
import site
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType

import attrs

from aig.core.errors import AigError
from aig.core.files import decode_text, read_bytes

MAX_CODE_BYTES = 16 * 2**20
MAX_FILES = 20_000

_LEFTOVERS = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
_OURS = Path(__file__).parent.parent


@attrs.frozen
class Source:
    """A user's Python file, and the folder from which it imports modules and reads data."""

    root: Path
    entry: str
    """The file, relative to `root`."""
    owns_root: bool = False
    """Whether the whole folder is this file's, rather than shared with neighbours."""

    @classmethod
    def of(cls, file: Path, owns_root: bool = False) -> "Source":
        return cls(file.parent.resolve(), file.name, owns_root)

    @property
    def path(self) -> Path:
        return self.root / self.entry

    def files(self, generously: bool = False) -> set[str]:
        """The files that it seems to need, relative to `root`, found without running it.

        In a shared folder these are the modules that it imports and the files that it names or,
        `generously`, whose extension it names.
        """
        if self.owns_root:
            found = set(walk(self.root))
        else:
            found, texts = self._modules_and_texts()
            for text in texts:
                found.update(self._named_by(text))
            if generously:
                suffixes = {"." + text.rpartition(".")[2] for text in texts} - {".py"}
                found.update(each for each in _children(self.root) if each.suffix in suffixes)
        return {each.relative_to(self.root).as_posix() for each in found if not each.is_dir()}

    def modules(self) -> set[str]:
        """The file, and the modules under `root` that it imports, directly or not."""
        found, _ = self._modules_and_texts()
        return {each.relative_to(self.root).as_posix() for each in found}

    def digest(self, name: str) -> str | None:
        """A fingerprint of one file under `root`, or None if there is none to read."""
        with contextlib.suppress(OSError):
            if (self.root / name).is_file():
                with (self.root / name).open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()[:32]
        return None

    def _modules_and_texts(self) -> tuple[set[Path], set[str]]:
        modules: set[Path] = set()
        texts: set[str] = set()
        waiting = [self.path, *self._module(self.entry.partition("/")[0])]
        while waiting:
            file = waiting.pop()
            if file in modules:
                continue
            modules.add(file)
            for node in _syntax(file):
                if isinstance(node, ast.Import):
                    waiting += [path for each in node.names for path in self._module(each.name)]
                elif isinstance(node, ast.ImportFrom) and node.module:
                    waiting += self._module(node.module)
                elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                    texts.add(node.value)
        return modules, texts

    def _module(self, name: str) -> list[Path]:
        top = self.root / name.partition(".")[0]
        if top.name in sys.stdlib_module_names or top.name == "aig":
            return []
        if (file := top.parent / f"{top.name}.py").is_file():
            return [file]
        return list(walk(top)) if top.is_dir() else []

    def _named_by(self, text: str) -> Iterator[Path]:
        path = Path(text)
        if not path.parts or path.anchor or ".." in path.parts or len(text) > 200:
            return
        path = self.root / path
        with contextlib.suppress(OSError, ValueError):
            if path.is_file():
                yield path
            elif path.is_dir() and not (path / "agent.py").exists():
                yield from walk(path)


def is_leftover(path: Path) -> bool:
    """Whether a tool or an archive left this behind, and no author put it there."""
    name = path.name.lower()
    return name.startswith(".") or name in _LEFTOVERS or os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if not is_leftover(each))
    except OSError:
        return []


def walk(folder: Path) -> Iterator[Path]:
    """The files under a folder, but for leftovers."""
    waiting, seen, count = [folder], set(), 0
    while waiting:
        path = waiting.pop()
        count += 1
        if count > MAX_FILES:
            raise AigError(f"{folder} holds too many files: the limit is {MAX_FILES:,}.")
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            seen.add(path.resolve())
            waiting += _children(path)


def _syntax(file: Path) -> Iterator[ast.AST]:
    if file.suffix.lower() == ".py":
        unreadable = SyntaxError, ValueError, RecursionError, MemoryError
        with contextlib.suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(read_code(file)))
    return iter(())


def read_code(path: Path) -> str:
    """Python source in the encoding that it declares, or else the one that an editor chose."""
    content = read_bytes(path, "Python", MAX_CODE_BYTES)
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        if b"\0" not in content:
            return importlib.util.decode_source(content)
    text = decode_text(content)
    if "\0" in text:
        raise AigError(f"{path} is not a Python file: it is not text.")
    return text


class _Loader(machinery.SourceFileLoader):
    """Reads any usual encoding, and caches no bytecode, which would miss a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        text = read_code(Path(self.path))
        linecache.cache[self.path] = (len(text), None, text.splitlines(keepends=True), self.path)
        return _compile(text, self.path)


@functools.lru_cache(maxsize=64)
def _compile(text: str, path: str) -> CodeType:
    return compile(text, path, "exec", dont_inherit=True)


def run_file(path: Path, name: str) -> ModuleType:
    """Import a file as the module of this name."""
    spec = importlib.util.spec_from_file_location(name, path, loader=_Loader(name, str(path)))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    return module


def search_path(folder: Path) -> list[str]:
    """`sys.path` with a user's folder in it.

    The standard library stays ahead, so that someone's `queue.py` cannot break a neighbour.
    """
    extensions = machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
    finder = machinery.FileFinder(str(folder), extensions, (_Loader, [".py"]))
    sys.path_importer_cache[str(folder)] = finder
    standard = [each for each in sys.path if _is_standard(each)]
    return list(dict.fromkeys([*standard, str(folder), *sys.path]))


@functools.cache
def _is_standard(entry: str) -> bool:
    library = Path(sysconfig.get_path("stdlib"))
    return Path(entry) in (library, library / "lib-dynload", library.parent / "DLLs")


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a module's file came with Python or a package, rather than from the user."""
    places = [_OURS, sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE]
    return any(place and Path(file).is_relative_to(place) for place in places)


def source_of(module_name: str) -> Source | None:
    """Where an imported module is, if it is the user's own and not the running script."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if not file or module_name.partition(".")[0] in ("__main__", "aig") or is_installed(file):
        return None
    path = Path(file).absolute()
    depth = module_name.count(".") + (path.stem == "__init__")
    root = path.parents[min(depth, len(path.parents) - 1)]
    return Source(root, path.relative_to(root).as_posix())


def import_source(name: str, source: Source) -> ModuleType:
    """Import a user's module for good, with its neighbours in reach, unless it is imported."""
    if name not in sys.modules:
        sys.path[:] = search_path(source.root)
        if "/" not in source.entry:
            return run_file(source.path, name)
    return importlib.import_module(name)
