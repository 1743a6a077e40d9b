"""Vector instructions across matches.

Each match in progress has a lane. A table has a row for each number and a column for each lane, so
one instruction does the same step of arithmetic for several matches, and rounds as it would for
one. Here is what compiled code needs for that, and numba lacks.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from aig.agents.neural.compiled.dense import SIGNATURE
from aig.agents.neural.compiled.layout import LANES


def _cell(context: Any, builder: Any, table_type: Any, table: Any, row: Any, lane: Any) -> Any:
    data = context.make_array(table_type)(context, builder, table).data
    return builder.gep(data, [builder.add(builder.mul(row, row.type(LANES)), lane)])


@intrinsic
def call_dense(_: Any, address: Any, weights: Any, values: Any, rows: Any) -> Any:
    """Run a `dense` layer. `rows` are its first of weights, of senders and of neurons."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        tables = (weights, arguments[1]), (values, arguments[2]), (values, arguments[2])
        starts = [
            builder.bitcast(_cell(context, builder, *table, row, row.type(0)), SIGNATURE.args[0])
            for table, row in zip(tables, cgutils.unpack_tuple(builder, arguments[3]), strict=True)
        ]
        builder.call(builder.inttoptr(arguments[0], SIGNATURE.as_pointer()), starts)

    return types.none(address, weights, values, rows), generate


@intrinsic(prefer_literal=True)
def read_lane(_: Any, table: Any, lane: Any, count: Any) -> Any:
    """A tuple of one lane's numbers, from the first `count` rows. The count must be a constant."""
    result = types.UniTuple(types.float64, count.literal_value)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, column, _ = arguments
        rows = map(column.type, range(len(result)))
        cells = [_cell(context, builder, table, array, row, column) for row in rows]
        return context.make_tuple(builder, result, [builder.load(cell) for cell in cells])

    return result(table, types.intp, count), generate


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
def copy_rows(_: Any, target: Any, to_row: Any, source: Any, from_row: Any, count: Any) -> Any:
    """`target[to_row:][:count] = source[from_row:][:count]`, which numba does number by number."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        tables, rows = arguments[0:4:2], arguments[1:4:2]
        starts = [
            _cell(context, builder, kind, table, row, row.type(0))
            for kind, table, row in zip((target, source), tables, rows, strict=True)
        ]
        cgutils.raw_memcpy(builder, *starts, arguments[4], 8 * LANES)

    return types.none(target, types.intp, source, types.intp, types.intp), generate


@intrinsic
def in_lane(_: Any, table: Any, lane: Any) -> Any:
    """One lane of a table of fields, as a record."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        cells = builder.bitcast(arguments[0], ir.DoubleType().as_pointer())
        return builder.bitcast(builder.gep(cells, [arguments[1]]), arguments[0].type)

    return table(table, types.intp), generate


@intrinsic
def copy_fields(_: Any, target: Any, source: Any) -> Any:
    """Copy between records that have the same fields in different places."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        for name in source.fields:
            value = context.get_getattr(source, name)(context, builder, source, arguments[1], name)
            setting = types.none(target, source.typeof(name))
            context.get_setattr(name, setting)(builder, (arguments[0], value))

    return types.none(target, source), generate


@intrinsic
def pick(_: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that`, without a branch."""
    return this(types.boolean, this, this), lambda _, builder, __, given: _select(builder, *given)


def _select(builder: Any, condition: Any, this: Any, that: Any) -> Any:
    """Choose between tuples item by item: older LLVMs cannot vectorise a choice of whole ones."""
    if not isinstance(this.type, ir.Aggregate):
        return builder.select(condition, this, that)
    chosen = this
    for index in range(len(this.type)):
        items = builder.extract_value(this, index), builder.extract_value(that, index)
        chosen = builder.insert_value(chosen, _select(builder, condition, *items), index)
    return chosen


@intrinsic
def promise_no_overlap(_: Any) -> Any:
    """Tell LLVM that the calling function's arrays share no memory, so that it can vectorise."""

    def generate(context: Any, builder: Any, *_: Any) -> None:
        for argument in builder.function.args:
            if isinstance(argument.type, ir.PointerType):
                argument.add_attribute("noalias")

    return types.none(), generate


@intrinsic
def take_ticket(_: Any, counter: Any) -> Any:
    """The value of `counter[0]`, which it raises by one in a step that threads cannot split."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), generate


@intrinsic
def address_of(_: Any, array: Any, cell: Any) -> Any:
    """Where in memory a number of an array is, counting row after row."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(builder.gep(data, [arguments[1]]), ir.IntType(64))

    return types.int64(array, types.intp), generate


@intrinsic
def call_address(_: Any, address: Any, numbers: Any) -> Any:
    """Call a function from a tuple of whole numbers, or addresses, to a whole number."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * len(numbers))
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        return builder.call(function, cgutils.unpack_tuple(builder, arguments[1]))

    return types.int64(address, numbers), generate
