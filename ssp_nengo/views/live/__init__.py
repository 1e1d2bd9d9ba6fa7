"""Live pictures for Nengo GUI. Each is a node that only reads."""

from .angles import Compass, HueWheel, KernelPlot, Ring
from .belief import Belief
from .heat_map import HeatMap
from .raster import Raster
from .words import Menu, Note

__all__ = [
    "Belief",
    "Compass",
    "HeatMap",
    "HueWheel",
    "KernelPlot",
    "Menu",
    "Note",
    "Raster",
    "Ring",
]
