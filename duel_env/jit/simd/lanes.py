"""Lanes: a record for each, stored field by field, so that one instruction serves them all.

An array of `LANES` records has the room: a field starts at `LANES` times its offset.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from duel_env.common.arrays import Ints, Records
from duel_env.common.errors import require_choice
from duel_env.jit.simd.vectoriser import Table, Variable, Vectoriser
from duel_env.jit.simd.vectors import FLAG, LANES, REAL, WHOLE, WIDE, Vectors

_intrinsic: Callable[[Any], Any] = extending.intrinsic
_BYTE = ir.IntType(8)
_FAST_ENOUGH = {"+avx512dq": "AVX-512", "+avx2": "AVX2"}


@cache
def vector_instructions() -> str | None:
    """The instructions that Numba compiles for here, if lanes are faster with them."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return next((name for feature, name in _FAST_ENOUGH.items() if feature in features), None)


def lanes_pay() -> bool:
    if not (setting := os.environ.get("DUEL_LANES")):
        return vector_instructions() is not None
    require_choice("DUEL_LANES", setting, ("0", "1"))
    return setting == "1"


def column(lanes: Records, name: str) -> Ints:
    """A view of one field in every lane."""
    kind, offset = cast(Any, lanes.dtype.fields)[name]
    return np.frombuffer(lanes, kind, LANES, LANES * offset)


@_intrinsic
def put(typing: Any, lanes: Any, lane: Any, record: Any) -> Any:
    """Copy a record into a lane."""
    return types.none(lanes, types.intp, record), partial(_copy, True)


@_intrinsic
def take(typing: Any, lanes: Any, lane: Any, record: Any) -> Any:
    """Copy a lane into a record."""
    return types.none(lanes, types.intp, record), partial(_copy, False)


@_intrinsic
def repeat(typing: Any, function: Any, most: Any, lanes: Any, tables: Any) -> Any:
    """Call `function(lane, *tables)` in all lanes until it is true in some, or `most` times.

    Returns how many times it was called, and those lanes, one bit each.
    """
    return types.UniTuple(types.int64, 2)(function, types.int64, lanes, tables), _repeat


def _copy(is_put: bool, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes = context.make_array(signature.args[0])(context, builder, arguments[0]).data

    def copy(offset: int, kind: Any) -> None:
        stored = context.get_data_type(kind)
        in_lane = builder.gep(_address(builder, lanes, LANES * offset, stored), [arguments[1]])
        ends = _address(builder, arguments[2], offset, stored), in_lane
        source, target = ends if is_put else ends[::-1]
        builder.store(builder.load(source, align=1), target, align=1)

    _fields(signature.args[2], copy)
    return context.get_dummy_value()


def _repeat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function, _, lanes, tables = signature.args
    start = context.make_array(lanes)(context, builder, arguments[2]).data
    vectors, places = Vectors(builder), {}

    def load(offset: int, kind: Any) -> Variable:
        stored = context.get_data_type(kind)
        held = FLAG if kind == types.boolean else stored if stored in (WIDE, REAL) else WHOLE
        variable = Variable(builder, held)
        places[variable] = _address(builder, start, LANES * offset, ir.VectorType(stored, LANES))
        builder.store(
            vectors.convert(builder.load(places[variable], align=1), held), variable.place
        )
        return variable

    lane, arrays = _fields(lanes.dtype, load), cgutils.unpack_tuple(builder, arguments[3])
    shared = [_table(context, builder, *each) for each in zip(tables, arrays, strict=True)]
    times, done = (cgutils.alloca_once_value(builder, WIDE(0)) for _ in range(2))
    with cgutils.for_range(builder, arguments[1]) as loop:
        bits = vectors.bits(Vectoriser(builder, function.dispatcher).run(lane, *shared))
        builder.store(builder.add(loop.index, WIDE(1)), times)
        builder.store(builder.zext(bits, WIDE), done)
        with builder.if_then(cgutils.is_true(builder, bits), likely=False):
            loop.do_break()
    for variable, place in places.items():
        if variable.assigned:
            value = vectors.convert(builder.load(variable.place), place.type.pointee.element)
            builder.store(value, place, align=1)
    return context.make_tuple(builder, signature.return_type, [*map(builder.load, (times, done))])


def _table(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Table:
    array = context.make_array(kind)(context, builder, value)

    def load(index: ir.Value, offset: int, field: Any) -> ir.Value:
        stored, row = context.get_data_type(field), builder.gep(array.data, [index])
        number = builder.load(_address(builder, row, offset, stored), align=1)
        return builder.sext(number, WHOLE) if stored == _BYTE else number

    return Table(array.nitems, lambda index: _fields(kind.dtype, partial(load, index)))


def _fields(kind: Any, visit: Callable[[int, Any], Any], offset: int = 0) -> Any:
    """`visit(offset, kind)` for each number in a record, in dicts and tuples of its shape."""
    if isinstance(kind, types.Record):
        return {n: _fields(kind.typeof(n), visit, offset + kind.offset(n)) for n in kind.fields}
    if isinstance(kind, types.NestedArray):
        count, *rest = kind.shape
        row = types.NestedArray(kind.dtype, tuple(rest)) if rest else kind.dtype
        return tuple(_fields(row, visit, offset + i * kind.strides[0]) for i in range(count))
    return visit(offset, kind)


def _address(builder: ir.IRBuilder, start: ir.Value, offset: int, kind: ir.Type) -> ir.Value:
    first = builder.bitcast(start, _BYTE.as_pointer())
    return builder.bitcast(cgutils.gep_inbounds(builder, first, offset), kind.as_pointer())
