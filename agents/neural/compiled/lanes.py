"""Vector instructions across matches.

Each match in progress has a lane. A table has a row for each number and a column for each lane, so
one instruction does the same step of arithmetic for several matches, and rounds as it would for
one. These are LLVM's portable vectors: it picks the instructions for the processor at hand.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from aig.agents.neural.compiled.layout import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Row(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name=f"Row{LANES}")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_ROW = _Row()


def _cell(context: Any, builder: Any, table_type: Any, table: Any, row: Any, lane: Any) -> Any:
    data = context.make_array(table_type)(context, builder, table).data
    return builder.gep(data, [builder.add(builder.mul(row, row.type(LANES)), lane)])


def _row(context: Any, builder: Any, table_type: Any, table: Any, row: Any) -> Any:
    first = _cell(context, builder, table_type, table, row, row.type(0))
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def zeros(_: Any) -> Any:
    return _ROW(), lambda *_: ir.Constant(_VECTOR, [0.0] * LANES)


@intrinsic
def read_row(_: Any, table: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, table, *arguments), align=8)

    return _ROW(table, types.intp), generate


@intrinsic
def write_row(_: Any, table: Any, row: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, table, *arguments[:2]), align=8)

    return types.none(table, types.intp, _ROW), generate


@intrinsic
def add_product(_: Any, total: Any, left: Any, right: Any) -> Any:
    """total + left × right, rounded twice as Python does, and so never fused."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(arguments[1], arguments[2]))

    return _ROW(_ROW, _ROW, _ROW), generate


@intrinsic(prefer_literal=True)
def read_lane(_: Any, table: Any, first_row: Any, lane: Any, count: Any) -> Any:
    """A tuple of one lane's numbers, from `count` rows. The count must be a constant."""
    result = types.UniTuple(types.float64, count.literal_value)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, first, column, _ = arguments
        rows = [builder.add(first, first.type(offset)) for offset in range(len(result))]
        cells = [_cell(context, builder, table, array, row, column) for row in rows]
        return context.make_tuple(builder, result, [builder.load(cell) for cell in cells])

    return result(table, types.intp, types.intp, count), generate


@intrinsic
def write_lane(_: Any, table: Any, lane: Any, numbers: Any) -> Any:
    """Put a tuple of numbers into one lane of the first rows."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        array, column, values = arguments
        for row, value in enumerate(cgutils.unpack_tuple(builder, values)):
            cell = _cell(context, builder, table, array, column.type(row), column)
            builder.store(context.cast(builder, value, numbers[row], types.float64), cell)

    return types.none(table, types.intp, numbers), generate


@intrinsic
def take_ticket(_: Any, counter: Any) -> Any:
    """The value of `counter[0]`, which it raises by one in a step that threads cannot split."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), generate
