"""The function that is being written: its instructions, its branches and its variables."""

import collections
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

from llvmlite import ir

from aig.compiled.errors import CannotCompile, Place, Unreachable
from aig.compiled.values import (
    UNBOUND,
    Closure,
    Either,
    Frozen,
    Generator,
    Method,
    Number,
    Reference,
    Unusable,
    kind_of,
    tag_of,
    widest,
)

BIT, INT, FLOAT = ir.IntType(1), ir.IntType(64), ir.DoubleType()
ADDRESS = INT.as_pointer()
TYPES: dict[Any, Any] = {bool: BIT, int: INT, float: FLOAT}
FULL = "a list has grown too long"
_ON_THE_STACK = 128
"""The most cells of a local list or object that LLVM may keep in registers."""

T = TypeVar("T")


class Knowledge:
    """What one pass of translation learns for the next, such as that a variable holds floats.

    A pass that learns something has written code on wrong assumptions, and is done again.
    """

    def __init__(self, room: int) -> None:
        self.room = room
        """How many items a list that changes its length may gain."""
        self.version = 0
        """Goes up whenever something is learnt."""
        self.sites: dict[Any, Any] = {}
        self.contexts: dict[Any, int] = {}
        self.tables: dict[Any, Any] = {}

    def learn(self) -> None:
        self.version += 1


class Failure(NamedTuple):
    """Why compiled code gave up on a match."""

    reason: str
    place: Place | None

    @property
    def is_for_room(self) -> bool:
        return self.reason is FULL

    @property
    def error(self) -> CannotCompile:
        """What to say if Python can play the match."""
        advice = "Python can go on from there, but compiled code cannot: keep it from happening."
        return CannotCompile(self.reason, advice, self.place)


class Path(NamedTuple):
    """A branch that has yet to be joined to the others."""

    block: Any
    variables: dict[Any, Any]
    value: Any


class Code:
    """Its first parameter is scratch memory. It returns -n for the nth of its `failures`."""

    def __init__(self, knowledge: Knowledge, parameters: Sequence[Any]) -> None:
        self.knowledge = knowledge
        self.module = ir.Module()
        self.function = ir.Function(self.module, ir.FunctionType(INT, [ADDRESS, *parameters]), "f")
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.variables: dict[Any, Any] = {}
        self.failures: list[Failure] = []
        self.scratch = 0
        self._context = 0
        self._visits: collections.Counter[Any] = collections.Counter()
        self._declarations = ir.IRBuilder(self.builder.block)
        self._declarations.position_before(self.builder.branch(body := self.new_block()))
        self.builder.position_at_end(body)

    @property
    def place(self) -> Place | None:
        """The line of the user's that is being translated."""
        return None

    # Finding the same spot again in the next pass

    @contextlib.contextmanager
    def within(self, label: object) -> Iterator[None]:
        outer, contexts = self._context, self.knowledge.contexts
        self._context = contexts.setdefault((outer, label), len(contexts) + 1)
        try:
            yield
        finally:
            self._context = outer

    def site(self, purpose: object, make: Callable[[], T]) -> T:
        """An object that belongs to this spot in the code, and is the same in every pass."""
        self._visits[self._context, purpose] += 1
        key = self._context, purpose, self._visits[self._context, purpose]
        if key not in self.knowledge.sites:
            self.knowledge.sites[key] = make()
        found: T = self.knowledge.sites[key]
        return found

    # Instructions

    def new_block(self) -> Any:
        return self.function.append_basic_block()

    def allocate(self, cells: int) -> Any:
        if cells <= _ON_THE_STACK:
            return self._declarations.alloca(INT, max(cells, 1))
        self.scratch += cells
        return self.offset(self.function.args[0], self.scratch - cells)

    def offset(self, address: Any, cells: Any) -> Any:
        if isinstance(cells, int):
            return self.builder.gep(address, [INT(cells)]) if cells else address
        return self.builder.gep(address, [cells])

    def convert(self, number: Any, kind: type) -> Any:
        """The instruction for a number as a kind that is no narrower than its own."""
        if not isinstance(number, Number):
            if kind is int and not -(2**63) <= number < 2**63:
                self.fail("a whole number needs more than 64 bits")
            return TYPES[kind](kind(number))
        if number.kind is kind:
            return number.ir
        whole = self.builder.zext(number.ir, INT)
        return whole if kind is int else self.builder.sitofp(whole, FLOAT)

    def fail(self, reason: str) -> NoReturn:
        self.failures.append(Failure(reason, self.place))
        self.builder.ret(INT(-len(self.failures)))
        raise Unreachable

    def require(self, condition: Any, reason: str) -> None:
        """Give up on the match unless the condition, which is an instruction, holds."""
        fine, wrong = self.new_block(), self.new_block()
        self.builder.cbranch(condition, fine, wrong).set_weights([10_000, 1])
        self.builder.position_at_end(wrong)
        with contextlib.suppress(Unreachable):
            self.fail(reason)
        self.builder.position_at_end(fine)

    # Branches

    def leave(self, paths: list[Path], value: Any = None) -> NoReturn:
        """End this path, which goes on where `paths` are joined."""
        paths.append(Path(self.builder.block, self.variables, value))
        raise Unreachable

    def follow(self, paths: list[Path], translate: Callable[[], Any]) -> None:
        with contextlib.suppress(Unreachable):
            self.leave(paths, translate())

    def branch(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if not isinstance(condition, Number):
            return then() if condition else otherwise()
        arms = [(self.new_block(), then), (self.new_block(), otherwise)]
        self.builder.cbranch(condition.ir, arms[0][0], arms[1][0])
        return self._join_arms(arms)

    def switch(self, key: Any, options: dict[int, Any], then: Callable[[Any], Any]) -> Any:
        """Branch on an instruction that gives one of the keys of `options`."""

        def translate(number: int) -> Any:
            with self.within(number):
                return then(options[number])

        arms = [(self.new_block(), lambda each=each: translate(each)) for each in options]
        switch = self.builder.switch(key, arms[-1][0])
        for number, (block, _) in zip(options, arms[:-1], strict=False):
            switch.add_case(INT(number), block)
        return self._join_arms(arms)

    def cases(self, value: Any, then: Callable[[Any], Any]) -> Any:
        """Do something with a value: once for each thing that it may be."""
        if isinstance(value, Either):
            return self.switch(value.tag, value.options, then)
        return then(value)

    def without(self, value: Any, unwanted: Any, reason: str) -> Any:
        """A value, after making sure that it is not the constant `unwanted`."""
        if value is unwanted:
            self.fail(reason)
        tag = tag_of(unwanted)
        if not isinstance(value, Either) or tag not in value.options:
            return value
        self.require(self.builder.icmp_signed("!=", value.tag, INT(tag)), reason)
        rest = {key: option for key, option in value.options.items() if key != tag}
        return Either(value.tag, rest) if len(rest) > 1 else rest.popitem()[1]

    def _join_arms(self, arms: Sequence[tuple[Any, Any]]) -> Any:
        before = self.variables
        paths: list[Path] = []
        for block, translate in arms:
            self.builder.position_at_end(block)
            self.variables = dict(before)
            self.follow(paths, translate)
        return self.join(paths)

    def join(self, paths: Sequence[Path]) -> Any:
        """Go on from where several paths meet. Gives the value that they bring."""
        if not paths:
            raise Unreachable
        if len(paths) == 1:
            block, self.variables, value = paths[0]
            self.builder.position_at_end(block)
            return value
        meeting, blocks = self.new_block(), [path.block for path in paths]
        for block in blocks:
            ir.IRBuilder(block).branch(meeting)
        self.builder.position_at_end(meeting)
        self.variables = {
            key: self._merge(blocks, [path.variables.get(key, UNBOUND) for path in paths], False)
            for key in {key: None for path in paths for key in path.variables}
        }
        return self._merge(blocks, [path.value for path in paths], False)

    def _merge(self, blocks: Sequence[Any], values: Sequence[Any], partly: bool) -> Any:
        """One value for those that come from each block. If `partly`, some are `_ABSENT`."""
        present = [value for value in values if value is not _ABSENT]
        if all(value is present[0] for value in present) and not (partly and _varies(present[0])):
            return present[0]
        for value in present:
            if isinstance(value, Unusable):
                return value
            if isinstance(value, Closure | Generator | Method):
                return Unusable(
                    "which function or generator this is depends on the match",
                    "Use each in the branch that makes it.",
                )
        options = [_options(value) for value in values]
        merged = {
            tag: self._merge_alike(blocks, [each.get(tag, _ABSENT) for each in options])
            for tag in {tag: None for each in options for tag in each}
        }
        if len(merged) == 1:
            return merged.popitem()[1]
        tags = self._phi(
            INT, blocks, values, lambda v: v.tag if isinstance(v, Either) else INT(tag_of(v))
        )
        return Either(tags, merged)

    def _merge_alike(self, blocks: Sequence[Any], values: Sequence[Any]) -> Any:
        present = [value for value in values if value is not _ABSENT]
        first, partly = present[0], len(present) < len(values)

        def merge_part(read: Callable[[Any], Any]) -> Any:
            return self._merge(blocks, [v if v is _ABSENT else read(v) for v in values], partly)

        if kind_of(first):
            kind = widest(*map(kind_of, present))
            phi = self._phi(TYPES[kind], blocks, values, lambda each: self.convert(each, kind))
            return Number(kind, phi)
        match first:
            case tuple():
                parts = [merge_part(lambda v, i=i: v[i]) for i in range(len(first))]  # type: ignore[misc]
                return tuple.__new__(type(first), parts)
            case Frozen():
                fields = {n: merge_part(lambda v, n=n: v.fields[n]) for n in first.fields}  # type: ignore[misc]
                return Frozen(first.cls, fields)
            case Reference():
                return Reference(
                    first.form, self._phi(ADDRESS, blocks, values, lambda v: v.address)
                )
        return first

    def _phi(self, kind: Any, blocks: Any, values: Any, read: Callable[[Any], Any]) -> Any:
        phi = self.builder.phi(kind)
        for block, value in zip(blocks, values, strict=True):
            with self.builder.goto_block(block):
                phi.add_incoming(kind(None) if value is _ABSENT else read(value), block)
        return phi


_ABSENT = object()


def _options(value: Any) -> dict[int, Any]:
    if value is _ABSENT:
        return {}
    return value.options if isinstance(value, Either) else {tag_of(value): value}


def _varies(value: Any) -> bool:
    return isinstance(value, Number | Reference | Either | Frozen | tuple)
