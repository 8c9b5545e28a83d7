"""Compiling the rules, as they are written, for all lanes at once.

Every lane goes through both sides of an `if`, and a mask says which lanes an assignment is for.
A side that no lane takes is jumped over, so a power costs next to nothing unless someone has it.
LLVM's own vectoriser makes no such jumps, and with all 19 powers gains less than half as much.
"""

import ast
import builtins
import inspect
import operator
import textwrap
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, NamedTuple, NoReturn

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from duel_env.jit.simd.vectors import FLAG, FUNCTIONS, LANES, WHOLE, Vectors, is_shared, kind_of

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}
_RESULT, _RETURNED = "the result", "has returned"  # No variable can have these names.


class Variable:
    """A number for each lane."""

    def __init__(self, builder: ir.IRBuilder, kind: ir.Type) -> None:
        self.kind, self.assigned = kind, False
        self.place = cgutils.alloca_once(builder, ir.VectorType(kind, LANES), zfill=True)


class Table(NamedTuple):
    """Records that all lanes share, which a `for` goes through."""

    length: ir.Value
    row: Callable[[ir.Value], Any]


class _Shelf(tuple[Any, ...]):
    """A tuple of whole numbers that is also in memory, for an index known only as it runs."""

    place: ir.Value


class Vectoriser(ast.NodeVisitor):
    """Writes out one call, and its callees. A record is a dict here, and an array a tuple."""

    def __init__(self, builder: ir.IRBuilder, function: Any, mask: Any = True) -> None:
        self._builder, self._vectors = builder, Vectors(builder)
        self._mask = self._callers_mask = mask
        self._tree = _tree_of(function.py_func)
        self._names: ChainMap[str, Any] = ChainMap({}, function.py_func.__globals__, vars(builtins))

    def run(self, *arguments: Any) -> Any:
        names = _find(self._tree, ast.Name)
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        for parameter, argument in zip(self._tree.args.args, arguments, strict=True):
            bind = self._set if parameter.arg in assigned else self._names.__setitem__
            bind(parameter.arg, argument)
        self._set(_RETURNED, False)
        self._block(self._tree.body)
        return self._read(self._names.get(_RESULT))

    def generic_visit(self, node: ast.AST) -> NoReturn:
        self._refuse(f"`{ast.unparse(node)}`")

    def _refuse(self, what: str) -> NoReturn:
        raise NotImplementedError(f"{self._tree.name} cannot run in lanes, because of {what}")

    # Masks and variables.

    @contextmanager
    def _where(self, condition: ir.Value, jump: bool = False) -> Iterator[None]:
        """Narrow the mask for the block. With `jump`, it is jumped over if no lane is left."""
        builder, outer = self._builder, self._mask
        if is_shared(condition):
            jump = True
        else:
            self._mask = self._narrowed(condition)
            condition = self._vectors.bits(self._mask)
        with builder.if_then(cgutils.is_true(builder, condition)) if jump else nullcontext():
            yield
        self._mask = outer

    def _narrowed(self, condition: Any) -> ir.Value:
        # Not `&`: a lane outside the mask may have divided by 0, which would spoil all of them.
        return self._vectors.select(self._mask, self._vectors.convert(condition, FLAG), False)

    def _not(self, value: Any) -> Any:
        return self._vectors.apply(operator.not_, value)

    def _read(self, value: Any) -> Any:
        return self._builder.load(value.place) if isinstance(value, Variable) else value

    def _value(self, node: ast.AST) -> Any:
        return self._read(self.visit(node))

    def _write(self, target: Variable, value: Any, mask: Any = True) -> None:
        new = self._vectors.convert(value, target.kind)
        self._builder.store(self._vectors.select(mask, new, self._read(target)), target.place)
        target.assigned = True

    def _set(self, name: str, value: Any) -> None:
        own = self._names.maps[0]
        if isinstance(value, dict | tuple):
            if name in own:
                self._refuse(f"a second value for `{name}`")
            own[name] = self._shelve(value) if isinstance(value, tuple) else value
            return
        if name not in own:
            own[name] = Variable(self._builder, kind_of(value))
        if own[name].kind != kind_of(value):
            self._refuse(f"a second type for `{name}`")
        # No lane outside the caller's mask will read it.
        self._write(own[name], value, True if self._mask is self._callers_mask else self._mask)

    def _shelve(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        if not all(isinstance(i, ir.Value | int | np.int32) and kind_of(i) == WHOLE for i in items):
            return items
        shelf, builder = _Shelf(items), self._builder
        shelf.place = cgutils.alloca_once(builder, ir.VectorType(WHOLE, LANES), len(items))
        for at, item in enumerate(items):
            builder.store(self._vectors.convert(item, WHOLE), cgutils.gep(builder, shelf.place, at))
        return shelf

    def _assign(self, target: ast.AST, value: Any) -> None:
        if isinstance(target, ast.Name):
            self._set(target.id, value)
        elif isinstance(target, ast.Tuple):
            for each, part in zip(target.elts, value, strict=True):
                self._assign(each, part)
        else:
            self._write(self.visit(target), value, self._mask)

    # Statements.

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for place, now in enumerate(statements):
            rest = statements[place + 1 :]
            if isinstance(now, ast.If) and isinstance(now.body[-1], ast.Return):
                self.visit(ast.If(now.test, now.body, [*now.orelse, *rest]))
                return
            self.visit(now)
            if rest and _find(now, ast.Return):
                with self._where(self._not(self._read(self._names[_RETURNED]))):
                    self._block(rest)
                return

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self._value(node.value)
        for target in node.targets:
            self._assign(target, value)

    def visit_AnnAssign(self, node: Any) -> None:
        self._assign(node.target, self._value(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._assign(node.target, self._apply(node.op, node.target, node.value))

    def visit_Return(self, node: ast.Return) -> None:
        if node.value:
            self._set(_RESULT, self._value(node.value))
        self._set(_RETURNED, True)

    def visit_If(self, node: ast.If) -> None:
        condition = self._value(node.test)
        # A short body costs less than a jump that the processor did not foresee.
        with self._where(condition, jump=len(node.body) > 1 or bool(_find(node.body[0], ast.Call))):
            self._block(node.body)
        with self._where(self._not(condition)):
            self._block(node.orelse)

    def visit_While(self, node: ast.While) -> None:
        self._builder.branch(top := self._builder.append_basic_block())
        self._builder.position_at_end(top)
        with self._where(self._value(node.test), jump=True):
            self._loop_body(node)
            self._builder.branch(top)

    def visit_For(self, node: ast.For) -> None:
        table: Table = self.visit(node.iter)
        with cgutils.for_range(self._builder, table.length) as loop:
            self._assign(node.target, table.row(loop.index))
            self._loop_body(node)

    def _loop_body(self, loop: ast.While | ast.For) -> None:
        if loop.orelse or _find(loop, ast.Return):
            self._refuse("a loop with a `return` or an `else`")
        self._block(loop.body)

    # Expressions.

    def _apply(self, operation: ast.AST, *operands: ast.AST) -> Any:
        if type(operation) not in _OPERATORS:
            self._refuse(f"the operator {type(operation).__name__}")
        return self._vectors.apply(_OPERATORS[type(operation)], *map(self._value, operands))

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        return self._names[node.id]

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return tuple(map(self._value, node.elts))

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        owner = self.visit(node.value)
        return owner[node.attr] if isinstance(owner, dict) else getattr(owner, node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        items, index = self.visit(node.value), self._value(node.slice)
        if isinstance(index, int):
            return items[index]
        if not (isinstance(items, _Shelf) and is_shared(index)):
            self.generic_visit(node)
        return self._builder.load(self._builder.gep(items.place, [index]))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self._apply(node.op, node.operand)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._apply(node.op, node.left, node.right)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) > 1:
            self.generic_visit(node)
        return self._apply(node.ops[0], node.left, *node.comparators)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        """Gives True or False, and not one of its operands."""
        first, *others = node.values
        so_far, holds = self._value(first), Variable(self._builder, FLAG)
        rest = ast.BoolOp(node.op, others) if len(others) > 1 else others[0]
        if isinstance(node.op, ast.Or):
            with self._where(self._not(so_far)):
                self._write(holds, self._value(rest))
            return self._vectors.select(so_far, True, self._read(holds))
        self._write(holds, False)
        with self._where(so_far, jump=bool(_find(node, ast.Call))):
            self._write(holds, self._narrowed(self._value(rest)))
        return self._read(holds)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        condition = self._vectors.convert(self._value(node.test), FLAG)
        with self._where(condition):
            chosen = self._value(node.body)
        with self._where(self._not(condition)):
            other = self._value(node.orelse)
        return self._vectors.select(condition, chosen, other)

    def visit_Call(self, node: ast.Call) -> Any:
        function, arguments = self.visit(node.func), [self._value(each) for each in node.args]
        if node.keywords:
            self.generic_visit(node)
        if hasattr(function, "py_func"):
            return Vectoriser(self._builder, function, self._mask).run(*arguments)
        if function is len:
            return arguments[0].length
        if function not in FUNCTIONS:
            self.generic_visit(node)
        return self._vectors.apply(function, *arguments)


@cache
def _tree_of(function: Callable[..., Any]) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]


def _find(node: ast.AST, kind: type) -> list[Any]:
    return [each for each in ast.walk(node) if isinstance(each, kind)]
