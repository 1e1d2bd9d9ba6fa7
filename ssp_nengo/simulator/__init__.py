"""A compiled, drop-in `nengo.Simulator` for any Nengo model."""

import lazy_loader

# Networks use `operators`, and should not wait for Numba to do so.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
