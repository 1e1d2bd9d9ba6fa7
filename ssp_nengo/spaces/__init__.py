"""The maths of Spatial Semantic Pointers, in NumPy and SciPy alone."""

from . import kernels
from .algebra import bind, binding_matrix, invert, make_unitary, normalize, power, unbind
from .base import SSPSpace
from .continuous import HexagonalSSPSpace, RandomSSPSpace
from .cyclic import CyclicSSPSpace
from .decoding import Match, Peaks
from .density import Density
from .likelihood import evidence
from .product import ProductSSPSpace
from .storage import load_space, save_space

__all__ = [
    "CyclicSSPSpace",
    "Density",
    "HexagonalSSPSpace",
    "Match",
    "Peaks",
    "ProductSSPSpace",
    "RandomSSPSpace",
    "SSPSpace",
    "bind",
    "binding_matrix",
    "evidence",
    "invert",
    "kernels",
    "load_space",
    "make_unitary",
    "normalize",
    "power",
    "save_space",
    "unbind",
]
