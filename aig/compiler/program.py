"""Python functions as machine code, and the memory in which they run."""

import contextlib
import ctypes
import functools
import gc
import logging
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from aig.compiler import heap, library, linking  # noqa: F401 (the library registers itself)
from aig.compiler.errors import CannotCompile, GaveUp, Obstacle, Refusal, Restart
from aig.compiler.functions import function_of
from aig.compiler.inference import Assumptions, Inference
from aig.compiler.machine import MachineCode
from aig.compiler.packing import Image, Reader, TypeMismatch
from aig.compiler.shapes import Constant, Record, cells_of, reachable_from
from aig.compiler.translation import translate
from aig.compiler.unit import RESULT, Specialisation, Unit
from aig.compiler.values import MESSAGE

Entry = Callable[[Any], Any]

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)
_RELEASE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
_MAX_BUILDS = 12
_SECONDS_OF_SILENCE = 1.0
_log = logging.getLogger("aig.progress")


class Program:
    """Some functions that each take one object, the root, from which all their data is reached.

    They are compiled for the classes that the first root holds, and again if a later one holds
    others. Each of `constants` is a group of objects that the code never changes: one object is
    built into the code, and of several the code keeps an index.
    """

    def __init__(
        self, name: str, entries: Sequence[Entry], constants: Iterable[Sequence[Any]] = ()
    ) -> None:
        self.name, self.entries = name, entries
        self._constants, self._assumptions = list(constants), Assumptions()
        self._samples: list[Any] = []
        self._build: _Build | None = None
        self._builds = 0
        self._lock = threading.Lock()

    def prepare(self, samples: Sequence[Any]) -> None:
        """Compile it now, for all of these roots at once."""
        with self._lock:
            self._samples += samples[1:]
            self._build = self._compile(samples[0], False)

    def start(self, root: Any, stops_at_first: bool = False) -> "Run":
        """Give the code its own copy of a root, or raise `CannotCompile` with all obstacles.

        A caller that has another way to compile sets `stops_at_first`, and hears of one sooner.
        """
        with self._lock:
            try:
                if self._build is None:
                    raise TypeMismatch
                image = self._build.pack(root)
            except TypeMismatch:
                self._build = self._compile(root, stops_at_first)
                image = self._build.pack(root)
            return Run(self._build, image, root)

    def fits(self, root: Any) -> bool:
        """Whether `start` can take this root without compiling."""
        with self._lock, contextlib.suppress(TypeMismatch):
            return bool(self._build and self._build.pack(root))
        return False

    def _compile(self, root: Any, stops_at_first: bool) -> "_Build":
        if self._builds == _MAX_BUILDS:
            problem = "each new match's state has values of other classes, or a new function"
            raise CannotCompile([Obstacle(problem, "Define functions at the top of the file.")])
        notice = threading.Timer(_SECONDS_OF_SILENCE, _announce, [self.name])
        with contextlib.suppress(RuntimeError):  # there may be a limit on threads
            notice.start()
        try:
            with _translating():
                build = _Build(
                    self.entries, *self._translate([*self._samples, root], stops_at_first)
                )
        finally:
            notice.cancel()
        self._samples.append(root)
        self._builds += 1
        return build

    def _translate(
        self, samples: Sequence[Any], stops_at_first: bool
    ) -> tuple[Unit, list[Specialisation], Record]:
        while True:
            unit = Unit(Inference(self._constants, self._assumptions), translate)
            unit.stops_at_first = stops_at_first
            try:
                entries, root = _settle(unit, self.entries, samples)
            except Restart:
                continue
            except CannotCompile:
                raise
            except Refusal as refusal:
                raise CannotCompile([Obstacle(refusal.problem, refusal.advice)]) from None
            except RecursionError:
                raise CannotCompile([Obstacle("objects or calls are nested too deeply")]) from None
            except Exception as error:  # Python can still play, so it must not stop the run
                problem = f"the compiler has failed with {error!r}"
                raise CannotCompile(
                    [Obstacle(problem, "Please report this fault in aig.")]
                ) from error
            if obstacles := unit.obstacles(entries):
                raise CannotCompile(obstacles)
            return unit, entries, root


@functools.cache
def _announce(name: str) -> None:
    """The cache makes it speak once for each game, though a run may compile several programs."""
    _log.warning("Compiling %s…", name)


def _settle(
    unit: Unit, functions: Sequence[Any], samples: Sequence[Any]
) -> tuple[list[Specialisation], Record]:
    """Translate the functions for the samples' types.

    Translating may find constants that a sample also holds, which changes the sample's type. So
    describing the samples and translating are repeated until no new constant turns up.
    """
    entries: list[Specialisation] = []
    met = -1
    while met != len(unit.types.constants_seen):
        root, *_ = [unit.types.describe(sample) for sample in samples]
        if unit.types.must_restart:
            raise Restart
        met = len(unit.types.constants_seen)
        for function in map(function_of, functions[len(entries) :]):
            parameter = function.source.node.args.args[0].arg
            entries.append(unit.specialise(function, {parameter: (root,)}, None))
        unit.settle(entries)
    if not unit.types.assumptions.needs_text:
        results = [shape for entry in entries for shape in entry.get(RESULT)]
        if Constant(MESSAGE) in reachable_from(results):
            unit.types.assumptions.needs_text = True
            raise Restart
    assert isinstance(root, Record)
    return entries, root


@contextlib.contextmanager
def _translating() -> Iterator[None]:
    """Raise the recursion limit, since each call in a game takes tens of calls to translate, and
    pause Python's collector, which the translation's many objects would keep busy."""
    limit, collects = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, 5_000))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collects:
            gc.enable()


class _Build:
    def __init__(
        self, functions: Sequence[Entry], unit: Unit, entries: list[Specialisation], root: Record
    ) -> None:
        self.unit, self.root = unit, root
        text, self.constants = linking.link(unit, entries, root)
        self.code = code = MachineCode(text)
        self.constants.copy_to(code.address("constants"))
        self.release = _RELEASE(code.address("release"))
        self.entries = {
            function: (_ENTRY(code.address(f"entry.{index}")), entry.get(RESULT))
            for index, (function, entry) in enumerate(zip(functions, entries, strict=True))
        }

    def pack(self, root: Any) -> Image:
        image = Image(self.unit.types, self.constants)
        image.add(root, self.root)
        return image


class Run:
    """A root in memory of its own. Several can be used at once, each by one thread."""

    def __init__(self, build: _Build, image: Image, original: Any) -> None:
        self._build = build
        self._original = original  # keeps alive the memory that its memoryviews point at
        result = max(len(cells_of(type_)) for _, type_ in build.entries.values())
        memo = heap.SIZE + result
        root = memo + build.unit.memo.offset()
        self._cells = cells = np.zeros(root + len(image.cells), np.int64)
        self._heap = address = cells.ctypes.data
        image.copy_to(address + 8 * root)
        cells[[heap.ROOT, heap.MEMO]] = address + 8 * root, address + 8 * memo
        cells[[heap.EPOCH, heap.ALLOWANCE]] = 3, heap.LEAST_ALLOWANCE
        weakref.finalize(self, _free, build, cells)

    def address_of(self, function: Entry) -> tuple[int, int, int]:
        """For other machine code to call: its address and two arguments. It gives 0 on success."""
        address = ctypes.cast(self._build.entries[function][0], ctypes.c_void_p).value
        return int(address or 0), self._heap, self._heap + 8 * heap.SIZE

    def call(self, function: Entry) -> Any:
        """A copy of the result. After `GaveUp`, the root may be in any state."""
        code, type_ = self._build.entries[function]
        out = self._heap + 8 * heap.SIZE
        if failure := code(self._heap, out):
            raise self._build.unit.explain(failure)
        try:
            return Reader(self._build.constants).read(out, type_)
        except RecursionError:
            raise GaveUp("objects are nested too deeply, or a list holds itself") from None


def _free(build: _Build, cells: Any) -> None:
    for chunks in (heap.USED, heap.SPARE):
        build.release(cells.ctypes.data, int(cells[chunks]), 0)
