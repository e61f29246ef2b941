"""Teach Numba to keep a short row of numbers in the processor's vector registers, and to prefetch.

Numba vectorises a loop over an array, but keeps the array in memory. A matrix product is only
fast if its running sums never leave the registers, which ``load``, ``store`` and ``plus`` allow.
After editing this file, delete ``__pycache__``: Numba will not notice.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

#: Numbers in a row. Four rows of running sums must fit in the registers, with room to spare.
LANES = 32 if "+avx512f" in get_host_cpu_features() else 8
intrinsic: Any = extending.intrinsic  # callers omit the first argument, which mypy cannot know
VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class Lanes(types.Type):
    """Numba's name for such a row."""


lanes = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, table: Any, i: Any) -> Any:
    """``table[i]``, from a C-ordered table with ``LANES`` columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8, typ=VECTOR)

    return lanes(table, types.intp), emit


@intrinsic
def store(_: Any, table: Any, i: Any, row: Any) -> Any:
    """``table[i] = row``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(table, types.intp, lanes), emit


@intrinsic
def plus(_: Any, total: Any, factor: Any, row: Any) -> Any:
    """``total + factor * row``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, factor, row = arguments
        factors = VECTOR(ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, factor, ir.IntType(32)(lane))
        product = builder.fmul(factors, row, flags=["contract"])
        return builder.fadd(total, product, flags=["contract"])

    return lanes(lanes, types.float64, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, i: Any) -> Any:
    """Start to bring ``array.flat[i]`` into the cache, and do not wait for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, number = builder.gep(data, [arguments[1]]), ir.IntType(32)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.none(array, types.intp), emit
