"""Two processor instructions that Numba does not reach by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from palate.compiled import Record
from palate.ranking.state import WAYS

WORD = ir.IntType(32)
LANES = ir.VectorType(WORD, WAYS)


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(*words)


@intrinsic  # type: ignore[untyped-decorator]
def find_way(typing_context: Any, bucket: Record, target: Any) -> Any:
    """Search a bucket with one SIMD minimum. The result's low bits are a way.

    It is negative if that way holds the target. Otherwise that way has the least weight.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = builder.bitcast(arguments[0], LANES.as_pointer())
        items, weights = (builder.load(builder.gep(halves, [WORD(n)]), align=4) for n in (0, 1))
        wanted = builder.insert_element(LANES(None), builder.trunc(arguments[1], WORD), WORD(0))
        matches = builder.icmp_signed(
            "==", items, builder.shuffle_vector(wanted, wanted, LANES(None))
        )
        # Positive floats sort as their bits do, and the lowest bits can carry the way.
        high_bits = LANES([-WAYS] * WAYS)
        ranks = builder.select(matches, high_bits, builder.and_(weights, high_bits))
        least = get_or_insert_function(
            builder.module, ir.FunctionType(WORD, [LANES]), f"llvm.vector.reduce.smin.v{WAYS}i32"
        )
        return builder.call(least, [builder.or_(ranks, LANES(list(range(WAYS))))])

    return types.int32(bucket, types.int64), emit
