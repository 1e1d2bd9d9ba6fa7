"""Figures of results, and live views for Nengo GUI. Matplotlib's settings are left alone."""

import lazy_loader

# The live views do not need Matplotlib, so names load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
