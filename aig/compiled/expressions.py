"""Translating expressions."""

import ast
import builtins
import contextlib
import inspect
import types
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs

from aig.compiled.calls import Calls, Super
from aig.compiled.code import Path
from aig.compiled.errors import CannotCompile, Place, Unreachable
from aig.compiled.library import sequences
from aig.compiled.source import is_users
from aig.compiled.values import (
    TEXT,
    UNBOUND,
    Closure,
    Generator,
    Unusable,
    is_constant,
    not_compiled,
    type_of,
)

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.MatMult: "matmul",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


@attrs.define(eq=False)
class Frame:
    """A call or a comprehension that is being translated."""

    scope: object
    """Its variables are those under `(scope, name)`."""
    function: types.FunctionType
    """The outermost function that holds it, whose globals it sees."""
    outer: "Frame | None"
    """The frame whose variables it sees."""
    caller: "Frame | None"
    line: int = 0
    first_argument: Any = None
    shared: set[str] = attrs.Factory(set)
    """The names that it has declared `nonlocal`."""
    returns: list[Path] = attrs.Factory(list)
    loops: list[tuple[list[Path], list[Path]]] = attrs.Factory(list)
    """For each loop that it is in, the paths that `break` and those that `continue`."""
    take: Callable[[Any], None] | None = None
    """What a `yield` hands its value to."""


class Expressions(Calls, ABC):
    frame: Any = None

    @abstractmethod
    def assign(self, target: ast.expr, value: Any) -> None: ...

    @abstractmethod
    def enter(self, node: Any, function: Any, outer: Any, given: dict[str, Any]) -> Any: ...

    @property
    def place(self) -> Place | None:
        frame = self.frame
        while frame and not is_users(frame.function.__module__):
            frame = frame.caller
        return frame and Place(frame.function.__code__.co_filename, frame.line)

    @contextlib.contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        before, self.frame = self.frame, frame
        try:
            yield
        except CannotCompile as error:
            error.place = error.place or self.place
            raise
        except (Unreachable, RecursionError):
            raise
        except Exception as error:  # a gap in the translator must cost only speed
            problem = "the compiler cannot follow this"
            raise CannotCompile(problem, "Write it in a plainer way.", self.place) from error
        finally:
            self.frame = before

    def evaluate(self, node: Any) -> Any:
        """Translate an expression or a statement, by the method that is named after its node."""
        self.frame.line = node.lineno
        method = getattr(self, f"on_{type(node).__name__}", None)
        if method is None:
            raise not_compiled(
                f"this kind of {'statement' if isinstance(node, ast.stmt) else 'expression'}",
                "Write it with assignments, `if`, `for`, `while` and calls.",
            )
        if isinstance(node, ast.Name | ast.Constant):
            return method(node)
        with self.within((type(node), node.lineno, getattr(node, "end_col_offset", None))):
            return method(node)

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> tuple[Any, ...]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.unpack(self.evaluate(node.value))
            else:
                values.append(self.evaluate(node))
        return tuple(values)

    def test(self, node: ast.expr) -> Any:
        """The truth of an expression, without the value that `and` or `or` would keep."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node, node.values, self.test)
        return self.truth(self.evaluate(node))

    def on_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def on_JoinedStr(self, node: ast.JoinedStr) -> Any:
        return TEXT

    def on_Name(self, node: ast.Name) -> Any:
        frame, name, function = self.frame, node.id, self.frame.function
        while frame and (frame.scope, name) not in self.variables:
            frame = frame.outer
        if frame:
            value = self.variables[frame.scope, name]
            if isinstance(value, Unusable):
                raise CannotCompile(f"`{name}` cannot be used: {value.problem}", value.advice)
            return self.without(value, UNBOUND, f"`{name}` has no value yet")
        if name in function.__code__.co_freevars:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        for space in (function.__globals__, vars(builtins)):
            if name in space:
                return space[name]
        return self.fail(f"`{name}` is not defined")

    def on_NamedExpr(self, node: ast.NamedExpr) -> Any:
        self.assign(node.target, value := self.evaluate(node.value))
        return value

    def on_Attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.evaluate(node.value), node.attr)

    def on_Subscript(self, node: ast.Subscript) -> Any:
        owner = self.evaluate(node.value)
        if not isinstance(node.slice, ast.Slice):
            return self.get_item(owner, self.evaluate(node.slice))
        bounds = self.bounds(node.slice)

        def cut(items: Any) -> Any:
            if isinstance(items, tuple | str | range) and is_constant(bounds):
                return items[slice(*bounds)]
            cls = list if type_of(items) is list else tuple
            return self.collect(self.call(sequences.sliced, items, *bounds), cls)

        return self.cases(owner, cut)

    def bounds(self, node: ast.Slice) -> tuple[Any, ...]:
        return tuple(part and self.evaluate(part) for part in (node.lower, node.upper, node.step))

    def on_Tuple(self, node: ast.Tuple) -> Any:
        return self._display(node.elts, tuple)

    def on_List(self, node: ast.List) -> Any:
        return self._display(node.elts, list)

    def _display(self, nodes: Sequence[ast.expr], cls: type) -> Any:
        if not any(isinstance(node, ast.Starred) for node in nodes):
            items = self.evaluate_all(nodes)
            return items if cls is tuple else self.new_list(items)
        parts = [
            self.evaluate(node.value) if isinstance(node, ast.Starred) else (self.evaluate(node),)
            for node in nodes
        ]

        def feed(take: Callable[[Any], None]) -> None:
            for part in parts:
                self.iterate(part, take)

        return self.collect(Generator(feed), cls)

    def on_Set(self, node: ast.Set) -> Any:
        if not is_constant(items := self.evaluate_all(node.elts)):
            self.on_SetComp(node)
        return frozenset(items)

    def on_SetComp(self, node: Any) -> Any:
        raise not_compiled("a set that is made in mid-match", "Use a list or a tuple.")

    def on_Dict(self, node: ast.Dict) -> Any:
        fields: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                more = self.evaluate(value)
                fields |= {name: self.read_field(more, name) for name in self.keys(more)}
            else:
                name = self.evaluate(key)
                fields[name] = self.evaluate(value)
        return self.new_record(dict, fields)

    def on_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return self.negation(self.test(node.operand))
        return self.unary(OPERATORS[type(node.op)], self.evaluate(node.operand))

    def on_BinOp(self, node: ast.BinOp) -> Any:
        return self.binary(OPERATORS[type(node.op)], *self.evaluate_all([node.left, node.right]))

    def on_BoolOp(self, node: ast.BoolOp) -> Any:
        return self._short_circuit(node, node.values, self.evaluate)

    def _short_circuit(self, node: ast.BoolOp, operands: Any, evaluate: Any) -> Any:
        first = evaluate(operands[0])
        if len(operands) == 1:
            return first
        arms = (lambda: self._short_circuit(node, operands[1:], evaluate)), lambda: first
        return self.branch(self.truth(first), *(arms if type(node.op) is ast.And else arms[::-1]))

    def on_IfExp(self, node: ast.IfExp) -> Any:
        arms = (lambda: self.evaluate(node.body)), lambda: self.evaluate(node.orelse)
        return self.branch(self.test(node.test), *arms)

    def on_Compare(self, node: ast.Compare, left: Any = UNBOUND, index: int = 0) -> Any:
        left = self.evaluate(node.left) if left is UNBOUND else left
        operator, operand = node.ops[index], node.comparators[index]
        is_listed = isinstance(operator, ast.In | ast.NotIn) and hasattr(operand, "elts")
        right = self.on_Tuple(operand) if is_listed else self.evaluate(operand)  # type: ignore[arg-type]
        match operator:
            case ast.Eq() | ast.NotEq():
                result = self.equal(left, right)
            case ast.Is() | ast.IsNot():
                result = self.identical(left, right)
            case ast.In() | ast.NotIn():
                result = self.contains(right, left)
            case _:
                result = self.order(OPERATORS[type(operator)], left, right)
        if isinstance(operator, ast.NotEq | ast.IsNot | ast.NotIn):
            result = self.negation(self.truth(result))
        if index + 1 == len(node.ops):
            return result
        return self.branch(result, lambda: self.on_Compare(node, right, index + 1), lambda: False)

    def on_Call(self, node: ast.Call) -> Any:
        function, arguments = self.evaluate(node.func), self.evaluate_all(node.args)
        if function is super and not arguments:
            cls = self.evaluate(ast.copy_location(ast.Name("__class__"), node))
            return Super(cls, self.frame.first_argument)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            names = [keyword.arg] if keyword.arg else self.keys(value)
            keywords |= {n: value if keyword.arg else self.read_field(value, n) for n in names}
        self.frame.line = node.lineno
        return self.call(function, *arguments, **keywords)

    def on_Lambda(self, node: Any) -> Closure:
        outer, declared = self.frame, node.args
        positional = [*declared.posonlyargs, *declared.args]
        empty, kinds = inspect.Parameter.empty, inspect.Parameter
        defaults = [empty] * (len(positional) - len(declared.defaults))
        defaults += self.evaluate_all(declared.defaults)
        if declared.vararg or declared.kwarg or declared.kwonlyargs:
            raise not_compiled("`*` among an inner function's parameters", "Define it outside.")
        signature = inspect.Signature(
            [
                kinds(each.arg, kinds.POSITIONAL_OR_KEYWORD, default=default)
                for each, default in zip(positional, defaults, strict=True)
            ]
        )

        def call(arguments: Any, keywords: Any) -> Any:
            return self.enter(
                node, outer.function, outer, self.bind(signature, arguments, keywords)
            )

        return Closure(call)

    def bind(self, signature: inspect.Signature, arguments: Any, keywords: Any) -> dict[str, Any]:
        bound = self.fold(lambda: signature.bind(*arguments, **keywords))
        bound.apply_defaults()
        return dict(bound.arguments)
