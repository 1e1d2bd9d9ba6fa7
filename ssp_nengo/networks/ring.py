"""A spiking ring attractor: the integrator inside `HeadDirection`, `PathIntegrator` and `Memory`."""

import nengo
import numpy as np

from .cells import neuron_type
from .ring_design import CUE_RATE, DT, design_ring
from .tiling import phasors, scatter
from .wiring import feed, link, on_chip

MAX_TAU = 0.1  # s; the slower the recurrent synapse, the less each spike moves the phase
MAX_TURN = 1.3  # rad that the ring can turn within one time constant
# A chip delays the speed by the recurrent synapse too, and the output must make up that turn.
CHIP_TAU, CHIP_TURN = 0.05, 0.65
CHIP_DECAY = 4096  # a chip's synapse loses a whole number of these parts each step

STATE, SPEED = slice(0, 2), slice(2, 3)


class Ring:
    """Adds to the open network an ensemble that integrates a speed into a phase.

    Parameters
    ----------
    n_neurons : int
    top_speed : float
        In rad/s. Beyond it the ring lags.
    max_rate : float
    delay : float
        How long the phasor will take to reach its reader; it is decoded that far ahead.
    label : str
    """

    def __init__(
        self, n_neurons: int, top_speed: float, max_rate: float, delay: float, label: str
    ) -> None:
        chip = on_chip()
        longest, turn = (CHIP_TAU, CHIP_TURN) if chip else (MAX_TAU, MAX_TURN)
        tau = min(longest, turn / top_speed) if top_speed else MAX_TAU
        if chip:
            decay = round(CHIP_DECAY * DT / tau)
            tau, delay = CHIP_DECAY * DT / decay, delay + CHIP_DECAY * DT / decay + DT
            self.synapse = nengo.Lowpass(-DT / np.log1p(-decay / (CHIP_DECAY - 1)))
        else:
            # Euler's method delays by exactly tau at any dt; the default adds dt / 2.
            self.synapse = nengo.Lowpass(tau, method="euler")
        self.design = design_ring(n_neurons, top_speed, tau, delay, max_rate, neuron_type(), chip)
        self._cue_gain = CUE_RATE * tau
        self.ensemble = self.design.cells.ensemble(_STATES, label)
        link(self.ensemble, self.design.feedback, self.ensemble, STATE, self.synapse)

    def turn_by(self, speed: nengo.Node) -> None:
        """Take the speed, in units of the top speed, from a node."""
        feed(speed, self.ensemble, SPEED)

    def cue_from_node(self, phasor: nengo.Node) -> None:
        """Be pulled towards a node's phasor, in proportion to its length."""
        feed(phasor, self.ensemble, STATE, self._cue_gain, self.synapse)

    def cue_from_cells(self, cells: nengo.Ensemble, decoders: np.ndarray) -> None:
        """Be pulled towards the phasor that `decoders` read from `cells`."""
        link(cells, self._cue_gain * decoders, self.ensemble, STATE, self.synapse)


_STATES = scatter(600, 2) * [2 * np.pi, 2] - [0, 1]
_STATES = np.column_stack([phasors(_STATES[:, :1]), _STATES[:, 1]])
