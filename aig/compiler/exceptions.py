"""`raise`, `assert` and `try`. An exception is only a number: see `Unit.failure`."""

import ast
import functools
from typing import Any

from aig.compiler import (
    conditions,
    expressions,
    statements,
)
from aig.compiler.code import Code, Handler
from aig.compiler.errors import GaveUp, Refusal
from aig.compiler.values import Held, Known, is_constant

_MAKE_TEXT = {each.__name__: each for each in (format, len, repr, str, type)}


def run_raise(code: Code, statement: ast.Raise) -> None:
    if statement.exc is None:
        failure = code.variables.get((code.frame.site, ".failure"))
        if isinstance(failure, Held):
            code.pass_on("true", failure.cell)
        code.fail(GaveUp, "it raises an exception again")
    call = statement.exc if isinstance(statement.exc, ast.Call) else None
    error = expressions.evaluate(code, call.func if call else statement.exc)
    arguments = [*call.args, *call.keywords] if call else []
    if not (isinstance(error, Known) and isinstance(error.value, type)):
        code.fail(GaveUp, "it raises an exception")
    if error.value is GaveUp:
        code.fail(GaveUp, ast.literal_eval(arguments[0]))
    # The message is not worked out. If that could change anything, only Python may catch it.
    nodes = (node for each in arguments for node in ast.walk(each))
    if not code.frame.function.is_hidden and any(_may_change(code, node) for node in nodes):
        code.fail(GaveUp, f"it raises {error.value.__name__}, and calls a function for the message")
    code.fail(error.value)


def _may_change(code: Code, node: ast.AST) -> bool:
    """Whether this part of a message could do more than make text."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="format")):
            return False
        case ast.Call(func=ast.Name() as name) if name.id in _MAKE_TEXT:
            return not is_constant(expressions.evaluate(code, name), _MAKE_TEXT[name.id])
    return isinstance(node, ast.Call | ast.NamedExpr)


def run_assert(code: Code, statement: ast.Assert) -> None:
    if __debug__:
        yes, no = conditions.branch(code, statement.test)
        statements.after_all(code, no, lambda: code.fail(AssertionError))
        code.join(yes)


def run_try(code: Code, statement: ast.Try) -> None:
    code.forbid_in_vectors()
    if statement.finalbody:
        raise Refusal("`finally` does not compile", "Write its lines after the `try`.")
    caught = [_errors(code, clause) for clause in statement.handlers]
    code.handler = handler = Handler(sum(caught, ()), [], code.handler)
    try:
        ends = code.follow([code.pause()], lambda _: statements.run(code, statement.body))
    finally:
        code.handler = handler.outer
    ends = statements.after_all(code, ends, lambda: statements.run(code, statement.orelse))

    def handle(failure: Any) -> None:
        bit = code.emit(f"shl i64 1, {code.emit(f'and i64 {failure.cell}, 63')}")
        for clause, errors in zip(statement.handlers, caught, strict=True):
            mask = code.unit.placeholder(
                errors, functools.partial(_mask, code.unit.errors, Handler(errors, [], None))
            )
            yes, no = code.fork(code.emit(f"icmp ne i64 {code.emit(f'and i64 {bit}, {mask}')}, 0"))
            yes.variables[code.frame.site, ".failure"] = failure
            if clause.name:
                yes.variables[code.frame.site, clause.name] = Known(_CAUGHT)
            ends.extend(
                statements.after_all(
                    code, [yes], functools.partial(statements.run, code, clause.body)
                )
            )
            code.resume(no)
        code.pass_on("true", failure.cell)
        code.do("unreachable")

    if handler.paths:
        handle(code.join(handler.paths))
    code.join(ends)


_CAUGHT = Exception()
"""What `except … as error` binds. It can be put into a message, but not looked into."""


def _mask(errors: dict[type, int], handler: Handler) -> int:
    return sum(1 << index for error, index in errors.items() if handler.catches(error))


def _errors(code: Code, clause: ast.ExceptHandler) -> tuple[type, ...]:
    named = expressions.evaluate(code, clause.type) if clause.type else Known(BaseException)
    if not isinstance(named, Known):
        raise Refusal("the class after `except` varies")
    return named.value if isinstance(named.value, tuple) else (named.value,)
