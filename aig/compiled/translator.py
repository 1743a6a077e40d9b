"""Translating statements, functions and comprehensions."""

import ast
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any

from aig.compiled.code import INT, Path
from aig.compiled.errors import CannotCompile
from aig.compiled.expressions import OPERATORS, Expressions, Frame
from aig.compiled.library import methods, sequences
from aig.compiled.source import definition, is_generator, is_users
from aig.compiled.values import Closure, Generator, Unusable, inside, not_compiled, type_of

_MAX_DEPTH = 8
"""How often one function may be among the calls that lead to itself."""
_MAX_ROUNDS = 20_000_000
"""A `while` loop that goes round more often is left to Python, where Ctrl-C can stop it."""
_MAX_BLOCKS = 40_000


class Translator(Expressions):
    _active: tuple[Any, ...] = ()

    # Functions

    def inline(self, function: types.FunctionType, arguments: Any, keywords: Any) -> Any:
        given = self.bind(inspect.signature(function, follow_wrapped=False), arguments, keywords)
        return self.enter(definition(function), function, None, given)

    def enter(self, node: Any, function: Any, outer: Any, given: dict[str, Any]) -> Any:
        def run(take: Callable[[Any], None] | None = None) -> Any:
            frame = self._new_frame(function, outer)
            older = self._scopes()
            frame.take, frame.first_argument = take, next(iter(given.values()), None)
            self.variables |= {(frame.scope, name): value for name, value in given.items()}
            body = (
                [ast.Return(node.body, lineno=node.lineno)]
                if type(node) is ast.Lambda
                else node.body
            )
            active, self._active = self._active, (*self._active, node)
            try:
                with self.inside(frame):
                    self.follow(frame.returns, lambda: self.run(body))
            finally:
                self._active = active
            return self._join_without(frame.returns, older)

        if self._active.count(node) >= _MAX_DEPTH and is_users(function.__module__):
            raise not_compiled(
                "a function that calls itself", "Use a loop, with a list as a stack."
            )
        if len(self.function.blocks) > _MAX_BLOCKS:
            raise CannotCompile("the code is too large", "Call big functions from fewer places.")
        return Generator(run) if is_generator(node) else run()

    def _new_frame(self, function: Any, outer: Any) -> Frame:
        return Frame(self.site("scope", object), function, outer, self.frame)

    def _scopes(self) -> set[Any]:
        """The scopes that exist now. The current one may have no variables yet."""
        return {scope for scope, _ in self.variables} | {self.frame and self.frame.scope}

    def _join_without(self, paths: list[Path], older: set[Any]) -> Any:
        """Join paths, dropping the variables of the calls that they have left."""
        escapes = (isinstance(p, Closure | Generator) for path in paths for p in inside(path.value))
        if not any(escapes):
            for path in paths:
                for key in [key for key in path.variables if key[0] not in older]:
                    del path.variables[key]
        return self.join(paths)

    def on_Yield(self, node: ast.Yield) -> None:
        self.frame.take(node.value and self.evaluate(node.value))

    def on_YieldFrom(self, node: ast.YieldFrom) -> None:
        self.iterate(self.evaluate(node.value), self.frame.take)

    def on_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise not_compiled("a decorator on an inner function", "Define it outside.")
        self.variables[self.frame.scope, node.name] = self.on_Lambda(node)

    # Comprehensions

    def on_GeneratorExp(self, node: Any) -> Generator:
        outer, clauses = self.frame, node.generators
        first = self.evaluate(clauses[0].iter)
        element = (
            ast.Tuple([node.key, node.value], lineno=node.lineno)
            if hasattr(node, "key")
            else node.elt
        )

        def feed(take: Callable[[Any], None]) -> None:
            frame = self._new_frame(outer.function, outer)

            def nest(depth: int, items: Any) -> None:
                def round_(item: Any) -> None:
                    with self.inside(frame):
                        self.assign(clauses[depth].target, item)
                        passes(clauses[depth].ifs)

                def passes(tests: Sequence[ast.expr]) -> None:
                    if tests:
                        self.branch(self.test(tests[0]), lambda: passes(tests[1:]), lambda: None)
                    elif depth + 1 < len(clauses):
                        nest(depth + 1, self.evaluate(clauses[depth + 1].iter))
                    else:
                        take(self.evaluate(element))

                self.iterate(items, round_)

            frame.line = node.lineno
            nest(0, first)
            self.variables = {k: v for k, v in self.variables.items() if k[0] is not frame.scope}

        is_plain = len(clauses) == 1 and not clauses[0].ifs
        return Generator(feed, self.known_length(first) if is_plain else None)

    def on_ListComp(self, node: ast.ListComp) -> Any:
        return self.collect(self.on_GeneratorExp(node), list)

    def on_DictComp(self, node: ast.DictComp) -> Any:
        pairs = self.collect(self.on_GeneratorExp(node), tuple)
        if not isinstance(pairs, tuple):
            raise not_compiled("a dict whose keys vary", "Use a list, or keys that are fixed.")
        return self.new_record(dict, dict(pairs))

    # Statements

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.evaluate(statement)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name():
                frame = self.frame
                if target.id in frame.shared:
                    frame = frame.outer
                    while frame.outer and (frame.scope, target.id) not in self.variables:
                        frame = frame.outer
                self.variables[frame.scope, target.id] = value
            case ast.Attribute():
                self.set_attribute(self.evaluate(target.value), target.attr, value)
            case ast.Subscript(slice=ast.Slice() as cut):
                owner = self.evaluate(target.value)
                picked = self.call(sequences.sliced, owner, *self.bounds(cut))
                self.call(methods.assign_slice, owner, self.attribute(picked, "indices"), value)
            case ast.Subscript():
                self.set_item(self.evaluate(target.value), self.evaluate(target.slice), value)
            case ast.Tuple() | ast.List():
                self.cases(value, lambda each: self._assign_each(target.elts, each))

    def _assign_each(self, targets: Sequence[Any], value: Any) -> None:
        star = next((i for i, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
        items = list(self.unpack(value, len(targets) if star is None else None))
        if star is not None:
            rest = slice(star, len(items) - len(targets) + star + 1)
            if rest.stop < star:
                self.fail("lengths differ")
            items[rest] = [self.new_list(items[rest])]
        # The items wait in variables, where it is noticed if an earlier target replaces them.
        keys = [(self.frame.scope, target) for target in targets]
        self.variables |= dict(zip(keys, items, strict=True))
        for target, key in zip(targets, keys, strict=True):
            if isinstance(item := self.variables.pop(key), Unusable):
                raise CannotCompile("lists or objects change places", "Swap what they hold.")
            self.assign(target.value if isinstance(target, ast.Starred) else target, item)

    def on_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        target, name = node.target, OPERATORS[type(node.op)]
        where: Any
        read: Any
        write: Any
        if isinstance(target, ast.Name):
            where, read, write = (target,), self.evaluate, self.assign
        elif isinstance(target, ast.Attribute):
            where = self.evaluate(target.value), target.attr
            read, write = self.attribute, self.set_attribute
        else:
            where = self.evaluate_all([target.value, target.slice])
            read, write = self.get_item, self.set_item
        before, operand = read(*where), self.evaluate(node.value)

        def update(old: Any) -> None:
            if type_of(old) is list and name == "add":
                self.call(methods.extend, old, operand)
            elif method := self.special(old, f"__i{name}__"):
                if (new := self.call(method, old, operand)) is not old:
                    write(*where, new)
            else:
                write(*where, self.binary(name, old, operand))

        self.cases(before, update)

    def on_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
                raise not_compiled("this `del`", "Use `pop`.")
            owner, key = self.evaluate_all([target.value, target.slice])
            self.call(self.attribute(owner, "pop"), key)

    def on_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def on_Pass(self, node: ast.Pass) -> None:
        pass

    def on_Nonlocal(self, node: ast.Nonlocal) -> None:
        if self.frame.outer is None:
            self.changeable(node)
        self.frame.shared.update(node.names)

    def on_Global(self, node: ast.Global) -> None:
        self.changeable(node)

    def on_Return(self, node: ast.Return) -> None:
        self.leave(self.frame.returns, node.value and self.evaluate(node.value))

    def on_Raise(self, node: ast.Raise) -> None:
        match node.exc:
            case ast.Call(args=[ast.Constant(value=str() as reason)]):
                self.fail(reason)
        self.fail("an exception is raised")

    def on_Assert(self, node: ast.Assert) -> None:
        self.branch(self.test(node.test), lambda: None, lambda: self.fail("an assertion fails"))

    def on_Try(self, node: ast.Try) -> None:
        if is_users(self.frame.function.__module__):
            raise not_compiled("`try`", "Test with `if` beforehand.")
        self.run([*node.body, *node.orelse])  # a library's handlers only reword the error

    def on_If(self, node: ast.If) -> None:
        self.branch(
            self.test(node.test), lambda: self.run(node.body), lambda: self.run(node.orelse)
        )

    def on_Match(self, node: ast.Match) -> None:
        subject, done = self.evaluate(node.subject), []  # type: ignore[var-annotated]

        def try_all() -> None:
            for case in node.cases:
                fits = self._fits(case.pattern, subject)
                if case.guard:
                    fits = self.branch(fits, lambda: self.test(case.guard), lambda: False)  # type: ignore[arg-type]  # noqa: B023
                self.branch(fits, lambda: self.leave(done, self.run(case.body)), lambda: None)  # type: ignore[func-returns-value]  # noqa: B023

        self.follow(done, try_all)
        self.join(done)

    def _fits(self, pattern: ast.pattern, subject: Any) -> Any:
        match pattern:
            case ast.MatchValue():
                return self.equal(subject, self.evaluate(pattern.value))
            case ast.MatchSingleton():
                return self.identical(subject, pattern.value)
            case ast.MatchOr():
                return self.call(any, tuple(self._fits(p, subject) for p in pattern.patterns))
            case ast.MatchAs(pattern=None):
                self.assign(ast.Name(pattern.name or "_"), subject)
                return True
            case ast.MatchSequence() if isinstance(subject, tuple):
                pairs = zip(pattern.patterns, subject, strict=False)
                fits = tuple(self._fits(*pair) for pair in pairs)
                return len(subject) == len(pattern.patterns) and self.call(all, fits)
        raise not_compiled("this pattern", "Use `if` and `elif`.")

    # Loops

    def on_Break(self, node: ast.Break) -> None:
        self.leave(self.frame.loops[-1][0])

    def on_Continue(self, node: ast.Continue) -> None:
        self.leave(self.frame.loops[-1][1])

    def _round(self, node: ast.For | ast.While, breaks: list[Path]) -> None:
        continues: list[Path] = []
        self.frame.loops.append((breaks, continues))
        self.follow(continues, lambda: self.run(node.body))
        self.frame.loops.pop()
        self.join(continues)

    def on_For(self, node: ast.For) -> None:
        frame, breaks = self.frame, []  # type: ignore[var-annotated]
        items = self.evaluate(node.iter)
        older = self._scopes()

        def round_(item: Any) -> None:
            with self.inside(frame):
                self.assign(node.target, item)
                self._round(node, breaks)

        def run_all() -> None:
            self.iterate(items, round_)
            self.run(node.orelse)

        self.follow(breaks, run_all)
        self._join_without(breaks, older)

    def on_While(self, node: ast.While) -> None:
        builder, rounds = self.builder, self.allocate(1)
        builder.store(INT(0), rounds)
        breaks: list[Path] = []

        def round_() -> None:
            builder.store(count := builder.add(builder.load(rounds), INT(1)), rounds)
            self.require(builder.icmp_signed("<", count, INT(_MAX_ROUNDS)), "a loop does not end")
            self.branch(self.test(node.test), lambda: None, finish)
            self._round(node, breaks)

        def finish() -> None:
            self.run(node.orelse)
            self.leave(breaks)

        self.loop(round_)
        self.join(breaks)
