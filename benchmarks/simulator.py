"""Seconds to build a model, and to simulate one second of it"""

import time
import warnings
from functools import partial

import nengo
import numpy as np
from nengo.builder import Model

import ssp_nengo as ssp
import ssp_nengo.loihi
from ssp_nengo.experiments.representation.binding import nengo_bind
from ssp_nengo.networks import Bind, HeadDirection, Population

from .baselines import oscillators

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
ANGLES, PLANE = ssp.CyclicSSPSpace(1, 100, seed=0), ssp.RandomSSPSpace(2, 128, seed=0)
SMALL_PLANE = ssp.RandomSSPSpace(2, 64, seed=0)


def learning():
    with nengo.Network() as network:
        source = nengo.Node(lambda t: np.sin(6 * t * np.arange(1, 9)) / 3)
        cells = nengo.Ensemble(1000, 8)
        network.output = nengo.Node(lambda t, x: x, size_in=8)
        nengo.Connection(source, cells)
        rule = nengo.Connection(
            cells, network.output, transform=0, learning_rule_type=nengo.PES()
        ).learning_rule
        nengo.Connection(network.output, rule)
        nengo.Connection(source, rule, transform=-1)
    return network


CPU_MODELS = {
    "HeadDirection": partial(HeadDirection, ANGLES, 2000),
    "Bind": partial(Bind, PLANE, 20_000, a="point", b="point"),
    "Bind, ten times larger": partial(Bind, PLANE, 200_000, a="point", b="point"),
    "Nengo's convolution": partial(nengo_bind, PLANE, 20_000),
    "Oscillator bank": partial(oscillators, PLANE, 20_000, 1.0),
    "PES with Python nodes": learning,
}
CHIP_MODELS = {
    "Emulator: Population": partial(Population, ANGLES, 500, holds="point"),
    "Emulator: HeadDirection": partial(HeadDirection, ANGLES, 2000),
    "Emulator: Bind": partial(Bind, SMALL_PLANE, 6600, a="point", b="point"),
}


def _times(simulator, model):
    start = time.perf_counter()
    with simulator(model) as sim:
        built, laps = time.perf_counter() - start, []
        for _ in range(4):
            start = time.perf_counter()
            sim.run(0.5)
            laps.append(2 * (time.perf_counter() - start))
    return built, min(laps[1:])


def _row(name, make, kind, ours, theirs):
    start = time.perf_counter()
    with kind(seed=0) as model:
        network = make()
        for port in {"input", "input_a", "input_b", "velocity"} & set(vars(network)):
            size = getattr(network, port).size_in
            signal = nengo.processes.WhiteSignal(2, 2, seed=1)
            source = nengo.Node(signal, size_out=size)
            nengo.Connection(
                source, getattr(network, port), transform=0.5 / np.sqrt(size), synapse=None
            )
        nengo.Probe(network.output, synapse=0.01)
    written = time.perf_counter() - start
    (our_build, our_run) = _times(ours, model)
    (their_build, their_run) = _times(theirs, model)
    return (
        name,
        model.n_neurons,
        written,
        our_build,
        their_build,
        our_run,
        their_run,
        their_run / our_run,
    )


def rows():
    import nengo_loihi

    def uncached(kind):
        return lambda model: kind(model, model=Model(), progress_bar=False)

    for name, make in CPU_MODELS.items():
        yield _row(name, make, nengo.Network, uncached(ssp.Simulator), uncached(nengo.Simulator))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, make in CHIP_MODELS.items():
            theirs = partial(nengo_loihi.Simulator, target="sim")
            yield _row(name, make, ssp.loihi.Network, ssp.loihi.Simulator, theirs)
