"""A compiled, drop-in `nengo.Simulator` for any Nengo model."""

from .simulator import Simulator

__all__ = ["Simulator"]
