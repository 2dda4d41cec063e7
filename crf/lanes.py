"""Eight floats as one value, for kernels.

numba leaves short loops over tags scalar, which costs the CRF five times its speed. These intrinsics emit LLVM's
portable vector operations, which become AVX, SSE or NEON as the processor allows. Nothing is reordered or fused,
so sums are the same on each. An index counts from the start of a C-contiguous array, whatever its shape.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_BYTES, _SHORTS = (ir.VectorType(ir.IntType(bits), 4 * LANES) for bits in (8, 16))
_Emit = Callable[..., Any]


class _VectorType(types.Type):
    pass


_lanes, _counts = _VectorType("Lanes"), _VectorType("Counts")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _lanes else _SHORTS)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Any = _FLOATS) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _is_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return (_lanes(array, types.intp), emit) if _is_floats(array) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return (types.void(array, types.intp, _lanes), emit) if _is_floats(array) else None


@intrinsic
def no_counts(typing: Any) -> Any:
    """Zeros to add small integers to: 32 of them, of 16 bits."""
    return _counts(), lambda context, builder, signature, values: ir.Constant(_SHORTS, None)


@intrinsic
def add_bytes(typing: Any, counts: Any, array: Any, index: Any) -> Any:
    """The counts, plus 32 values of an int8 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, array, values[1], values[2], _BYTES), align=1)
        return builder.add(values[0], builder.sext(loaded, _SHORTS))

    return (_counts(_counts, array, types.intp), emit) if array.dtype == types.int8 and array.layout == "C" else None


@intrinsic
def store_counts(typing: Any, array: Any, index: Any, counts: Any, step: Any) -> Any:
    """Store the counts, times the step, as 32 floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _address(context, builder, array, *values[:2])
        for part in range(4):
            eight = _shuffle(builder, values[2], list(range(part * LANES, (part + 1) * LANES)))
            floats = builder.fmul(builder.sitofp(eight, _FLOATS), _spread(builder, values[3]))
            builder.store(floats, builder.gep(first, [ir.IntType(32)(part)]), align=4)

    return (types.void(array, types.intp, _counts, types.float32), emit) if _is_floats(array) else None


def _lower(emit: _Emit) -> _Emit:
    return lambda context, builder, signature, values: emit(builder, *values)


def _unary(result: Any, argument: Any, emit: _Emit) -> Any:
    def typer(typing: Any, value: Any) -> Any:
        return result(argument), _lower(emit)

    return intrinsic(typer)


def _binary(result: Any, emit: _Emit) -> Any:
    def typer(typing: Any, left: Any, right: Any) -> Any:
        return result(_lanes, _lanes), _lower(emit)

    return intrinsic(typer)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_INTEGERS, order))


def _spread(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.IntType(32)(0))
    return _shuffle(builder, vector, [0] * LANES)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _reducing(combine: _Emit) -> _Emit:
    def emit(builder: Any, vector: Any) -> Any:
        for step in (4, 2, 1):
            vector = combine(builder, vector, _shuffle(builder, vector, [lane ^ step for lane in range(LANES)]))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return emit


def _square_root(builder: Any, vector: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [vector])


def _exponential(builder: Any, vector: Any) -> Any:
    """exp(x) = 2 ** n * exp(r) with |r| <= ln(2) / 2, to float32 precision for x between -80 and 80."""

    def constant(value: float) -> Any:
        return ir.Constant(_FLOATS, [value] * LANES)

    biased = builder.fptosi(builder.fadd(builder.fmul(vector, constant(1.4426950409)), constant(127.5)), _INTEGERS)
    whole = builder.fsub(builder.sitofp(biased, _FLOATS), constant(127))
    rest = builder.fsub(vector, builder.fmul(whole, constant(0.6931471806)))
    series = constant(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1):
        series = builder.fadd(builder.fmul(series, rest), constant(coefficient))
    return builder.fmul(series, builder.bitcast(builder.shl(biased, ir.Constant(_INTEGERS, [23] * LANES)), _FLOATS))


def _greater_bits(builder: Any, left: Any, right: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(LANES)), ir.IntType(64))


spread = _unary(_lanes, types.float32, _spread)
sqrt = _unary(_lanes, _lanes, _square_root)
exp = _unary(_lanes, _lanes, _exponential)
total = _unary(types.float32, _lanes, _reducing(ir.IRBuilder.fadd))
peak = _unary(types.float32, _lanes, _reducing(_larger))
larger = _binary(_lanes, _larger)
greater_bits = _binary(types.int64, _greater_bits)
"""An integer with a bit set for each lane where the left is greater."""
lowest_bit = _unary(types.int64, types.int64, lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1)))


for _operation, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    type_callable(_operation)(lambda context: lambda left, right: _lanes if left == right == _lanes else None)
    lower_builtin(_operation, _lanes, _lanes)(_lower(_emit))
