"""How Palate compiles: inlined `step`s, cached `kernel`s, and the tables that they work on.

Compiled code never allocates. Python makes room first, so Numba's reference counting is switched
off, and passing a tuple of arrays between steps costs nothing.
"""

import hashlib
import logging
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Job = TypeVar("Job")
Result = TypeVar("Result")

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]
Table: TypeAlias = NDArray[Any]
"""An array of records. Compiled code reads `table[row].field`, and Python `table["field"]`."""
Record: TypeAlias = Any
"""One row of a `Table`. It is a view: assigning to a field changes the table."""

wide = cast("Callable[[Any], int]", np.int64)
"""Widens a stored 32-bit index, so that a step is compiled once and not for each width."""

CACHE_LINE = 64
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INLINED = {**OPTIONS, "forceinline": True, "no_cpython_wrapper": True}


def step(function: Function) -> Function:
    """Compile a piece of a kernel, to be inlined. Only compiled code can call it."""
    compiled: Function = numba.njit(**INLINED)(function)
    return compiled


def vector_step(function: Function) -> Function:
    """A `step` whose sums may be regrouped to use SIMD. NaN and infinity keep their meaning."""
    compiled: Function = numba.njit(**INLINED, fastmath={"reassoc", "contract", "nsz"})(function)
    return compiled


def view(function: Function) -> Function:
    """A `step` that gives a slice of an array, which Numba allows only when it is pasted in."""
    compiled: Function = numba.njit(**INLINED, inline="always")(function)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It releases the GIL, and is cached on disk."""
    return _cached(function, nogil=True)


def quick_kernel(function: Function) -> Function:
    """A `kernel` that is over in microseconds, too soon for releasing the GIL to pay."""
    return _cached(function, nogil=False)


def specialised(compiled: Function, *example: Any) -> Function:
    """The machine code of a kernel for arguments like `example`, called with no type check.

    Finding the types of two tuples of arrays takes ten times as long as a prediction. The caller
    must always pass tuples and arrays of exactly these types.
    """
    dispatcher: Any = compiled
    entry: Function = dispatcher.compile(tuple(map(numba.typeof, example)))
    return entry


def record(**fields: Any) -> np.dtype[np.void]:
    """The type of a table's rows, from field names and NumPy types."""
    return np.dtype(list(fields.items()), align=True)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Zeros that start on a cache line, so that a SIMD load of a row touches one line, not two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    zeros: NDArray[Any] = memory[start : start + size].view(dtype).reshape(shape)
    return zeros


def grown(array: NDArray[Any], rows: int, *, exactly: bool = False) -> NDArray[Any]:
    """`array` if it has that many rows, or else a longer copy, with some to spare unless `exactly`.

    The new rows are 0, and the system gives them no memory until they are written to. A quarter to
    spare saves the first newcomer after a fit from waiting while the whole table is copied.
    """
    if rows <= len(array):
        return array
    length = rows if exactly else max(rows + rows // 4, 2 * len(array))
    larger = aligned_zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[...] = array.view(np.uint8)
    return larger


def on_all_cores(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Run kernels side by side, and give their results in the order of `jobs`."""
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        return list(pool.map(work, jobs))


class Stopwatch:
    """Times a block, less what Numba spent in it on compiling or loading kernels."""

    seconds = 0.0

    def __enter__(self) -> Self:
        self._timers = ExitStack()
        self._timers.enter_context(event.install_timer("numba:compiler_lock", self._deduct))
        self.seconds -= time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter()
        self._timers.close()

    def _deduct(self, seconds: float) -> None:
        self.seconds -= seconds


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait, the first time that one of Palate's kernels is not in the cache."""

    announced = False

    def on_start(self, happening: Any) -> None:
        if not self.announced and happening.data["dispatcher"].__module__.startswith("palate."):
            self.announced = True
            logging.getLogger("palate").info("Compiling this step for your machine, just once.")

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


class _OwnCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would first import its whole compiler, which takes a third of a second."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        """Keep no kernel for a model from outside Palate, whose edits the cache would miss."""
        tuples = (kind.instance_class for kind in signature if hasattr(kind, "instance_class"))
        if all(kind.__module__.startswith("palate.") for kind in tuples):
            with suppress(OSError):  # A full disk costs only the next run's wait.
                super().save_overload(signature, code)


def _cached(function: Function, *, nogil: bool) -> Function:
    compiled = numba.njit(**OPTIONS, nogil=nogil)(function)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder()
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = _OwnCache(function)
    numba.config.CACHE_DIR = usual
    cached: Function = compiled
    return cached


@cache
def _cache_folder() -> str:
    """A folder named for all the compiled source: Numba misses edits to a step in another file."""
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"palate.compiled" in source or b"@implements" in source:
            digest.update(source)
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("palate")
    return str(Path(home, "kernels", digest.hexdigest()[:16]))
