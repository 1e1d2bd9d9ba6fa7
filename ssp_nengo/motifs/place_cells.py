"""Cells tuned to points of a space: head-direction cells for an angle, place cells for a plane."""

from typing import NamedTuple

import numpy as np

from ..spaces import SSPSpace
from .cells import Cells, n_samples, neuron_type
from .tiling import cycle, phasors, preferred_points, sample_points

MAX_PLACES = 2000  # cells tile a space of more only in numbers too large to fit


class Tiling(NamedTuple):
    """Cells, the points that they prefer, sample points, and the phasors of those samples."""

    cells: Cells
    preferred: np.ndarray
    points: np.ndarray
    samples: np.ndarray


def n_places(space: SSPSpace) -> int:
    """How many kernel-sized places the space has."""
    low, high = space.require_bounds("tiling a space with cells").T
    count = np.ceil((high - low) * np.abs(space.spectrum.frequencies).max(axis=0) / np.pi).prod()
    if count > MAX_PLACES:
        raise ValueError(
            f"space has {count:.0f} kernel-sized places, and cells can tile {MAX_PLACES}; "
            "narrow the bounds or raise the length scale"
        )
    return int(count)


def place_cells(space: SSPSpace, n_neurons: int, thresholds: np.ndarray, max_rate: float) -> Tiling:
    """Cells that take the space's phasors, and fire where similarity passes a threshold."""
    frequencies = space.spectrum.frequencies
    preferred = preferred_points(space, n_neurons)
    encoders = phasors(preferred @ frequencies.T) / len(frequencies)
    cells = Cells.tuned(encoders, cycle(n_neurons, thresholds), max_rate, neuron_type())
    points = sample_points(space, n_samples(n_neurons))
    return Tiling(cells, preferred, points, phasors(points @ frequencies.T))
