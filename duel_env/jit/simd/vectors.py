"""Python's arithmetic, emitted as LLVM vector instructions.

A "lane" is one element of a vector, and holds one fight's value. A "shared" value is an LLVM scalar
that is the same for every lane. The "kind" of a value is the type of one of its elements.

Whole numbers are signed and have 32 bits, which the limits on stats allow. Those of 64 bits are for
the random generator, and are unsigned.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

LANES = 32

FLAG = ir.IntType(1)
WHOLE = ir.IntType(32)
WIDE = ir.IntType(64)
REAL = ir.DoubleType()
_KINDS = (FLAG, WHOLE, WIDE, REAL)  # Operands of two kinds are promoted to the later one.

# The method of `IRBuilder` for each operator.
_INTEGER_INSTRUCTIONS: dict[Callable[..., Any], str] = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
}
_REAL_INSTRUCTIONS: dict[Callable[..., Any], str] = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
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
FUNCTIONS = {min, max, *_CONVERSIONS}  # Those that vectorised code may call.


def kind_of(value: Any) -> ir.Type:
    """The kind of a vector, a shared value or a Python number."""
    if isinstance(value, ir.Value):
        return getattr(value.type, "element", value.type)
    return _CONVERSIONS[type(value)]


def is_shared(value: ir.Value) -> bool:
    """Whether it is one number for all lanes, and not a vector."""
    return not isinstance(value.type, ir.VectorType)


@cache  # LLVM is given text, and a vector's is slow to write.
def _constant(number: float, kind: ir.Type) -> ir.Value:
    """A vector with a Python number in every lane."""
    python_type = {FLAG: bool, REAL: float}.get(kind, int)
    return ir.VectorType(kind, LANES)([python_type(number)] * LANES)


class Vectors:
    """Emits operations. An operand is a vector, a shared value or a Python number."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self._builder = builder

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """Apply an operator or one of `FUNCTIONS`. Python numbers alone are computed at once."""
        if not any(isinstance(each, ir.Value) for each in operands):
            return function(*operands)
        if len(operands) == 2:
            return self._binary(function, *operands)
        [value] = operands
        if function is operator.not_:
            return self._builder.icmp_unsigned("==", value, value.type(None))  # None is zero.
        if function is operator.neg:
            return self._builder.neg(value)
        if function is operator.invert:
            return self._builder.not_(value)
        return self.convert(value, _CONVERSIONS[function])

    def convert(self, value: Any, kind: ir.Type) -> ir.Value:
        """The value as a vector of that kind."""
        builder = self._builder
        wanted = ir.VectorType(kind, LANES)
        present = kind_of(value)
        if not isinstance(value, ir.Value):
            return _constant(value, kind)
        if is_shared(value):
            value = self._broadcast(value)
        if present == kind:
            return value
        if kind == FLAG:
            return builder.icmp_unsigned("!=", value, value.type(None))
        if present == REAL:
            return builder.fptosi(value, wanted)
        if kind == REAL:
            to_real = builder.sitofp if present == WHOLE else builder.uitofp
            return to_real(value, wanted)
        if kind.width < present.width:
            return builder.trunc(value, wanted)
        extend = builder.zext if present == FLAG else builder.sext
        return extend(value, wanted)

    def select(self, condition: Any, chosen: Any, other: Any) -> ir.Value:
        """`chosen if condition else other`, lane by lane."""
        mask = self.convert(condition, FLAG)
        chosen, other = self._promote(chosen, other)
        return self._builder.select(mask, chosen, other)

    def bits(self, condition: Any) -> ir.Value:
        """A mask as one shared number, with a bit for each lane."""
        return self._builder.bitcast(self.convert(condition, FLAG), ir.IntType(LANES))

    def _broadcast(self, shared: ir.Value) -> ir.Value:
        """A vector with a shared value in every lane: put in lane 0, and shuffled to the rest."""
        empty = ir.VectorType(kind_of(shared), LANES)(None)
        first = self._builder.insert_element(empty, shared, WHOLE(0))
        all_from_lane_0 = ir.VectorType(WHOLE, LANES)(None)
        return self._builder.shuffle_vector(first, first, all_from_lane_0)

    def _promote(self, left: Any, right: Any, least: ir.Type = FLAG) -> tuple[ir.Value, ir.Value]:
        """Both operands as vectors of one kind, which is `least` or a later one."""
        kind = max(least, kind_of(left), kind_of(right), key=_KINDS.index)
        return self.convert(left, kind), self.convert(right, kind)

    def _binary(self, function: Callable[..., Any], left: Any, right: Any) -> ir.Value:
        builder = self._builder
        if function is min:
            return self.select(self._binary(operator.lt, left, right), left, right)
        if function is max:
            return self.select(self._binary(operator.lt, left, right), right, left)
        if function is operator.truediv:
            left, right = self._promote(left, right, least=REAL)
            return builder.fdiv(left, right)
        if function is operator.floordiv:
            return self._floor_divide(left, right)
        least = FLAG if function in (operator.and_, operator.or_) else WHOLE
        left, right = self._promote(left, right, least=least)
        kind = kind_of(left)
        if function in _COMPARISONS:
            return self._compare(_COMPARISONS[function], left, right)
        if function is operator.rshift:
            shift = builder.lshr if kind == WIDE else builder.ashr
            return shift(left, right)
        instructions = _REAL_INSTRUCTIONS if kind == REAL else _INTEGER_INSTRUCTIONS
        return getattr(builder, instructions[function])(left, right)

    def _compare(self, symbol: str, left: ir.Value, right: ir.Value) -> ir.Value:
        kind = kind_of(left)
        if kind == WHOLE:
            return self._builder.icmp_signed(symbol, left, right)
        if kind == WIDE:
            return self._builder.icmp_unsigned(symbol, left, right)
        return self._builder.fcmp_ordered(symbol, left, right)

    def _floor_divide(self, left: Any, right: Any) -> ir.Value:
        """`//` by a shift, or else through floats, which are exact for 32 bits.

        The processor has no instruction that divides vectors of whole numbers.
        """
        if isinstance(right, int) and right > 0 and right.bit_count() == 1:  # A power of 2.
            return self._binary(operator.rshift, left, right.bit_length() - 1)
        ratio = self._binary(operator.truediv, left, right)
        signature = ir.FunctionType(ratio.type, [ratio.type])
        name = f"llvm.floor.v{LANES}f64"
        floor = cgutils.get_or_insert_function(self._builder.module, signature, name)
        return self.convert(self._builder.call(floor, [ratio]), WHOLE)
