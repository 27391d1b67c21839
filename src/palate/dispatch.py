"""Steps that are chosen by the type of their first argument, when a kernel is compiled.

A function passed to a kernel would defeat Numba's cache, and a `NamedTuple`'s type does not.
"""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from palate.compiled import INLINED, Function

_steps: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def generic(default: Function) -> Function:
    """Declare such a step. Its body serves the types that have none of their own."""

    @overload(default, jit_options=INLINED, strict=False)  # type: ignore[untyped-decorator]
    def choose(first: Any, *_: Any) -> Callable[..., Any]:
        return _steps.get((default, first.instance_class), default)

    return default


def implements(declared: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Compile a function as a generic step's version for one `NamedTuple`."""

    def register(function: Function) -> Function:
        _steps[declared, kind] = function
        return function

    return register
