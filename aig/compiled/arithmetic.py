"""Python's arithmetic on numbers that are known only in mid-match, rounded as Python rounds it."""

from typing import Any

from llvmlite import ir

from aig.compiled.code import FLOAT, INT, Code
from aig.compiled.values import Number, kind_of, widest

TOO_BIG = "a whole number needs more than 64 bits"
_BY_ZERO = "a number is divided by zero"
_ON_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul"}
_ON_BITS = {"and": "and_", "or": "or_", "xor": "xor"}


def binary(code: Code, name: str, left: Any, right: Any) -> Number:
    """An operator, by its name in `operator`. `//` and `%` on floats, and `**`, are not here."""
    builder, kind = code.builder, widest(kind_of(left), kind_of(right))
    if name in _ON_BITS or name in ("lshift", "rshift"):
        if kind is float:
            code.fail("a float has no bits")
        kind = kind if name in _ON_BITS else int
    else:
        kind = float if name == "truediv" else widest(kind, int)
    a, b = code.convert(left, kind), code.convert(right, kind)
    if name in _ON_BITS:
        return Number(kind, getattr(builder, _ON_BITS[name])(a, b))
    if name == "truediv":
        code.require(builder.fcmp_unordered("!=", b, FLOAT(0.0)), _BY_ZERO)
        return Number(float, builder.fdiv(a, b))
    if kind is float:
        return Number(float, getattr(builder, _ON_FLOATS[name])(a, b))
    if name in _ON_FLOATS:
        result = getattr(builder, f"s{name}_with_overflow")(a, b)
        code.require(builder.not_(builder.extract_value(result, 1)), TOO_BIG)
        return Number(int, builder.extract_value(result, 0))
    if name in ("lshift", "rshift"):
        return Number(int, _shift(code, name, a, b))
    return Number(int, _divide(code, name, a, b))


def _shift(code: Code, name: str, number: Any, places: Any) -> Any:
    builder = code.builder
    code.require(builder.icmp_unsigned("<", places, INT(64)), TOO_BIG)
    if name == "rshift":
        return builder.ashr(number, places)
    shifted = builder.shl(number, places)
    code.require(builder.icmp_signed("==", builder.ashr(shifted, places), number), TOO_BIG)
    return shifted


def _divide(code: Code, name: str, a: Any, b: Any) -> Any:
    """The processor rounds a quotient towards zero, and Python rounds it down."""
    builder = code.builder
    code.require(builder.icmp_signed("!=", b, INT(0)), _BY_ZERO)
    code.require(builder.icmp_signed("!=", a, INT(-(2**63))), TOO_BIG)
    rest = builder.srem(a, b)
    signs_differ = builder.icmp_signed("<", builder.xor(rest, b), INT(0))
    rounded_up = builder.and_(builder.icmp_signed("!=", rest, INT(0)), signs_differ)
    if name == "mod":
        return builder.add(rest, builder.select(rounded_up, b, INT(0)))
    return builder.sub(builder.sdiv(a, b), builder.zext(rounded_up, INT))


def compare(code: Code, symbol: str, left: Any, right: Any) -> Number:
    kind = widest(kind_of(left), kind_of(right), int)
    a, b, builder = code.convert(left, kind), code.convert(right, kind), code.builder
    if kind is int:
        return Number(bool, builder.icmp_signed(symbol, a, b))
    instruction = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
    return Number(bool, instruction(symbol, a, b))


def negate(code: Code, number: Number) -> Number:
    if number.kind is float:
        return Number(float, code.builder.fneg(number.ir))
    return binary(code, "sub", 0, number)


def truncate(code: Code, number: Number) -> Number:
    if number.kind is not float:
        return Number(int, code.convert(number, int))
    code.require(compare(code, "<", exact(code, "fabs", number), 2.0**63).ir, TOO_BIG)
    return Number(int, code.builder.fptosi(number.ir, INT))


def exact(code: Code, name: str, *numbers: Any) -> Number:
    """One of LLVM's functions that have only one right answer, such as `sqrt` or `floor`."""
    return _call(code, f"llvm.{name}.f64", numbers)


def from_library(code: Code, name: str, *numbers: Any) -> Number:
    """A function of the C library, which is the one that Python's `math` calls."""
    return finite(code, _call(code, name, numbers))


def finite(code: Code, result: Number) -> Number:
    is_finite = compare(code, "<", exact(code, "fabs", result), float("inf"))
    code.require(is_finite.ir, "a function of `math` has no finite result")
    return result


def power_of_two_near(code: Code, number: Any) -> Number:
    """The greatest power of two that is not above a positive number."""
    bits = code.builder.bitcast(code.convert(number, float), INT)
    return Number(float, code.builder.bitcast(code.builder.and_(bits, INT(0x7FF << 52)), FLOAT))


def _call(code: Code, name: str, numbers: Any) -> Number:
    if name not in code.module.globals:
        declared = ir.Function(code.module, ir.FunctionType(FLOAT, [FLOAT] * len(numbers)), name)
        if not name.startswith("llvm."):
            # Without `nobuiltin`, LLVM would turn pow(x, 2) into x * x, which rounds differently.
            for attribute in ("nobuiltin", "readnone", "nounwind"):
                declared.attributes.add(attribute)
    arguments = [code.convert(number, float) for number in numbers]
    return Number(float, code.builder.call(code.module.globals[name], arguments))
