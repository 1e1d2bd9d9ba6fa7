"""A spiking ring attractor: the core of `HeadDirection`, `PathIntegrator` and `Memory`."""

from typing import Any

import nengo
import numpy as np

from ..cells import Cells, Group
from ..substrate import substrate
from ..tiling import lattice, phasors
from ..trace import Trace
from ..wiring import read
from .calibration import calibrated
from .design import CUE_RATE, DRIFT, N_SEEN
from .tuning import CEILING, Role, Tuning, tune


def add_cells(
    cells: Cells, recurrent: np.ndarray, tuning: Tuning, start: float, label: str
) -> tuple[Group, Trace]:
    """Add an ensemble of cells that see a trace, which `recurrent` feeds from their spikes."""
    states = np.pad(phasors(2 * np.pi * lattice(200, 1)), [(0, 0), (0, N_SEEN - 2)])
    ensemble = cells.ensemble(states, label)
    return ensemble, substrate().trace(ensemble, recurrent, tuning.tau, start)


class Ring:
    """Adds to the open network an ensemble that integrates a speed into a phase.

    One that turns starts at the phase 0. One that only holds starts empty.

    Parameters
    ----------
    n_neurons : int
    top_speed : float
        In rad/s; 0 for a ring that only holds.
    max_rate : float
    role : Role
    label : str

    Attributes
    ----------
    design : Design
    ensemble : nengo.Ensemble
    """

    def __init__(
        self, n_neurons: int, top_speed: float, max_rate: float, role: Role, label: str
    ) -> None:
        where = substrate()
        kind, size = (
            where.integrate_and_fire(CEILING * max_rate),
            int(min(n_neurons, where.max_ring)),
        )
        tuning = tune(size, top_speed, max_rate, role, kind, where.trace)
        self.design = design = calibrated(tuning, where.trace.extrapolation)
        start = float(top_speed > 0)
        self.ensemble, self._trace = add_cells(design.cells, design.recurrent, tuning, start, label)
        self._trace.add_set_point()
        if tuning.vector_gain:
            read(self.ensemble, -design.held[:2], self.ensemble[DRIFT], tuning.tau)

    def turn_by(self, speed: Any) -> None:
        """Take a speed, in units of the top speed, from a node."""
        self._trace.add_speed(speed)

    def cue_by(self, cells: nengo.Ensemble, decoders: np.ndarray) -> None:
        """Be pulled towards the phasor that `decoders` read from `cells`, the longer the harder."""
        self._trace.add_to_phasor(cells, CUE_RATE * self.design.tuning.tau * decoders)
