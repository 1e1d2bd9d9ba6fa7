"""What stock Nengo parts do on each task, with the same ports and budget as ours.

*Nengo's* are the designs that a user of Nengo would reach for. The *expert's* are plain ensembles
too, but tuned with all that this package knows about SSPs.
"""

import nengo
import numpy as np
from nengo.dists import Uniform
from nengo.solvers import LstsqL2

from ssp_nengo.experiments.representation.binding import TUNED_MAGNITUDE, nengo_bind
from ssp_nengo.motifs.substrate import FAST, Substrate, substrate
from ssp_nengo.motifs.tiling import phasors
from ssp_nengo.networks import encoders, eval_points

TAU = 0.1  # s; the oscillators' recurrent synapse


def ensemble(space, n_neurons, solver=nengo.params.Default, **tuning):
    """One ensemble of the SSP's dimension. Its output passes the same synapse as ours."""
    with nengo.Network() as network:
        network.input = nengo.Ensemble(n_neurons, space.ssp_dim, **tuning)
        network.output = nengo.Node(size_in=space.ssp_dim)
        nengo.Connection(network.input, network.output, solver=solver, synapse=FAST)
    return network


def ensemble_array(space, n_neurons):
    """An ensemble for each element, with a radius of 3.5 times their RMS in a unit vector."""
    d = space.ssp_dim
    with nengo.Network() as network:
        array = nengo.networks.EnsembleArray(n_neurons // d, d, radius=3.5 / np.sqrt(d))
        network.input, network.output = array.input, nengo.Node(size_in=d)
        nengo.Connection(array.output, network.output, synapse=FAST)
    return network


def expert_ensemble(space, n_neurons):
    """Its encoders are the SSPs of evenly spaced points, with thresholds above the side lobes."""
    return ensemble(
        space,
        n_neurons,
        LstsqL2(reg=0.01),
        encoders=encoders(space, n_neurons),
        eval_points=eval_points(space),
        intercepts=Uniform(0.2, 0.3),
    )


def convolution(space, n_neurons, magnitude=TUNED_MAGNITUDE):
    """Nengo's circular convolution, by default with the radius that suits unitary vectors."""
    with nengo.Network() as network:
        inner = nengo_bind(space, n_neurons, magnitude)
        network.input_a, network.input_b = inner.input_a, inner.input_b
        network.output = nengo.Node(size_in=space.ssp_dim)
        nengo.Connection(inner.output, network.output, synapse=FAST)
    return network


def expert_convolution(space, n_neurons):
    """An ensemble for each distinct frequency, whose cells and samples lie on the phases' torus."""
    spectrum, rng = space.spectrum, np.random.default_rng(0)
    size = n_neurons // len(spectrum)
    preferred, phases = (rng.uniform(0, 2 * np.pi, (n, 2)) for n in (size, 1500))
    with nengo.Network() as network:
        network.input_a, network.input_b, network.output = (
            nengo.Node(size_in=space.ssp_dim) for _ in range(3)
        )
        nengo.Connection(nengo.Node(spectrum.constant), network.output, synapse=FAST)
        for analysis, synthesis in _pairs(space):
            operands = nengo.Node(size_in=4)
            for port, half in ((network.input_a, operands[:2]), (network.input_b, operands[2:])):
                nengo.Connection(port, half, transform=analysis / np.sqrt(2), synapse=None)
            cells = nengo.Ensemble(
                size, 4, encoders=phasors(preferred), intercepts=Uniform(0.3, 0.55)
            )
            nengo.Connection(operands, cells, synapse=None)
            nengo.Connection(
                cells,
                network.output,
                eval_points=phasors(phases) / np.sqrt(2),
                function=phasors(phases.sum(axis=1, keepdims=True)),
                transform=synthesis.T,
                solver=LstsqL2(reg=0.03),
                synapse=FAST,
            )
    return network


def _pairs(space):
    """For each distinct frequency, the two rows that read its phasor and the two that write it."""
    shape = (-1, 2, space.ssp_dim)
    return zip(space.spectrum.analysis.reshape(shape), space.spectrum.synthesis.reshape(shape))


def limit_cycle(n_neurons, top):
    """The textbook oscillator. Its state is a phasor, and then its turn rate over `top`."""

    def cycle(x):
        radius = max(np.hypot(x[0], x[1]), 1e-9)
        grow, turn = 1 + TAU * (1 / radius - radius), TAU * top * x[2]
        return grow * x[0] - turn * x[1], grow * x[1] + turn * x[0], 0

    cells = nengo.Ensemble(n_neurons, 3, radius=np.sqrt(2))
    nengo.Connection(cells, cells, function=cycle, synapse=TAU)
    return cells


def expert_cycle(n_neurons, top):
    """The same, fitted closely and only near the unit circle.

    Its cells come in twins that prefer opposite turns, so that their errors cancel at rest.
    """
    rng, n_twins = np.random.default_rng(0), n_neurons // 2
    headings = phasors(2 * np.pi * np.arange(n_twins)[:, None] / n_twins)
    cells = nengo.Ensemble(
        2 * n_twins,
        3,
        radius=1.3,
        encoders=np.vstack([np.c_[headings, np.full(n_twins, way)] for way in (0.5, -0.5)]),
        intercepts=np.tile(rng.uniform(-0.5, 0.6, n_twins), 2),
    )
    phase, length, rate = rng.uniform([0, 0.9, -1], [2 * np.pi, 1.1, 1], (3000, 3)).T
    state = length * np.exp(1j * phase)
    ahead = (state + state / length) / 2 * (1 + 1j * TAU * top * rate)
    nengo.Connection(
        cells,
        cells,
        eval_points=np.c_[state.real, state.imag, rate],
        scale_eval_points=False,
        function=np.c_[ahead.real, ahead.imag, 0 * rate],
        solver=LstsqL2(
            reg=0.003 if substrate() == Substrate() else 0.01
        ),  # more, where it is rounded
        synapse=TAU,
    )
    return cells


def oscillators(space, n_neurons, max_speed, first_only=False, design=limit_cycle):
    """A velocity-controlled oscillator for each distinct frequency, after Dumont et al. (2023).

    Each one's speed input is scaled to its own range. With `first_only`, all the neurons go to
    the first harmonic, which makes a compass.
    """
    frequencies = space.spectrum.frequencies[: 1 if first_only else None]
    with nengo.Network() as network:
        network.velocity = nengo.Node(size_in=space.domain_dim)
        network.cue, network.output = (nengo.Node(size_in=space.ssp_dim) for _ in range(2))
        for frequency, (analysis, synthesis) in zip(frequencies, _pairs(space)):
            top = np.linalg.norm(frequency) * max_speed
            cells = design(n_neurons // len(frequencies), top)
            inputs = {
                network.cue: np.pad(analysis, [(0, 1), (0, 0)]),
                network.velocity: np.outer([0, 0, 1], frequency / top),
            }
            for port, transform in inputs.items():
                nengo.Connection(port, cells, transform=transform, synapse=None)
            nengo.Connection(cells[:2], network.output, transform=synthesis.T, synapse=None)
    return network
