"""Seconds to write and build a model, and to simulate one second of it on one core"""

import warnings
from functools import partial

import nengo
import numpy as np

import ssp_nengo as ssp
import ssp_nengo.loihi
from ssp_nengo.networks import PathIntegrator, Population

from .baselines import oscillators
from .timing import ANGLES, GRID, PLANE, built, compass, driven, paces, point_bind, timed

COLUMNS = (
    "Model",
    "Neurons",
    "Writing it",
    "Our build",
    "Their build",
    "Ours",
    "Theirs",
    "Times faster",
)


def ensemble(n_neurons, kind, dimensions=4):
    with nengo.Network() as network:
        cells = nengo.Ensemble(n_neurons, dimensions, neuron_type=kind, n_eval_points=500)
        network.input = network.output = cells
    return network


def associator(n_neurons, dimensions):
    """Voja moves the encoders to the input, and PES learns to give it back."""
    with nengo.Network() as network:
        network.input, network.output = (nengo.Node(size_in=dimensions) for _ in range(2))
        cells = nengo.Ensemble(n_neurons, dimensions, n_eval_points=500)
        nengo.Connection(network.input, cells, learning_rule_type=nengo.Voja(1e-4))
        readout = nengo.Connection(cells, network.output, learning_rule_type=nengo.PES())
        nengo.Connection(network.output, readout.learning_rule)
        nengo.Connection(network.input, readout.learning_rule, transform=-1)
    return network


def plastic(n_neurons, rule):
    """Two ensembles, with a full matrix of weights that follows `rule`."""
    with nengo.Network() as network:
        network.input, network.output = (nengo.Ensemble(n_neurons // 2, 2) for _ in range(2))
        solver = nengo.solvers.LstsqL2(weights=True)
        nengo.Connection(network.input, network.output, solver=solver, learning_rule_type=rule)
    return network


def with_python_nodes(n_neurons):
    with ensemble(n_neurons, nengo.LIF()) as network:
        nengo.Connection(nengo.Node(lambda t: np.sin(6 * t)), network.input[0], transform=0.3)
        nengo.Connection(network.output, nengo.Node(lambda t, x: x, size_in=4))
    return network


CPU_MODELS = {
    "HeadDirection": compass,
    "HeadDirection, ten times larger": partial(compass, 20_000),
    "PathIntegrator": partial(PathIntegrator, GRID, 13_500, max_speed=1.0),
    "Bind": partial(point_bind, 20_000),
    "Bind, ten times larger": partial(point_bind, 200_000),
    "Nengo's convolution": partial(nengo.networks.CircularConvolution, 76, 128),
    "Oscillator bank": partial(oscillators, PLANE, 20_000, 1.0),
    "Voja and PES, 64 dimensions": partial(associator, 2000, 64),
    "BCM": partial(plastic, 800, nengo.BCM(1e-12)),
    "Oja": partial(plastic, 800, nengo.Oja(1e-9)),
    "Adaptive LIF": partial(ensemble, 4000, nengo.AdaptiveLIF()),
    "Rate LIF": partial(ensemble, 4000, nengo.LIFRate()),
    "Sigmoid": partial(ensemble, 4000, nengo.Sigmoid()),
    "Nengo's Poisson neurons": partial(ensemble, 4000, nengo.PoissonSpiking(nengo.LIFRate())),
    "LIF with Python nodes": partial(with_python_nodes, 4000),
}
CHIP_MODELS = {
    "Emulator: Population": partial(Population, ANGLES, 500, holds="point"),
    "Emulator: HeadDirection": compass,
    "Emulator: Bind": partial(point_bind, 6600, ssp.RandomSSPSpace(2, 64, seed=0)),
}


def _row(name, make, kind, *simulators):
    model, writing = timed(driven, make, kind)
    sims, building = zip(*(timed(built, simulator, model) for simulator in simulators))
    ours, theirs = paces(*sims)
    return name, model.n_neurons, writing, *building, ours, theirs, theirs / ours


def rows():
    import nengo_loihi

    paces(built(ssp.Simulator, nengo.Network()))  # loads the compiled loop
    for name, make in CPU_MODELS.items():
        yield _row(name, make, nengo.Network, ssp.Simulator, nengo.Simulator)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, make in CHIP_MODELS.items():
            yield _row(name, make, ssp.loihi.Network, ssp.loihi.Simulator, nengo_loihi.Simulator)
