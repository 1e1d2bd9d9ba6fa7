"""The RMS length of the error with default settings, beside Nengo's parts with as many neurons"""

from functools import partial

import numpy as np

import ssp_nengo as ssp
from ssp_nengo.experiments.running import Bench, settled
from ssp_nengo.networks import Bind, Population

from . import baselines
from .scores import SEEDS, with_interval
from .tasks import HOLD, SKIP, at_rate

COLUMNS = ("Network", "Neurons", "Input", "Ours", "Nengo's", "Which is")
D, N_SHOWN = 128, 4


def sums(space, rng):
    points = space.encode(rng.uniform(-5, 5, (30, N_SHOWN, 2)))
    return {
        "a point": [points[0]],
        "a point of length 0.3": [0.3 * points[0]],
        "a sum of 3 points": [ssp.normalize(points[:3].sum(axis=0))],
        "a sum of 30 points": [ssp.normalize(points.sum(axis=0))],
    }


def pairs(space, rng):
    points = space.encode(rng.uniform(-5, 5, (3, N_SHOWN, 2)))
    symbols = ssp.normalize(rng.normal(size=(3, N_SHOWN, D)))
    return {
        "two symbols": symbols[:2],
        "a scene of 3 items, a symbol": [
            ssp.normalize(ssp.bind(symbols, points).sum(0)),
            symbols[0],
        ],
        "two points": points[:2],
        "two points of length 0.5": points[:2] / 2,
    }


def errors(make, draw, seed):
    """The error on each kind of input that `draw` gives."""
    space = ssp.RandomSSPSpace(2, D, seed=seed)
    cases = draw(space, np.random.default_rng(seed))
    operands = np.concatenate(list(cases.values()), axis=1)
    with Bench("compiled", seed) as bench:
        network = bench.add(make, space)
        ports = ["input"] if len(operands) == 1 else ["input_a", "input_b"]
        for port, shown in zip(ports, operands):
            bench.feed(getattr(network, port), shown, HOLD)
        bench.record("output", network.output)
    want = operands[0] if len(operands) == 1 else ssp.bind(*operands)
    misses = settled(bench.run(len(want) * HOLD)["output"], HOLD, SKIP) - want[:, None]
    return np.sqrt(np.square(misses).sum(axis=-1).reshape(len(cases), -1).mean(axis=1))


def rows():
    space = ssp.RandomSSPSpace(2, D, seed=0)
    for ours, draw, stock, name in (
        (Population, sums, baselines.ensemble_array, "an `EnsembleArray`"),
        (Bind, pairs, partial(baselines.convolution, magnitude=1), "`CircularConvolution`"),
    ):
        n_neurons = ours(space).n_neurons
        results = [
            np.transpose([errors(make, draw, seed) for seed in SEEDS])
            for make in (ours, partial(at_rate, partial(stock, n_neurons=n_neurons)))
        ]
        for case, *each in zip(draw(space, np.random.default_rng(0)), *results):
            yield f"`{ours.__name__}`", f"{n_neurons:,}", case, *map(with_interval, each), name
