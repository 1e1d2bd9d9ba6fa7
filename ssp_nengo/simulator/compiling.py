"""How this package calls Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def cached(function: Callable, **options: Any) -> Any:
    """`function` compiled, and kept on disk if the package or the home folder is writable."""
    compiled = njit(**options)(function)
    with suppress(RuntimeError):  # Numba found no folder, so each process compiles for itself
        compiled.enable_caching()
    return compiled
