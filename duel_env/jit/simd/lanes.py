"""Storing one fight in each SIMD lane, and running a function on all the lanes at once.

A "lane" is one element of a vector. `lanes` is allocated as an ordinary array of `LANES` records,
but its bytes are used as a structure of arrays: the values of one field lie side by side, starting
at `LANES` times that field's offset, so that one instruction loads them all. So never index it.
Use `column` in Python, and `put` and `take` in compiled code.

`put`, `take` and `repeat` are Numba intrinsics. Each is called without its `typing` argument, and
its body gives Numba a signature and the function that emits its LLVM code.
"""

import os
from collections import defaultdict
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
# The processor features with which lanes beat one fight at a time, the best first.
_FAST_ENOUGH = {"+avx512dq": "AVX-512", "+avx2": "AVX2"}


@cache
def vector_instructions() -> str | None:
    """The instructions that Numba compiles for here, if lanes are faster with them."""
    _triple, _cpu, feature_list = cpu_target.target_context.codegen().magic_tuple()
    features = feature_list.split(",")
    return next((name for feature, name in _FAST_ENOUGH.items() if feature in features), None)


def lanes_pay() -> bool:
    """Whether to simulate in lanes: as DUEL_LANES says, or else if the processor suits them."""
    setting = os.environ.get("DUEL_LANES")
    if not setting:
        return vector_instructions() is not None
    require_choice("DUEL_LANES", setting, ("0", "1"))
    return setting == "1"


def column(lanes: Records, name: str) -> Ints:
    """A view of one field in every lane."""
    kind, offset = cast(Any, lanes.dtype.fields)[name]
    return np.frombuffer(lanes, dtype=kind, count=LANES, offset=LANES * offset)


@_intrinsic
def put(typing: Any, lanes: Any, lane: Any, record: Any) -> Any:
    """Copy a record into a lane."""
    return types.none(lanes, types.intp, record), partial(_emit_copy, into_lane=True)


@_intrinsic
def take(typing: Any, lanes: Any, lane: Any, record: Any) -> Any:
    """Copy a lane into a record."""
    return types.none(lanes, types.intp, record), partial(_emit_copy, into_lane=False)


@_intrinsic
def repeat(typing: Any, function: Any, most: Any, lanes: Any, tables: Any) -> Any:
    """Call `function(lane, *tables)` in all lanes, until it is true in some or `most` times.

    `tables` is a tuple of arrays of records, which every lane reads.

    Returns:
        How many times it was called, and a bit mask of the lanes in which it was last true.
    """
    return types.UniTuple(types.int64, 2)(function, types.int64, lanes, tables), _emit_repeat


def _emit_copy(context: Any, builder: Any, signature: Any, arguments: Any, into_lane: bool) -> Any:
    """Emit the code of `put` or `take`, which copies a record one field at a time.

    It has a loop for each size of field. Code for every field would be much slower to compile.
    """
    lanes_type, _, record_type = signature.args
    lanes, lane, record = arguments
    start = context.make_array(lanes_type)(context, builder, lanes).data
    for stored, offsets in _offsets_by_size(context, record_type).items():
        listed = cgutils.create_constant_array(WIDE, offsets)
        table = cgutils.global_constant(builder, "offsets", listed)
        with cgutils.for_range(builder, WIDE(len(offsets))) as loop:
            offset = builder.load(cgutils.gep(builder, table, 0, loop.index))
            in_first_lane = _address(builder, start, builder.mul(WIDE(LANES), offset), stored)
            in_lane = builder.gep(in_first_lane, [lane])
            in_record = _address(builder, record, offset, stored)
            if into_lane:
                builder.store(builder.load(in_record, align=1), in_lane, align=1)
            else:
                builder.store(builder.load(in_lane, align=1), in_record, align=1)
    return context.get_dummy_value()


def _offsets_by_size(context: Any, record_type: Any) -> dict[ir.Type, list[int]]:
    """The offsets of a record's numbers, under the integer type that has their size."""
    offsets = defaultdict(list)

    def note(offset: int, kind: Any) -> None:
        size = context.get_abi_sizeof(context.get_data_type(kind))
        offsets[ir.IntType(size * _BYTE.width)].append(offset)

    _map_fields(record_type, note)
    return offsets


def _emit_repeat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the code of `repeat`: load the lanes, loop, and store the fields that may change."""
    function_type, _, lanes_type, table_types = signature.args
    _, most, lanes, table_tuple = arguments
    start = context.make_array(lanes_type)(context, builder, lanes).data
    lane, addresses = _load_lanes(context, builder, lanes_type.dtype, start)
    arrays = cgutils.unpack_tuple(builder, table_tuple)
    tables = [
        _table(context, builder, kind, array)
        for kind, array in zip(table_types, arrays, strict=True)
    ]

    calls = cgutils.alloca_once_value(builder, WIDE(0))
    true_lanes = cgutils.alloca_once_value(builder, WIDE(0))
    with cgutils.for_range(builder, most) as loop:
        result = Vectoriser(builder, function_type.dispatcher).run(lane, *tables)
        bits = Vectors(builder).bits(result)
        builder.store(builder.add(loop.index, WIDE(1)), calls)
        builder.store(builder.zext(bits, WIDE), true_lanes)
        with builder.if_then(cgutils.is_true(builder, bits), likely=False):
            loop.do_break()

    _store_lanes(builder, addresses)
    returned = [builder.load(calls), builder.load(true_lanes)]
    return context.make_tuple(builder, signature.return_type, returned)


def _load_lanes(
    context: Any, builder: ir.IRBuilder, record_type: Any, start: ir.Value
) -> tuple[Any, dict[Variable, ir.Value]]:
    """Load each field of the lanes into a variable.

    Returns:
        The variables in the shape of the record, and the address that each was loaded from.
    """
    addresses = {}

    def load(offset: int, kind: Any) -> Variable:
        stored = context.get_data_type(kind)
        if kind == types.boolean:
            held = FLAG
        elif stored in (WIDE, REAL):
            held = stored
        else:
            held = WHOLE
        variable = Variable(builder, held)
        address = _address(builder, start, LANES * offset, ir.VectorType(stored, LANES))
        addresses[variable] = address
        value = Vectors(builder).convert(builder.load(address, align=1), held)
        builder.store(value, variable.place)
        return variable

    return _map_fields(record_type, load), addresses


def _store_lanes(builder: ir.IRBuilder, addresses: dict[Variable, ir.Value]) -> None:
    """Write each variable that the function assigns back to its address, in its stored type."""
    for variable, address in addresses.items():
        if variable.assigned:
            stored = address.type.pointee.element
            value = Vectors(builder).convert(builder.load(variable.place), stored)
            builder.store(value, address, align=1)


def _table(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Table:
    """An array of records, as the vectoriser reads it: one record at a time, for all lanes."""
    array = context.make_array(kind)(context, builder, value)

    def load(index: ir.Value, offset: int, field: Any) -> ir.Value:
        stored = context.get_data_type(field)
        row = builder.gep(array.data, [index])
        number = builder.load(_address(builder, row, offset, stored), align=1)
        return builder.sext(number, WHOLE) if stored == _BYTE else number

    return Table(array.nitems, lambda index: _map_fields(kind.dtype, partial(load, index)))


def _map_fields(kind: Any, visit: Callable[[int, Any], Any], offset: int = 0) -> Any:
    """Call `visit(offset, kind)` for each number in a Numba record type, however nested.

    The results come in the record's shape, with a dict for a record and a tuple for an array.
    """
    if isinstance(kind, types.Record):
        return {
            name: _map_fields(kind.typeof(name), visit, offset + kind.offset(name))
            for name in kind.fields
        }
    if isinstance(kind, types.NestedArray):
        count, *rest = kind.shape
        row = types.NestedArray(kind.dtype, tuple(rest)) if rest else kind.dtype
        return tuple(_map_fields(row, visit, offset + i * kind.strides[0]) for i in range(count))
    return visit(offset, kind)


def _address(builder: ir.IRBuilder, start: ir.Value, offset: Any, kind: ir.Type) -> ir.Value:
    """A pointer to a value of type `kind`, `offset` bytes after `start`."""
    first = builder.bitcast(start, _BYTE.as_pointer())
    return builder.bitcast(cgutils.gep_inbounds(builder, first, offset), kind.as_pointer())
