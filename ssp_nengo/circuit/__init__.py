"""A written network as cells and synapses, and the stresses that they can be put under."""

from .learned import Learned
from .stress import STRESSES, Stress

__all__ = ["STRESSES", "Learned", "Stress"]
