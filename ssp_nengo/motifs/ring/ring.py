"""A spiking ring attractor: the core of `HeadDirection`, `PathIntegrator` and `Memory`."""

import nengo
import numpy as np
from nengo.exceptions import BuildError

from ..cells import neuron_type
from ..products import N_CONSTANT
from ..substrate import Substrate, substrate
from ..tiling import phasors, scatter
from ..wiring import feed, link, mapped, read
from . import ring_chip
from .ring_design import design_ring
from .ring_fit import DT
from .ring_tuning import CUE_RATE

STATE, SPEED = slice(0, 2), slice(2, 3)
ANTICIPATED = 0.8  # of the braking follows the cue's strength; the rest still regulates the length
LONGEST_STEP = 0.002  # s; past the refractory period, a LIF neuron would lose spikes
FASTEST = 100.0  # rad/s; a ring for higher speeds needs so short a synapse that it loses its phase
KICK = 0.02  # s; a cue that fades this fast just lights a ring, and is gone before any other


def on_chip() -> bool:
    return substrate() != Substrate()


def check_speed(top_speeds: np.ndarray) -> None:
    """Refuse a ``max_speed`` that asks rings for these speeds, in rad/s, if any is too high."""
    if (excess := top_speeds.max() / FASTEST) > 1:
        raise ValueError(
            f"max_speed is {excess:.3g} times too high for this space: it would turn a ring at "
            f"{top_speeds.max():.0f} rad/s, and they follow up to {FASTEST:.0f}; lower it"
        )


class SteadyLowpass(nengo.Lowpass):
    """A low-pass synapse that, with Nengo's one-step delay, acts the same at any ``dt``.

    It takes second-order Adams-Bashforth steps. The usual discretisation adds ``dt / 2`` to the
    time constant, and so would change a ring's speed by up to 1% between time steps.
    """

    def _get_ss(self, dt: float) -> tuple[np.ndarray, ...]:
        if dt > LONGEST_STEP:
            raise BuildError(f"ring attractors need a dt of at most {LONGEST_STEP}, got {dt}")
        h = dt / self.tau  # the states are the output, and its last distance from the input
        matrices = [[1 - 1.5 * h, -0.5 * h], [-1, 0]], [[1.5 * h], [1]], [[1, 0]], [[0]]
        return tuple(np.array(matrix, float) for matrix in matrices)


class Ring:
    """Adds to the open network an ensemble that integrates a speed into a phase.

    One that turns starts at the phase 0; on a chip that takes `start_at_origin`.

    Parameters
    ----------
    n_neurons : int
    top_speed : float
        In rad/s; 0 for a ring that only holds.
    max_rate : float
    delay : float
        How long the phasor takes to reach its reader. It is decoded that far ahead.
    label : str

    Attributes
    ----------
    design : RingDesign
    ensemble : nengo.Ensemble
    """

    def __init__(
        self, n_neurons: int, top_speed: float, max_rate: float, delay: float, label: str
    ) -> None:
        self.design = design = design_ring(
            n_neurons, top_speed, delay, max_rate, neuron_type(), on_chip()
        )
        samples = scatter(600, 2)
        states = np.column_stack([phasors(2 * np.pi * samples[:, :1]), 2 * samples[:, 1] - 1])
        self.ensemble = design.cells.ensemble(states, label)
        self._cue_gain = CUE_RATE * design.tau
        if design.chip_weights is None:
            self._synapse = SteadyLowpass(design.tau)
            link(self.ensemble, design.feedback, self.ensemble, STATE, self._synapse)
            if top_speed:
                # What the synapse would still put out, had it started with the phase 0 in it.
                origin = nengo.Node([1, 0], label="origin")
                feed(origin, self.ensemble, STATE)
                nengo.Connection(origin, self.ensemble[STATE], transform=-1, synapse=self._synapse)
            return
        self._synapse = ring_chip.synapse(design.tau)
        neurons = self.ensemble.neurons
        # No other weight may exceed the largest recurrent one, which sets the rounding.
        self._room = (
            np.abs(design.chip_weights).max() / np.abs(design.cells.weights[:, STATE]).max()
        )
        # The brakes' axons are separate, or all weights would lose a bit to share their format.
        for members in map(np.flatnonzero, (~design.brakes, design.brakes)):
            transform = design.chip_weights[:, members] * DT / design.cells.gain[:, None]
            nengo.Connection(neurons[members], neurons, transform=transform, synapse=self._synapse)

    def turn_by(self, speed: nengo.Node) -> None:
        """Take the speed, in units of the top speed, from a node."""
        if self.design.speed_trim != 1:
            speed = mapped(speed, [[self.design.speed_trim]], "trimmed speed")
        feed(speed, self.ensemble, SPEED)

    def cue_from_node(self, phasor: nengo.Node, scale: float = 1.0) -> None:
        """Be pulled towards `scale` times a node's phasor, in proportion to its length."""
        gain = scale * self._cue_gain
        if on_chip():
            feed(phasor, self.ensemble, STATE, gain, 0.1 / np.ceil(2 * gain / self._room / 0.8))
        else:
            nengo.Connection(phasor, self.ensemble[STATE], transform=gain, synapse=self._synapse)

    def cue_from_cells(self, cells: nengo.Ensemble, decoders: np.ndarray) -> None:
        """Be pulled towards the phasor that `decoders` read from `cells`."""
        decoders = self._cue_gain * decoders
        if on_chip():
            decoders = decoders / np.maximum(1, np.linalg.norm(decoders, axis=0) / DT / self._room)
        link(cells, decoders, self.ensemble, STATE, self._synapse)

    def brake_by(self, cells: nengo.Ensemble, strength: np.ndarray) -> None:
        """Brake as hard as a cue pulls, so that it turns the state without stretching it.

        A stretched ring turns too slowly. A chip's one synapse would brake too late.
        """
        if on_chip():
            return
        brakes = np.flatnonzero(self.design.brakes)
        stretch = 1 - np.linalg.norm(self.design.cells.encoders[brakes], axis=1, keepdims=True)
        node = nengo.Node(size_in=1, label="cue strength")
        read(cells, strength, node)
        nengo.Connection(
            node, self.ensemble.neurons[brakes], transform=ANTICIPATED * stretch, synapse=None
        )


def read_rings(rings: list[Ring], target: nengo.Node) -> None:
    """Send each ring's phasor to a pair of dimensions, and the constant to any left over."""
    reporting = rings[: N_CONSTANT * (target.size_in % 2)]
    for k, ring in enumerate(rings):
        read(ring.ensemble, ring.design.phasor, target[2 * k : 2 * k + 2])
    for ring in reporting:
        read(ring.ensemble, ring.design.presence / len(reporting), target[-1])


def start_at_origin(cue_phasors: nengo.Node, length: float = 1.0) -> None:
    """On a chip, where rings start dark, add the origin's phasors to their cue for a moment."""
    if not on_chip():
        return
    origin = nengo.Node(np.resize([length, 0.0], cue_phasors.size_in), label="origin")
    nengo.Connection(origin, cue_phasors, synapse=None)
    nengo.Connection(origin, cue_phasors, transform=-1, synapse=KICK)
