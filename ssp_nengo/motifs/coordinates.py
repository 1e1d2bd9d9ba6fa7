"""Between a coordinate and the phase of a circle, which cells that tile it hold far better."""

import nengo
import numpy as np

from .cells import Cells, neuron_type
from .substrate import substrate
from .tiling import cycle, lattice, phasors, scatter
from .wiring import FAST, feed, inhibit, link, read

N_SAMPLES = 800  # what is read is smooth, so more cells need no more
RATE_SPREAD = 0.3  # at one peak rate, cells with like thresholds would fire in lockstep
RESOLUTION = 0.0025  # of a coordinate's range
THRESHOLDS = np.linspace(0.1, 0.55, 5)  # spread, so that some cells tell length from phase
LENGTHS = (0.75, 1.15)  # of the phasors that are read; a wider range costs precision
OVERLAP = 0.3  # radians by which each half of a circle is read past its ends
REACH = 0.8  # radians past an arc's ends in which cells still tell of it
HYSTERESIS = 0.03  # radians past the seam before the other half takes over
DOMINANCE = 2  # the winning side's inhibition, over the drive that both have at the seam
N_SIDE = 15  # cells that stand for each half


def bend(number: nengo.Node, turns: float, n_neurons: int, max_rate: float) -> nengo.Node:
    """A node that holds ``exp(1j pi turns x)`` and then 1, for a number ``x`` within +-1.

    Cells fire outwards from their thresholds, and so seldom. The outer ones peak lower, which
    keeps the gains within the range of a chip's weights.
    """
    rates = max_rate * (1 - RATE_SPREAD * lattice(n_neurons, 1)[:, 0])
    thresholds = np.linspace(-0.2, 0.98, n_neurons)
    cells = Cells.tuned(np.resize([1.0, -1.0], (n_neurons, 1)), thresholds, rates, neuron_type())
    cells, x = substrate().with_exact_gains(cells), np.linspace(-1, 1, N_SAMPLES)[:, None]
    ensemble = cells.labelled(kind="number").ensemble(x, "number cells")
    feed(number, ensemble, resolution=RESOLUTION)
    decoders = cells.decoders(x, np.c_[phasors(np.pi * turns * x), np.ones(len(x))])
    phasor = nengo.Node(size_in=3, label="phasor")
    read(ensemble, decoders, phasor, substrate().relay)
    return phasor


def read_arc(
    phasor: nengo.Node, low: float, high: float, target: nengo.Node, n_neurons: int, max_rate: float
) -> nengo.Ensemble:
    """Send `target` the phase, its cosine and sine, and 1, for a phasor between two phases."""
    reach = min(REACH, np.pi - (high - low) / 2)
    preferred = low - reach + (high - low + 2 * reach) * lattice(n_neurons, 1)
    cells = Cells.tuned(
        phasors(preferred) / LENGTHS[1],
        cycle(n_neurons, THRESHOLDS) / LENGTHS[1],
        max_rate,
        neuron_type(),
    )
    cube = scatter(N_SAMPLES, 2)
    phase = low + (high - low) * cube[:, 1:]
    x = np.interp(cube[:, :1], (0, 1), LENGTHS) * phasors(phase)
    ensemble = cells.labelled(kind="arc").ensemble(x, "arc cells")
    feed(phasor, ensemble)
    read(ensemble, cells.decoders(x, np.c_[phase, phasors(phase), np.ones(len(x))]), target, FAST)
    return ensemble


def read_circle(phasor: nengo.Node, target: nengo.Node, n_neurons: int, max_rate: float) -> None:
    """`read_arc` for all phases, from -pi to pi.

    Cells that spanned the seam would read the mean of its two sides there. So each half has its
    own, and two groups that inhibit each other let only one half speak.
    """
    n_arc, sides = n_neurons // 2 - N_SIDE, np.repeat([1.0, -1.0], N_SIDE)
    rates = max_rate * (1 - RATE_SPREAD * np.tile(lattice(N_SIDE, 1)[:, 0], 2))
    cells = Cells.tuned(
        np.c_[0 * sides, sides, sides > 0, sides < 0], -HYSTERESIS, rates, neuron_type()
    )
    at_seam = np.array([[-1.0, 0, 0, 0]])
    winning = np.array([sides < 0, sides > 0]) * 2 / cells.rates(at_seam).sum()
    latch = cells.labelled(kind="side").ensemble(at_seam, "sides of the seam")
    smooth = nengo.Node(size_in=2, label="smooth phasor")
    nengo.Connection(phasor, smooth, synapse=FAST)
    feed(smooth, latch, slice(2))
    link(latch, -DOMINANCE * HYSTERESIS * winning, latch, slice(2, 4), FAST)
    for middle, other in zip((np.pi / 2, -np.pi / 2), winning):
        half = np.pi / 2 + OVERLAP
        silence = nengo.Node(size_in=1, label="other side")
        read(latch, other[None], silence, FAST)
        inhibit(silence, [read_arc(phasor, middle - half, middle + half, target, n_arc, max_rate)])
