"""All the functions of one program, and the work of settling their types.

A function is translated once for each combination of its arguments' types. It notes which types of
fields and results it relied on, and is translated again whenever one of those has widened.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from aig.compiler.errors import CannotCompile, GaveUp, Obstacle, Place, Refusal, Restart
from aig.compiler.functions import Function
from aig.compiler.heap import Copiers
from aig.compiler.inference import Inference
from aig.compiler.registry import STAND_INS
from aig.compiler.shapes import Record, Shape, Type

RESULT, RETURNS_LOCAL, NEEDS_CONSTANTS = " result", " returns local", " needs constants"
"""Facts about a specialisation. The last two are reasons to inline it where it is called."""
PLACE_SHIFT, _REASON_SHIFT = 24, 8
"""A failure is one number: from the top, its place, its reason and its class of exception."""
_MAX_PASSES = 200
MAX_STATEMENTS = 100_000
"""In all translations together, with each inlined copy. So many take up to half a minute."""


class Specialisation:
    """A function, for arguments of certain types."""

    def __init__(
        self,
        name: str,
        function: Function,
        parameters: dict[Any, Type],
        creator: "Specialisation | None",
    ) -> None:
        self.name, self.function, self.parameters = name, function, parameters
        self.creator = creator
        self.widest = parameters
        """Types that hold its own arguments, and those of all its recursive calls so far."""
        self.facts: dict[str, Any] = {RESULT: (), RETURNS_LOCAL: False, NEEDS_CONSTANTS: False}

        # What each translation of it learns for the next
        self.sites: dict[Hashable, int] = {}
        self.records: dict[Hashable, Record] = {}
        self.loop_types: dict[Hashable, dict[Any, Type | None]] = {}
        self.maybe_unbound: dict[Any, None] = {}
        """Variables that are read where only some paths have set them."""

        # What the latest translation gave
        self.text = ""
        self.reads: dict[tuple[int, str], tuple[Any, Any]] = {}
        self.callees: list[tuple[Specialisation, Place | None]] = []
        self.obstacles: list[Obstacle] = []
        self.is_stale, self.is_in_progress = True, False
        self.checked = -1

    def get(self, name: str) -> Any:
        return self.facts[name]

    def outermost(self, key: Hashable, parameters: dict[Any, Type]) -> "Specialisation | None":
        """The first call of a function on the way here, if there is one."""
        if self.creator and (first := self.creator.outermost(key, parameters)):
            return first
        is_same = (self.function.source, self.function.home) == key
        return self if is_same and self.parameters.keys() == parameters.keys() else None


class _Memo:
    """Its fields hold what cached functions have remembered."""


class Unit:
    def __init__(self, types: Inference, translate: Callable[["Unit", Specialisation], None]):
        self.types, self._translate = types, translate
        self.stops_at_first = False
        self.memo = Record(_Memo)
        types.allow_object(self.memo, ())
        self.constants: dict[Hashable, tuple[Any, Shape, str]] = {}
        self.addresses: dict[Hashable, int] = {}
        self.derived: dict[Hashable, Any] = {}
        """Constants that the compiler makes, kept so that every translation gets the same."""
        self.tags: dict[Hashable, int] = {}
        self.copiers = Copiers()
        self.declarations: dict[str, None] = {}
        self._specialisations: dict[Hashable, list[Specialisation]] = {}
        self._count = 0
        self.statements = 0
        """How many have been translated."""
        self._later: list[Callable[[], object]] = []
        self._placeholders: dict[Hashable, str] = {}
        self.errors: dict[type, int] = {GaveUp: 0}
        self._reasons: dict[str, int] = {"": 0}
        self._places: dict[Place | None, int] = {None: 0}

    # Functions

    def specialise(
        self, function: Function, parameters: dict[Any, Type], creator: Specialisation | None
    ) -> Specialisation:
        key = function.source, function.home
        # Our own functions recurse only into the parts of a value, so their types need no widening.
        is_ours = function.is_library or function.home in STAND_INS
        if not is_ours and creator and (first := creator.outermost(key, parameters)):
            # Otherwise `f(items[1:])` inside `f` would ask for new specialisations for ever, and a
            # walk over mixed data would ask for one for each order in which it meets the classes.
            first.widest = parameters = {
                name: self.types.join(earlier, parameters[name])
                for name, earlier in first.widest.items()
            }
        known = self._specialisations.setdefault(key, [])
        found = next((each for each in known if each.parameters == parameters), None)
        if found is None:
            self._count += 1
            name = f"{re.sub(r'[^a-zA-Z_]', '', function.source.name)}.{self._count}"
            known.append(found := Specialisation(name, function, parameters, creator))
        return found

    def learn(self, specialisation: Specialisation, name: str, fact: Any) -> None:
        if specialisation.facts[name] != fact:
            specialisation.facts[name] = fact
            self.types.version += 1

    def count_statement(self) -> None:
        """Refuse code that grows without bound. Unlike a time limit, a count is repeatable."""
        self.statements += 1
        if self.statements > MAX_STATEMENTS:
            advice = "Pass fewer inner functions and generators from one function to the next."
            raise CannotCompile([Obstacle("its compiled code would be too large", advice)])

    def refresh(self, specialisation: Specialisation) -> bool:
        """Translate a function if it is out of date, and say whether it was."""
        passes = 0
        while not specialisation.is_in_progress and self._is_stale(specialisation):
            if (passes := passes + 1) > _MAX_PASSES:
                raise Refusal("the types of a function never settle", "Please report this.")
            specialisation.is_stale, specialisation.is_in_progress = False, True
            specialisation.reads, specialisation.checked = {}, -1
            specialisation.callees, specialisation.obstacles = [], []
            try:
                self._translate(self, specialisation)
            finally:
                specialisation.is_in_progress = False
            if self.types.must_restart:
                raise Restart
            if (
                self.stops_at_first
                and specialisation.obstacles
                and not specialisation.get(NEEDS_CONSTANTS)
            ):
                raise CannotCompile(specialisation.obstacles)
        return passes > 0

    def _is_stale(self, specialisation: Specialisation) -> bool:
        if not specialisation.is_stale and specialisation.checked != self.types.version:
            reads = specialisation.reads.items()
            specialisation.is_stale = any(of.get(name) != seen for (_, name), (of, seen) in reads)
            specialisation.checked = self.types.version
        return specialisation.is_stale

    def settle(self, entries: Sequence[Specialisation]) -> None:
        """Bring all that the entries call up to date, callees before their callers."""
        while sum(self.refresh(each) for each, _ in [*self.reachable(entries)]):
            pass

    def reachable(
        self, entries: Sequence[Specialisation]
    ) -> Iterator[tuple[Specialisation, Place | None]]:
        """Each function after those that it calls, with the user's line that leads to it."""
        seen = set()

        def visit(each: Specialisation, place: Place | None) -> Iterator[Any]:
            if each not in seen:
                seen.add(each)
                for callee, line in each.callees:
                    yield from visit(callee, line or place)
                yield each, place

        for entry in entries:
            yield from visit(entry, None)

    def obstacles(self, entries: Sequence[Specialisation]) -> list[Obstacle]:
        found = {
            obstacle._replace(place=obstacle.place or place): None
            for each, place in self.reachable(entries)
            for obstacle in each.obstacles
        }
        return sorted(found, key=lambda obstacle: obstacle.place or Place("", 0))

    # Numbers that are known only once the types have settled

    def placeholder(self, key: Hashable, number: Callable[[], object]) -> str:
        """Text that `fill_in` will replace with the number."""
        if key not in self._placeholders:
            self._placeholders[key] = f"<<{len(self._later)}>>"
            self._later.append(number)
        return self._placeholders[key]

    def fill_in(self, text: str) -> str:
        return re.sub(r"<<(\d+)>>", lambda found: str(self._later[int(found[1])]()), text)

    def tag(self, record: Record, field: str) -> int:
        """The number of a field's TBAA tag, which tells LLVM that no other access touches it."""
        return self.tags.setdefault((id(record.root), field), 10 + 2 * len(self.tags))

    def address(self, constant: Any, shape: Shape) -> str:
        """Where a constant will be. A tuple is there once for each shape that it is wanted in."""
        copy = 0
        while (key := (id(constant), copy)) in self.constants and self.constants[key][1] != shape:
            copy += 1
        offset = self.placeholder(key, lambda: self.addresses[key])
        self.constants[key] = constant, shape, offset
        return f"getelementptr (i64, ptr @constants, i64 {offset})"

    # Failures

    def failure(self, error: type, reason: str, place: Place | None) -> int:
        index = self.errors.setdefault(error, len(self.errors))
        if index > 62:
            raise Refusal("more than 60 classes of exception are raised")
        reason_bits = self._reasons.setdefault(reason, len(self._reasons)) + 1 << _REASON_SHIFT
        return self.place_bits(place) | reason_bits | index

    def place_bits(self, place: Place | None) -> int:
        return self._places.setdefault(place, len(self._places)) << PLACE_SHIFT

    def explain(self, failure: int) -> GaveUp:
        error = [*self.errors][failure % (1 << _REASON_SHIFT)]
        reason = [*self._reasons][(failure % (1 << PLACE_SHIFT) >> _REASON_SHIFT) - 1]
        place = [*self._places][failure >> PLACE_SHIFT]
        what = reason if error is GaveUp else f"it raises {error.__name__}"
        gave_up = GaveUp(f"{place}: {what}" if place else what[:1].upper() + what[1:])
        gave_up.error = error
        return gave_up
