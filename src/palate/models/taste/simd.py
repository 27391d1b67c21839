"""Small vectors and matrices as values in compiled code, so that a step can read `P - square(k)`.

They hold 32-bit floats, have a size that is known when compiling, and live in SIMD registers.
`+ - * /` work lane by lane, and spread a number over all lanes. `a @ b` is a dot product, or a
vector times a matrix. `v[k]` reads a lane. Sums are always added up in the same order.

A symmetric matrix is held as its wrapped diagonals: lane i of row k is entry (i, i + k mod 16).
Nine rows then hold all of it, so it takes about half the memory and half the multiplications.

This file is to the model what `palate.compiled` is to the package: the only one that knows LLVM.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray

Vector: TypeAlias = Any
Matrix: TypeAlias = Any
Symmetric: TypeAlias = Any
Rows: TypeAlias = list[Any]
Emitter: TypeAlias = Callable[..., Any]

single: Callable[[float], Any] = np.float32
"""Narrows a number to 32 bits."""

LANES = 16  # The width of a plain array's row: one cache line, and one AVX-512 register.
DIAGONALS = LANES // 2 + 1  # The rows of a symmetric matrix.
FLOAT, INDEX = ir.FloatType(), ir.IntType(32)
FUSED = ("contract",)  # A product and a sum may become one instruction.


_LANE = np.arange(LANES)
_ENTRIES = _LANE, (_LANE + np.arange(DIAGONALS)[:, None]) % LANES


def packed(matrix: NDArray[Any]) -> NDArray[Any]:
    """A symmetric NumPy matrix as compiled code holds it."""
    return matrix[_ENTRIES]


def unpacked(diagonals: NDArray[Any]) -> NDArray[Any]:
    """The whole of a symmetric matrix, from its wrapped diagonals."""
    matrix = np.empty((LANES, LANES))
    matrix[_ENTRIES] = matrix.T[_ENTRIES] = diagonals
    return matrix


class Block(types.Type):  # type: ignore[misc]
    """Numba's type for `rows` vectors of `width` lanes. A vector is a block of one row."""

    def __init__(self, rows: int, width: int) -> None:
        self.rows, self.width = rows, width
        self.row = ir.VectorType(FLOAT, width)
        super().__init__(f"Block({rows}, {width})")


@register_model(Block)
class BlockModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(block.row, block.rows))


def _define(name: Any, result: Callable[..., Any], emit: Emitter, *accepts: Any) -> None:
    """Make `name` callable from compiled code. `result` gives its type, and `emit` its code."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = name

        def generic(self, given: Any, _: Any) -> Any:
            fits = len(given) == len(accepts) and all(map(isinstance, given, accepts))
            return result(*given)(*map(types.unliteral, given)) if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made = emit(builder, *map(partial(_operand, context, builder), signature.args, values))
        if not isinstance(made, list):
            return context.get_dummy_value() if made is None else made
        block = context.get_value_type(signature.return_type)(ir.Undefined)
        for index, row in enumerate(made):
            block = builder.insert_value(block, row, index)
        return block

    infer_global(name, types.Function(Typing))
    lower_builtin(name, *accepts)(lower)


def _operation(result: Callable[..., Any], *accepts: Any) -> Callable[[Emitter], Emitter]:
    """Compiled code calls the decorated function without its first argument, the builder."""

    def define(emit: Emitter) -> Emitter:
        _define(emit, result, emit, *accepts)
        return emit

    return define


def _operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A block as its rows, an array as pointers to its rows, and numbers as 32 bits."""
    if isinstance(kind, Block):
        return [builder.extract_value(value, index) for index in range(kind.rows)]
    if isinstance(kind, types.Array):
        block, data = _block_in(kind), context.make_array(kind)(context, builder, value).data
        first = builder.bitcast(data, block.row.as_pointer())
        return [builder.gep(first, [INDEX(index)]) for index in range(block.rows)]
    if isinstance(kind, types.BaseTuple):
        numbers = [builder.extract_value(value, index) for index in range(len(kind))]
        return [
            context.cast(builder, *pair, types.float32) for pair in zip(numbers, kind, strict=True)
        ]
    narrow = types.int32 if isinstance(kind, types.Integer) else types.float32
    return context.cast(builder, value, kind, narrow)


def _block_in(array: Any) -> Block:
    shape = array.shape if isinstance(array, types.NestedArray) else (LANES,)
    return Block(*(1, *shape)[-2:])


@_operation(_block_in, types.Array)
def load(builder: Any, pointers: Rows) -> Rows:
    """The value of a record's array field, or of a row of `LANES` floats."""
    return [builder.load(pointer, align=4) for pointer in pointers]


@_operation(lambda *_: types.none, types.Array, Block)
def store(builder: Any, pointers: Rows, rows: Rows) -> None:
    for pointer, row in zip(pointers, rows, strict=True):
        builder.store(row, pointer, align=4)


@_operation(lambda numbers: Block(1, len(numbers)), types.BaseTuple)
def vector(builder: Any, numbers: Rows) -> Rows:
    """A vector of the numbers in a tuple."""
    row = ir.VectorType(FLOAT, len(numbers))(ir.Undefined)
    for lane, number in enumerate(numbers):
        row = builder.insert_element(row, number, INDEX(lane))
    return [row]


@_operation(lambda _: Block(1, LANES), types.Float)
def filled(builder: Any, number: Any) -> Rows:
    """A vector with the number in each of its `LANES` lanes."""
    return [_spread(builder, number, LANES)]


@_operation(lambda block, *_: block, Block, types.Integer, types.Float)
def with_lane(builder: Any, rows: Rows, lane: Any, number: Any) -> Rows:
    """The vector with one lane replaced."""
    width = rows[0].type.count
    chosen = builder.icmp_signed("==", _lanes(range(width)), _spread(builder, lane, width))
    return [builder.select(chosen, _spread(builder, number, width), rows[0])]


@_operation(lambda block, _: block, Block, Block)
def where_positive(builder: Any, tests: Rows, rows: Rows) -> Rows:
    """The second vector where the first is above 0, and 0 elsewhere."""
    zero = rows[0].type(None)
    return [builder.select(builder.fcmp_ordered(">", tests[0], zero), rows[0], zero)]


@_operation(lambda block: block, Block)
def root(builder: Any, rows: Rows) -> Rows:
    """The square root of each lane."""
    kind = rows[0].type
    name = f"llvm.sqrt.v{kind.count}f32"
    function = get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
    return [builder.call(function, rows)]


@_operation(lambda left, right: Block(left.width, right.width), Block, Block)
def outer(builder: Any, left: Rows, right: Rows) -> Rows:
    return [_scaled(builder, right[0], left[0], lane) for lane in range(left[0].type.count)]


@_operation(lambda _: Block(DIAGONALS, LANES), Block)
def square(builder: Any, rows: Rows) -> Rows:
    """The symmetric matrix v vᵀ."""
    turns = (_turned(builder, rows[0], by) for by in range(DIAGONALS))
    return [builder.fmul(rows[0], turned, flags=FUSED) for turned in turns]


@_operation(lambda _: Block(DIAGONALS, LANES), Block)
def diagonal(builder: Any, rows: Rows) -> Rows:
    """The symmetric matrix with this vector on its diagonal."""
    zeros = rows[0].type([-0.0] * LANES)  # Adding −0 changes nothing, so it costs nothing.
    return rows + [zeros] * (DIAGONALS - 1)


def _product(builder: Any, left: Rows, right: Rows) -> Any:
    if len(right) == 1:
        return _dot(builder, left[0], right[0])
    if len(right) == DIAGONALS:
        terms = _symmetric_terms(builder, left[0], right)
    else:
        terms = [_scaled(builder, row, left[0], lane) for lane, row in enumerate(right)]
    sums = terms[:4]  # Four running sums, so that one need not wait for the last.
    for index, term in enumerate(terms[4:]):
        sums[index % 4] = builder.fadd(sums[index % 4], term, flags=FUSED)
    return [builder.fadd(builder.fadd(*sums[:2]), builder.fadd(*sums[2:]))]


def _symmetric_terms(builder: Any, row: Any, diagonals: Rows) -> Rows:
    """Each diagonal but the first and the last also stands for its mirror image."""
    times = partial(builder.fmul, flags=FUSED)
    above = [times(each, _turned(builder, row, by)) for by, each in enumerate(diagonals)]
    below = [_turned(builder, times(diagonals[by], row), -by) for by in range(1, DIAGONALS - 1)]
    return above + below


def _dot(builder: Any, left: Any, right: Any) -> Any:
    row = builder.fmul(left, right)
    while half := row.type.count // 2:
        halves = range(half), range(half, 2 * half)
        row = builder.fadd(*(builder.shuffle_vector(row, row, _lanes(part)) for part in halves))
    return builder.extract_element(row, INDEX(0))


def _lane_by_lane(instruction: str, builder: Any, *operands: Any) -> Rows:
    block = next(operand for operand in operands if isinstance(operand, list))
    left, right = (
        each
        if isinstance(each, list)
        else [_spread(builder, each, block[0].type.count)] * len(block)
        for each in operands
    )
    emit = getattr(builder, instruction)
    return [emit(*pair, flags=FUSED) for pair in zip(left, right, strict=True)]


def _scaled(builder: Any, row: Any, weights: Any, lane: int) -> Any:
    weight = builder.shuffle_vector(weights, weights, _lanes([lane] * row.type.count))
    return builder.fmul(weight, row, flags=FUSED)


def _turned(builder: Any, row: Any, by: int) -> Any:
    return builder.shuffle_vector(row, row, _lanes([(lane + by) % LANES for lane in range(LANES)]))


def _spread(builder: Any, number: Any, width: int) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, 1)(ir.Undefined), number, INDEX(0))
    return builder.shuffle_vector(single, single, _lanes([0] * width))


def _lanes(indices: Any) -> Any:
    return ir.VectorType(INDEX, len(indices))(list(indices))


def _lane(builder: Any, rows: Rows, lane: Any) -> Any:
    return builder.extract_element(rows[0], lane)


def _product_type(left: Block, right: Block) -> Any:
    return Block(1, right.width) if right.rows > 1 else types.float32


_define(operator.getitem, lambda *_: types.float32, _lane, Block, types.Integer)
_define(operator.matmul, _product_type, _product, Block, Block)
for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _emit = partial(_lane_by_lane, _instruction)
    for _operator in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_operator, lambda block, _: block, _emit, Block, Block)
        _define(_operator, lambda block, _: block, _emit, Block, types.Float)
        _define(_operator, lambda _, block: block, _emit, types.Float, Block)
