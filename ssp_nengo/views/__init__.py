"""Figures of results, and live views for Nengo GUI. Matplotlib's settings are left alone."""

import lazy_loader

# Names load on first use, so that a GUI script does not wait for the figures.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
