"""A small compiler from the Python source of the rules to LLVM vector instructions.

It plays one fight in each "lane", or element, of a vector. The method is if-conversion, as in SPMD
compilers: every lane goes through both sides of an `if`, and a "mask" says which lanes an
assignment is for. Every call is inlined. Python that it does not know raises NotImplementedError.

A side that no lane takes is jumped over, so a hero's power costs next to nothing unless someone has
it. LLVM's own vectoriser makes no such jumps, and with all 19 powers gains less than half as much.
"""

import ast
import builtins
import inspect
import operator
import textwrap
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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

# Two hidden variables of each call. The spaces keep them apart from any in the source.
_RESULT = "the result"
_RETURNED = "has returned"


class Variable:
    """A stack slot that holds a number for each lane.

    Attributes:
        kind: The type of one lane's number.
        assigned: Whether any code that writes to it has been emitted.
        place: The pointer to the slot.
    """

    def __init__(self, builder: ir.IRBuilder, kind: ir.Type) -> None:
        self.kind = kind
        self.assigned = False
        self.place = cgutils.alloca_once(builder, ir.VectorType(kind, LANES), zfill=True)


class Table(NamedTuple):
    """An array of records that all lanes share. It is the only thing that a `for` can go through.

    Attributes:
        length: The number of records, known at run time.
        row: Emits the loads of the record at an index, and returns its fields.
    """

    length: ir.Value
    row: Callable[[ir.Value], Any]


class _StoredTuple(tuple[Any, ...]):
    """A tuple of whole numbers that is also on the stack, so that it can be indexed at run time."""

    place: ir.Value


class Vectoriser(ast.NodeVisitor):
    """Emits the instructions for one call of a function, with those of all that it calls.

    Visiting an expression gives a Python constant, an LLVM value or a `Variable`. A record is a
    dict of those, and a fixed array is a tuple.

    Args:
        builder: Where the instructions go.
        function: A compiled function, whose Python source is its `py_func`.
        mask: The lanes that make the call. True stands for all.
    """

    def __init__(self, builder: ir.IRBuilder, function: Any, mask: Any = True) -> None:
        self._builder = builder
        self._vectors = Vectors(builder)
        self._callers_mask = mask
        self._mask = mask  # The lanes that the code being emitted is for.
        self._tree = _tree_of(function.py_func)
        self._locals: dict[str, Any] = {}
        self._names = ChainMap(self._locals, function.py_func.__globals__, vars(builtins))

    def run(self, *arguments: Any) -> Any:
        """Emit the function's body for these arguments, and give what it returns."""
        names = _find(self._tree, ast.Name)
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        for parameter, argument in zip(self._tree.args.args, arguments, strict=True):
            if parameter.arg in assigned:
                self._set(parameter.arg, argument)
            else:  # It needs no variable, so a constant stays a constant.
                self._locals[parameter.arg] = argument
        self._set(_RETURNED, value=False)
        self._block(self._tree.body)
        return self._read(self._names.get(_RESULT))

    def generic_visit(self, node: ast.AST) -> NoReturn:
        self._refuse(f"`{ast.unparse(node)}`")

    def _refuse(self, what: str) -> NoReturn:
        raise NotImplementedError(f"{self._tree.name} cannot run in lanes, because of {what}")

    # Masks and variables.

    @contextmanager
    def _masked(self, condition: ir.Value, jump: bool = False) -> Iterator[None]:
        """Emit the block's code for only the lanes where `condition` holds.

        With `jump`, that code is jumped over when no lane is left. A condition that is one value
        for all lanes needs no mask, and is always a jump.
        """
        builder = self._builder
        outer_mask = self._mask
        if is_shared(condition):
            jump = True
        else:
            self._mask = self._narrowed(condition)
            condition = self._vectors.bits(self._mask)
        if jump:
            with builder.if_then(cgutils.is_true(builder, condition)):
                yield
        else:
            yield
        self._mask = outer_mask

    def _narrowed(self, condition: Any) -> ir.Value:
        """The lanes of the current mask in which `condition` holds."""
        # Not `&`: a lane outside the mask may have divided by 0, which would spoil all of them.
        holds = self._vectors.convert(condition, FLAG)
        return self._vectors.select(self._mask, holds, other=False)

    def _not(self, value: Any) -> Any:
        return self._vectors.apply(operator.not_, value)

    def _read(self, value: Any) -> Any:
        """Load a `Variable`. Anything else is already a value."""
        return self._builder.load(value.place) if isinstance(value, Variable) else value

    def _value(self, node: ast.AST) -> Any:
        return self._read(self.visit(node))

    def _write(self, target: Variable, value: Any, mask: Any = True) -> None:
        """Store a value in the lanes of `mask`. The others keep what they had."""
        new = self._vectors.convert(value, target.kind)
        self._builder.store(self._vectors.select(mask, new, self._read(target)), target.place)
        target.assigned = True

    def _set(self, name: str, value: Any) -> None:
        """Assign to a local name. A number keeps its first type, and anything else its value."""
        if isinstance(value, dict | tuple):
            if name in self._locals:
                self._refuse(f"a second value for `{name}`")
            self._locals[name] = self._store_tuple(value) if isinstance(value, tuple) else value
            return
        if name not in self._locals:
            self._locals[name] = Variable(self._builder, kind_of(value))
        variable = self._locals[name]
        if variable.kind != kind_of(value):
            self._refuse(f"a second type for `{name}`")
        # Outside any branch no mask is needed: no lane outside the caller's will read a local.
        mask = True if self._mask is self._callers_mask else self._mask
        self._write(variable, value, mask)

    def _store_tuple(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        """Copy a tuple of whole numbers to the stack. Any other tuple is given back as it is."""
        if not all(_is_whole(item) for item in items):
            return items
        builder = self._builder
        stored = _StoredTuple(items)
        stored.place = cgutils.alloca_once(builder, ir.VectorType(WHOLE, LANES), size=len(items))
        for index, item in enumerate(items):
            vector = self._vectors.convert(item, WHOLE)
            builder.store(vector, cgutils.gep(builder, stored.place, index))
        return stored

    def _assign(self, target: ast.AST, value: Any) -> None:
        """Assign to a name, a tuple of targets, or a record's field."""
        if isinstance(target, ast.Name):
            self._set(target.id, value)
        elif isinstance(target, ast.Tuple):
            for each, part in zip(target.elts, value, strict=True):
                self._assign(each, part)
        else:
            self._write(self.visit(target), value, self._mask)

    # Statements.

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        """Emit statements in order. Lanes that have returned are masked out of those after."""
        for index, statement in enumerate(statements):
            rest = statements[index + 1 :]
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
                # What follows an `if` that ends by returning is the same as its `else`.
                self.visit(ast.If(statement.test, statement.body, [*statement.orelse, *rest]))
                return
            self.visit(statement)
            if rest and _find(statement, ast.Return):
                has_returned = self._read(self._names[_RETURNED])
                with self._masked(self._not(has_returned)):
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
        self._set(_RETURNED, value=True)

    def visit_If(self, node: ast.If) -> None:
        condition = self._value(node.test)
        # A short body costs less than a jump that the processor did not foresee.
        is_long = len(node.body) > 1 or bool(_find(node.body[0], ast.Call))
        with self._masked(condition, jump=is_long):
            self._block(node.body)
        with self._masked(self._not(condition)):
            self._block(node.orelse)

    def visit_While(self, node: ast.While) -> None:
        """Loop for as long as the test holds in any lane."""
        top = self._builder.append_basic_block()
        self._builder.branch(top)
        self._builder.position_at_end(top)
        with self._masked(self._value(node.test), jump=True):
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
        values = [self._value(operand) for operand in operands]
        return self._vectors.apply(_OPERATORS[type(operation)], *values)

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
        """An index must be a constant, or else the same in all lanes and into a stored tuple."""
        items = self.visit(node.value)
        index = self._value(node.slice)
        if isinstance(index, int):
            return items[index]
        if not (isinstance(items, _StoredTuple) and is_shared(index)):
            self.generic_visit(node)
        return self._builder.load(self._builder.gep(items.place, [index]))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self._apply(node.op, node.operand)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._apply(node.op, node.left, node.right)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) > 1:
            self.generic_visit(node)
        return self._apply(node.ops[0], node.left, node.comparators[0])

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        """A short-circuit `and` or `or`. Unlike Python's, it gives a flag and not an operand."""
        first, *others = node.values
        so_far = self._value(first)
        holds = Variable(self._builder, FLAG)
        rest = ast.BoolOp(node.op, others) if len(others) > 1 else others[0]
        if isinstance(node.op, ast.Or):
            with self._masked(self._not(so_far)):
                self._write(holds, self._value(rest))
            return self._vectors.select(so_far, chosen=True, other=self._read(holds))
        self._write(holds, value=False)
        with self._masked(so_far, jump=bool(_find(node, ast.Call))):
            self._write(holds, self._narrowed(self._value(rest)))
        return self._read(holds)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        condition = self._vectors.convert(self._value(node.test), FLAG)
        with self._masked(condition):
            chosen = self._value(node.body)
        with self._masked(self._not(condition)):
            other = self._value(node.orelse)
        return self._vectors.select(condition, chosen, other)

    def visit_Call(self, node: ast.Call) -> Any:
        """Inline a compiled function, or apply `len` or one of `FUNCTIONS`."""
        function = self.visit(node.func)
        arguments = [self._value(each) for each in node.args]
        if node.keywords:
            self.generic_visit(node)
        if hasattr(function, "py_func"):
            return Vectoriser(self._builder, function, self._mask).run(*arguments)
        if function is len:
            return arguments[0].length
        if function not in FUNCTIONS:
            self.generic_visit(node)
        return self._vectors.apply(function, *arguments)


def _is_whole(value: Any) -> bool:
    return isinstance(value, ir.Value | int | np.int32) and kind_of(value) == WHOLE


@cache
def _tree_of(function: Callable[..., Any]) -> Any:
    """The syntax tree of a function's `def`."""
    return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]


def _find(node: ast.AST, kind: type) -> list[Any]:
    """All the nodes of one class in a tree."""
    return [each for each in ast.walk(node) if isinstance(each, kind)]
