"""Spatial Semantic Pointers in spiking Nengo networks."""

import lazy_loader

# Names load on first use, so that the maths and ``--help`` do not wait for Nengo and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
