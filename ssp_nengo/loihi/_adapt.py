"""Lets nengo-loihi 1.1 run on NumPy 2, where ``copy=False`` came to mean "never copy"."""

import warnings
from typing import Any

import numpy as np

with warnings.catch_warnings():
    # Its results on Nengo 4.1 equal those on 3.2, the last version that it knows.
    warnings.filterwarnings("ignore", "This version of `nengo_loihi` has not been tested")
    import nengo_loihi.block
    import nengo_loihi.neurons


class _CopyIfNeeded:
    """NumPy, but with ``array(copy=False)`` as NumPy 1 meant it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)

    @staticmethod
    def array(*args: Any, copy: bool = True, **kwargs: Any) -> np.ndarray:
        return np.array(*args, copy=copy or None, **kwargs)


nengo_loihi.block.np = nengo_loihi.neurons.np = _CopyIfNeeded()
