"""Functions of numbers. Each rounds exactly as Python's does."""
# mypy: ignore-errors

import math
import sys

from aig.compiled.library import exact, from_library, power_of_two_near, stands_for

_COMPENSATES = sys.version_info >= (3, 12)
"""Whether `sum` makes up for what rounding loses."""


def _from_library(name):
    def function(*numbers):
        return from_library(name, *numbers)

    return function


for _name in (
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("exp", "expm1", "log1p", "log2", "log10", "pow", "fmod"),
):
    stands_for(getattr(math, _name))(_from_library(_name))


@stands_for(math.log)
def log(x, base=None):
    return from_library("log", x) if base is None else math.log(x) / math.log(base)


@stands_for(math.sqrt)
def sqrt(x):
    if x < 0:
        raise ValueError("a negative number has no square root")
    return exact("sqrt", x)


@stands_for(math.fabs)
def fabs(x):
    return exact("fabs", x)


@stands_for(math.copysign)
def copysign(x, y):
    return exact("copysign", x, y)


@stands_for(math.floor)
def floor(x):
    return int(exact("floor", x) if isinstance(x, float) else x)


@stands_for(math.ceil)
def ceil(x):
    return int(exact("ceil", x) if isinstance(x, float) else x)


@stands_for(math.trunc)
def trunc(x):
    return int(x)


@stands_for(math.radians)
def radians(x):
    return x * (math.pi / 180.0)


@stands_for(math.degrees)
def degrees(x):
    return x * (180.0 / math.pi)


@stands_for(math.isnan)
def isnan(x):
    return x != x


@stands_for(math.isinf)
def isinf(x):
    return abs(x) == math.inf


@stands_for(math.isfinite)
def isfinite(x):
    return abs(x) < math.inf


@stands_for(math.isclose)
def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    gap = abs(a - b)
    return a == b or (gap < math.inf and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


@stands_for(math.hypot)
def hypot(*sides):
    """The sum of squares is kept to twice the usual precision, so that the root rounds right."""
    longest = max(0.0, *[math.fabs(side) for side in sides])
    if longest == 0.0:
        return 0.0
    if not 1e-300 < longest < 1e300:
        raise ValueError("a length is too great or too small")
    scale = 0.5 / power_of_two_near(longest)
    total = 1.0, 0.0, 0.0
    for side in sides:
        total = _add_product(total, side * scale, side * scale)
    root = exact("sqrt", total[0] - 1.0 + (total[1] + total[2]))
    total = _add_product(total, -root, root)
    return (root + (total[0] - 1.0 + (total[1] + total[2])) / (2.0 * root)) / scale


def _add_product(total, a, b):
    """A total is a sum, what rounding has taken from its products, and what from its sums."""
    before, product = total[0], a * b
    after = before + product
    return after, total[1] + exact("fma", a, b, -product), total[2] + (before - after + product)


@stands_for(math.dist)
def dist(p, q):
    return math.hypot(*[float(a) - float(b) for a, b in zip(p, q, strict=True)])


@stands_for(round)
def round_(x, ndigits=None):
    if ndigits is None:
        return int(exact("rint", x) if isinstance(x, float) else x)
    scale = 10.0**ndigits
    scaled = x * scale
    if not (0 <= ndigits <= 22 and abs(scaled) < 2.0**52):
        raise ValueError("round() is asked for too many or too few digits")
    if not isinstance(x, float):
        return x
    whole, lost = exact("rint", scaled), exact("fma", x, scale, -scaled)
    if abs(scaled - whole) == 0.5 and lost:  # it only looks like a tie
        whole = math.copysign(scaled + math.copysign(0.5, lost), x)
    return whole / scale


def magnitude(whole):
    return -whole if whole < 0 else +whole


def modulo(a, b):
    rest = from_library("fmod", a, b)
    if not rest:
        return math.copysign(0.0, b)
    return rest + b if (b < 0) != (rest < 0) else rest


def floor_divide(a, b):
    rest = from_library("fmod", a, b)
    quotient = (a - rest) / b
    if rest and (b < 0) != (rest < 0):
        quotient -= 1.0
    if not quotient:
        return math.copysign(0.0, a / b)
    whole = exact("floor", quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


@stands_for(divmod)
def divmod_(a, b):
    return a // b, a % b


@stands_for(pow)
def power(base, exp):
    if isinstance(base, float) or isinstance(exp, float):
        return from_library("pow", base, exp)
    if exp < 0:
        raise ValueError("a whole number is raised to a negative power; make it a float")
    result = 1
    for _ in range(exp):
        result *= base
    return result


@stands_for(sum)
def sum_(items, start=0):
    total, lost = start, 0.0
    for item in items:
        before, total = total, total + item
        if _COMPENSATES and isinstance(before, float) and isinstance(item, float):
            lost += (before - total) + item if abs(before) >= abs(item) else (item - total) + before
    if _COMPENSATES and isinstance(total, float) and lost and math.isfinite(lost):
        return total + lost
    return total


@stands_for(math.prod)
def prod(items, *, start=1):
    for item in items:
        start *= item
    return start


@stands_for(int.bit_length)
def bit_length(whole):
    count, whole = 0, abs(whole)
    while whole:
        count, whole = count + 1, whole >> 1
    return count


@stands_for(int.bit_count)
def bit_count(whole):
    count, whole = 0, abs(whole)
    while whole:
        count, whole = count + 1, whole & (whole - 1)
    return count
