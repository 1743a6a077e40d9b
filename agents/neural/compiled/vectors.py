"""Arithmetic on several lanes at once, written as Python's operators."""

import functools
import struct
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

WIDTH = 8 if binding.get_host_cpu_features().get("avx512f") else 4
"""So many lanes fit in one register."""
VECTOR, _WHOLES = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(64), WIDTH)


def constant(number: float) -> Any:
    return ir.Constant(VECTOR, [float(number)] * WIDTH)


def _operator(instruction: str, *symbol: str, swapped: bool = False) -> Any:
    def method(self: "Vectors", other: Any) -> "Vectors":
        write = functools.partial(getattr(self.builder, instruction), *symbol)
        return self.each(write, *((other, self) if swapped else (self, other)))

    return method


class Vectors:
    """Several neurons' numbers, each in several lanes. Arithmetic on them writes instructions.

    Each step is written for all the neurons before the next, so the processor can overlap them.
    """

    def __init__(self, builder: Any, values: Sequence[Any]) -> None:
        self.builder, self.values = builder, values

    __add__ = __radd__ = _operator("fadd")
    __mul__ = __rmul__ = _operator("fmul")
    __sub__, __rsub__ = _operator("fsub"), _operator("fsub", swapped=True)
    __truediv__ = _operator("fdiv")
    __lt__, __gt__ = _operator("fcmp_ordered", "<"), _operator("fcmp_ordered", ">")

    def each(self, write: Callable[..., Any], *operands: Any) -> "Vectors":
        """Write an instruction for each neuron. An operand is `Vectors`, or a plain number."""
        columns = (
            it.values if isinstance(it, Vectors) else [constant(it)] * len(self.values)
            for it in operands
        )
        return Vectors(self.builder, list(map(write, *columns)))

    def __neg__(self) -> "Vectors":
        return self.each(self.builder.fneg, self)

    def __abs__(self) -> "Vectors":
        return self.apply("fabs")

    def apply(self, name: str, *others: Any) -> "Vectors":
        """One of LLVM's exact functions."""
        kind = ir.FunctionType(VECTOR, [VECTOR] * (1 + len(others)))
        full_name = f"llvm.{name}.v{WIDTH}f64"
        function = cgutils.get_or_insert_function(self.builder.module, kind, full_name)
        return self.each(lambda *given: self.builder.call(function, given), self, *others)

    def choose(self, this: Any, that: Any) -> "Vectors":
        """For a comparison: `this` in the lanes where it holds, and `that` in the others."""
        return self.each(self.builder.select, self, this, that)

    def as_exponent(self) -> "Vectors":
        """2 to the power of a whole number."""
        cast, places = self.builder.bitcast, ir.Constant(_WHOLES, [52] * WIDTH)
        biased = self + (2.0**52 + 1023)
        return self.each(
            lambda it: cast(self.builder.shl(cast(it, _WHOLES), places), VECTOR), biased
        )


def _float(bits: str) -> float:
    number: float = struct.unpack(">d", bytes.fromhex(bits))[0]
    return number


_LN2_HIGH, _LN2_LOW = _float("3FE62E42FEE00000"), _float("3DEA39EF35793C76")
_PER_LN2 = _float("3FF71547652B82FE")
_HALF_LN2, _THREE_HALVES_LN2 = _float("3FD62E4300000000"), _float("3FF0A2B200000000")
_Q1, _Q2, _Q3, _Q4, _Q5 = map(
    _float,
    (
        "BFA11111111110F4",
        "3F5A01A019FE5585",
        "BF14CE199EAADBB7",
        "3ED0CFCA86E65239",
        "BE8AFDB76E09C32D",
    ),
)


def tanh(x: Vectors, fused: bool) -> Vectors:
    """By fdlibm's method, rounding at each step as the GNU C library does, but without branches.

    Some builds of that library round a product and a sum once, `fused`, and others twice.
    """
    size = (abs(x) > 22.0).choose(22.0, abs(x))
    is_small: Vectors = size < 1.0
    grown = _expm1(size * is_small.choose(-2.0, 2.0), fused)
    share: Vectors = is_small.choose(-grown, 2.0) / (grown + 2.0)
    return is_small.choose(share, 1.0 - share).apply("copysign", x)


def _expm1(x: Vectors, fused: bool) -> Vectors:
    """exp(x) - 1 = 2**k * exp(r) - 1 with a small r, for x from -2 to 0 and from 2 to 44."""

    def times_plus(a: Vectors, b: Any, c: Any) -> Any:
        return a.apply("fma", b, c) if fused else a * b + c

    k = times_plus(x, _PER_LN2, (x < 0.0).choose(-0.5, 0.5)).apply("trunc")
    k = (abs(x) < _HALF_LN2).choose(0.0, (abs(x) < _THREE_HALVES_LN2).choose(-1.0, k))
    high, low = x - k * _LN2_HIGH, k * _LN2_LOW
    r = high - low
    lost = (high - r) - low

    half = 0.5 * r
    square = r * half
    fourth = square * square
    series = times_plus(fourth, times_plus(square, _Q3, _Q2), times_plus(square, _Q1, 1.0))
    series = times_plus(fourth * fourth, times_plus(square, _Q5, _Q4), series)
    t = times_plus(-series, half, 3.0)
    error = square * ((series - t) / times_plus(-r, t, 6.0))
    near_zero = r - times_plus(r, error, -square)
    error = times_plus(r, error - lost, -lost) - square

    scale, tail = k.as_exponent(), (-k).as_exponent()
    middling = (k < 20.0).choose(1.0 - tail - (error - r), r - (error + tail) + 1.0) * scale
    far = (1.0 - (error - r)) * scale - 1.0
    negative = (k < -1.0).choose(far, (k < 0.0).choose(0.5 * (r - error) - 0.5, near_zero))
    is_positive: Vectors = k > 0.0
    return is_positive.choose((k > 56.0).choose(far, middling), negative)
