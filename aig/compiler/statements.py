"""Statements. An obstacle in one is noted and the next is translated, so all are found at once."""

import ast
import sys
from collections.abc import Callable, Sequence
from typing import Any

from aig.compiler import (
    attributes,
    calls,
    conditions,
    exceptions,
    expressions,
    iteration,
    loops,
    operators,
    patterns,
)
from aig.compiler.code import Code, Path
from aig.compiler.errors import NeedsConstant, Obstacle, Refusal, Skipped, Unreachable
from aig.compiler.source import assigned_in
from aig.compiler.unit import NEEDS_CONSTANTS
from aig.compiler.values import NONE, REFUSED, UNBOUND, Known, Value

_NOT_COMPILED: dict[type, tuple[str, str]] = {
    ast.With: ("`with`", "Do it in the game's constructor."),
    ast.Global: ("`global`", "Keep whatever changes in the state."),
    ast.ClassDef: ("a class inside a function", "Define it at the top of the file."),
}


def run_function(code: Code) -> Value:
    frame = code.frame
    ends = code.follow([code.pause()], lambda _: run(code, frame.function.source.body))
    code.frame = frame
    ends += frame.returns
    if not any(shape.is_local for end in ends for shape in end.value.type):
        for end in ends:  # joining dead variables would widen types for nothing
            code.drop_locals(end.variables, frame)
    return code.join(ends)


def run(code: Code, statements: Sequence[ast.stmt]) -> None:
    frame = code.frame
    for statement in statements:
        code.node = statement
        code.unit.count_statement()
        try:
            _BY_CLASS.get(type(statement), _refuse)(code, statement)
        except (Refusal, Skipped) as error:
            note(code, error)
            for name in assigned_in(statement):
                code.variables[(frame.owner_of(name) or frame).site, name] = REFUSED
            if isinstance(statement, ast.Return):
                _leave(code, frame.returns, REFUSED)


def note(code: Code, error: Refusal | Skipped) -> None:
    """Keep an obstacle for the report. A function of the library goes no further."""
    code.forbid_in_vectors()  # the code for single lanes will meet this obstacle too, and report it
    if isinstance(error, Refusal):
        code.specialisation.obstacles.append(Obstacle(error.problem, error.advice, code.place))
    if isinstance(error, NeedsConstant):
        code.unit.learn(code.specialisation, NEEDS_CONSTANTS, True)
    if code.frame.function.is_library:
        _leave(code, code.frame.returns, REFUSED)


def _refuse(code: Code, statement: ast.stmt) -> None:
    what, advice = _NOT_COMPILED.get(type(statement), ("this kind of statement", ""))
    raise Refusal(f"{what} does not compile", advice)


def _leave(code: Code, paths: list[Path], value: Value = NONE) -> None:
    paths.append(code.pause(value))
    raise Unreachable


def after_all(code: Code, paths: Sequence[Path], work: Callable[[], Value | None]) -> list[Path]:
    """Do some work where these paths meet, and give the path that goes on from it, if any does."""
    if not paths:
        return []
    code.join(paths)
    node = code.node
    ends = code.follow([code.pause()], lambda _: work())
    code.node = node
    return ends


# Assignments


def assign(code: Code, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            owner = code.frame.owner_of(name)
            if owner is None:
                raise Refusal(
                    f"`{name}` is changed, which all matches share", _NOT_COMPILED[ast.Global][1]
                )
            code.variables[owner.site, name] = value
        case ast.Attribute(owner_node, name):
            attributes.put(code, expressions.evaluate(code, owner_node), name, value)
        case ast.Subscript(container, index):
            operands = [expressions.evaluate(code, each) for each in (container, index)]
            operators.set_item(code, operands[0], operands[1], value)
        case ast.Tuple(targets) | ast.List(targets):
            star = next(
                (at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None
            )
            if star is not None:
                value = calls.helper(
                    code, "starred", value, Known(star), Known(len(targets) - star - 1)
                )
            for each, item in zip(
                targets, iteration.unpack(code, value, len(targets)), strict=True
            ):
                assign(code, each.value if isinstance(each, ast.Starred) else each, item)


def _assign(code: Code, statement: ast.Assign | ast.AnnAssign) -> None:
    if statement.value:
        value = expressions.evaluate(code, statement.value)
        for target in (
            statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        ):
            assign(code, target, value)


def _augment(code: Code, statement: ast.AugAssign) -> None:
    def changed(before: Value) -> Value:
        operation = expressions.OPERATORS[type(statement.op)]
        operand = expressions.evaluate(code, statement.value)
        return operators.binary(code, operation, before, operand, in_place=True)

    match target := statement.target:
        case ast.Attribute(owner_node, name):
            owner = expressions.evaluate(code, owner_node)
            attributes.put(code, owner, name, changed(attributes.get(code, owner, name)))
        case ast.Subscript(container_node, index_node):
            container, index = (
                expressions.evaluate(code, each) for each in (container_node, index_node)
            )
            operators.set_item(
                code, container, index, changed(operators.get_item(code, container, index))
            )
        case _:
            assign(code, target, changed(expressions.evaluate(code, target)))


def _delete(code: Code, statement: ast.Delete) -> None:
    for target in statement.targets:
        if isinstance(target, ast.Subscript):
            container, index = (
                expressions.evaluate(code, each) for each in (target.value, target.slice)
            )
            attributes.require_changeable(code, container)
            operators.send(code, container, "__delitem__", index)
        elif isinstance(target, ast.Name):
            expressions.evaluate(code, target)
            assign(code, target, UNBOUND)
        else:
            raise Refusal("an attribute is deleted", "Set it to None.")


def _define(code: Code, statement: ast.FunctionDef) -> None:
    if statement.decorator_list:
        raise Refusal("an inner function has a decorator", "Define it at the top of the file.")
    assign(code, ast.Name(statement.name), expressions.function(code, statement))


def _import(code: Code, statement: ast.Import | ast.ImportFrom) -> None:
    for alias in statement.names:
        module = alias.name if isinstance(statement, ast.Import) else statement.module
        if module not in sys.modules or getattr(statement, "level", False):
            raise Refusal("a module is imported in mid-match", "Import it at the top of the file.")
        name = alias.asname or alias.name.partition(".")[0]
        if isinstance(statement, ast.ImportFrom):
            value = attributes.get(code, Known(sys.modules[str(module)]), alias.name)
        else:
            value = Known(sys.modules[alias.name if alias.asname else name])
        assign(code, ast.Name(name), value)


# Branches


def _if(code: Code, statement: ast.If) -> None:
    yes, no = conditions.branch(code, statement.test)
    first = after_all(code, yes, lambda: run(code, statement.body))
    code.join(first + after_all(code, no, lambda: run(code, statement.orelse)))


def _return(code: Code, statement: ast.Return) -> None:
    _leave(
        code,
        code.frame.returns,
        expressions.evaluate(code, statement.value) if statement.value else NONE,
    )


_BY_CLASS: dict[type, Callable[[Code, Any], object]] = {
    ast.Expr: lambda code, statement: expressions.evaluate(code, statement.value),
    **dict.fromkeys((ast.Pass, ast.Nonlocal), lambda code, statement: None),
    **dict.fromkeys((ast.Assign, ast.AnnAssign), _assign),
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.FunctionDef: _define,
    **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
    ast.If: _if,
    ast.Match: lambda code, statement: run(code, patterns.as_ifs(statement)),
    ast.While: loops.run_while,
    ast.For: loops.run_for,
    ast.Break: lambda code, statement: _leave(code, code.frame.loops[-1].breaks),
    ast.Continue: lambda code, statement: _leave(code, code.frame.loops[-1].continues),
    ast.Return: _return,
    ast.Raise: exceptions.run_raise,
    ast.Assert: exceptions.run_assert,
    ast.Try: exceptions.run_try,
}
