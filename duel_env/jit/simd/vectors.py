"""Python's arithmetic, on LLVM vectors with an element for each lane.

Whole numbers have 32 bits, which the limits on stats allow. Those of 64 are the dice's: unsigned.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

LANES = 32

FLAG, WHOLE, WIDE, REAL = _KINDS = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.DoubleType()

# For whole numbers, and then for real ones.
_INSTRUCTIONS: dict[Callable[..., Any], tuple[str, ...]] = {
    operator.add: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.and_: ("and_",),
    operator.or_: ("or_",),
    operator.xor: ("xor",),
    operator.lshift: ("shl",),
}
_COMPARISONS: dict[Callable[..., Any], str] = {
    operator.eq: "==",
    operator.ne: "!=",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
}
_CONVERSIONS: dict[Callable[..., Any], ir.Type] = {
    bool: FLAG,
    int: WHOLE,
    np.int32: WHOLE,
    np.int64: WIDE,
    np.uint64: WIDE,
    float: REAL,
}
FUNCTIONS = {min, max, *_CONVERSIONS}


def kind_of(value: Any) -> ir.Type:
    if isinstance(value, ir.Value):
        return getattr(value.type, "element", value.type)
    return _CONVERSIONS[type(value)]


def is_shared(value: ir.Value) -> bool:
    """Whether it is one number for all lanes, and not a vector."""
    return not isinstance(value.type, ir.VectorType)


class Vectors:
    """An operand is a vector, a shared LLVM value or a Python number."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self._builder = builder

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        if not any(isinstance(each, ir.Value) for each in operands):
            return function(*operands)
        if len(operands) == 2:
            return self._binary(function, *operands)
        [value] = operands
        if function is operator.not_:
            return self._builder.icmp_unsigned("==", value, value.type(None))
        if function is operator.neg:
            return self._builder.neg(value)
        if function is operator.invert:
            return self._builder.not_(value)
        return self.convert(value, _CONVERSIONS[function])

    def convert(self, value: Any, kind: ir.Type) -> ir.Value:
        """The value as a vector of that kind."""
        builder, wanted, present = self._builder, ir.VectorType(kind, LANES), kind_of(value)
        if not isinstance(value, ir.Value):
            return wanted([{FLAG: bool, REAL: float}.get(kind, int)(value)] * LANES)
        if is_shared(value):
            first = builder.insert_element(ir.VectorType(present, LANES)(None), value, WHOLE(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(WHOLE, LANES)(None))
        if present == kind:
            return value
        if kind == FLAG:
            return builder.icmp_unsigned("!=", value, value.type(None))
        if present == REAL:
            return builder.fptosi(value, wanted)
        if kind == REAL:
            return (builder.sitofp if present == WHOLE else builder.uitofp)(value, wanted)
        if kind.width < present.width:
            return builder.trunc(value, wanted)
        return (builder.zext if present == FLAG else builder.sext)(value, wanted)

    def select(self, condition: Any, chosen: Any, other: Any) -> ir.Value:
        return self._builder.select(self.convert(condition, FLAG), *self._alike(chosen, other))

    def bits(self, condition: Any) -> ir.Value:
        """A mask as one shared number, with a bit for each lane."""
        return self._builder.bitcast(self.convert(condition, FLAG), ir.IntType(LANES))

    def _alike(self, *operands: Any, least: ir.Type = FLAG) -> list[ir.Value]:
        kind = max(least, *map(kind_of, operands), key=_KINDS.index)
        return [self.convert(each, kind) for each in operands]

    def _binary(self, function: Callable[..., Any], left: Any, right: Any) -> ir.Value:
        builder = self._builder
        if function in (min, max):
            is_less = self._binary(operator.lt, left, right)
            return self.select(is_less, *((left, right) if function is min else (right, left)))
        if function is operator.truediv:
            return builder.fdiv(*self._alike(left, right, least=REAL))
        if function is operator.floordiv:
            return self._floor_divide(left, right)
        least = FLAG if function in (operator.and_, operator.or_) else WHOLE
        left, right = self._alike(left, right, least=least)
        kind = kind_of(left)
        if function in _COMPARISONS:
            compare = {WHOLE: builder.icmp_signed, WIDE: builder.icmp_unsigned}
            return compare.get(kind, builder.fcmp_ordered)(_COMPARISONS[function], left, right)
        if function is operator.rshift:
            return (builder.lshr if kind == WIDE else builder.ashr)(left, right)
        return getattr(builder, _INSTRUCTIONS[function][kind == REAL])(left, right)

    def _floor_divide(self, left: Any, right: Any) -> ir.Value:
        """No processor divides vectors of whole numbers. Real ones are exact for 32 bits."""
        if isinstance(right, int) and right > 0 and right.bit_count() == 1:
            return self._binary(operator.rshift, left, right.bit_length() - 1)
        ratio = self._binary(operator.truediv, left, right)
        signature, name = ir.FunctionType(ratio.type, [ratio.type]), f"llvm.floor.v{LANES}f64"
        floor = cgutils.get_or_insert_function(self._builder.module, signature, name)
        return self.convert(self._builder.call(floor, [ratio]), WHOLE)
