"""Asking the processor for memory before it is needed. It changes no result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.extending import intrinsic

from palate.compiled import CACHE_LINE, Table

WORD = ir.IntType(32)
FOR_WRITING, INTO_EVERY_CACHE, AS_DATA = WORD(1), WORD(3), WORD(1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, table: Table, row: Any) -> Any:
    """Start to load a row of a table. A row that does not exist does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = context.make_array(table)(context, builder, arguments[0]).data
        start = builder.bitcast(builder.gep(rows, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, WORD, WORD, WORD])
        hint = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, context.get_abi_sizeof(rows.type.pointee), CACHE_LINE):
            line = builder.gep(start, [WORD(offset)])
            builder.call(hint, [line, FOR_WRITING, INTO_EVERY_CACHE, AS_DATA])

    return types.none(table, types.int64), emit
