"""The neuron that rings are made of, unless the user asks for another."""

from ..simulator.neurons import CappedIF

__all__ = ["CappedIF"]
