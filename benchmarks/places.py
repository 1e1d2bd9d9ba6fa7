"""Neurons and errors of Encode, Cleanup and Decode, from an angle to a wide plane"""

from functools import partial

import nengo
import numpy as np

import ssp_nengo as ssp

COLUMNS = "Space", "`Encode`", "`Cleanup`", "`Decode`", "Noisy inputs found", "Median wait (ms)"
N_SEEDS, N_POINTS, STEPS, LAST = 3, 8, 400, 50


def box(n_axes, ssp_dim, half, seed):
    return ssp.RandomSSPSpace(n_axes, ssp_dim, bounds=[(-half, half)] * n_axes, seed=seed)


SPACES = {
    "degrees, d = 100": lambda seed: ssp.CyclicSSPSpace(1, 100, period=360, seed=seed),
    "plane of ±3, d = 64": partial(box, 2, 64, 3),
    "plane of ±5, d = 256": partial(box, 2, 256, 5),
    "plane of ±15, d = 256": partial(box, 2, 256, 15),
    "plane of ±30, d = 256": partial(box, 2, 256, 30),
    "cube of ±5, d = 256": partial(box, 3, 256, 5),
}


def show(make, space, inputs, seed):
    """The network's neurons, and its output to each input in turn."""
    with nengo.Network(seed=seed) as model:
        network = make(space)
        source = nengo.Node(nengo.processes.PresentInput(inputs, STEPS / 1000))
        nengo.Connection(source, network.input, synapse=None)
        probe = nengo.Probe(network.output, synapse=0.01)
    with ssp.Simulator(model, progress_bar=False) as sim:
        sim.run_steps(STEPS * len(inputs))
    return network.n_neurons, sim.data[probe].reshape(len(inputs), STEPS, -1)


def measure(space, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(*space.bounds.T, (N_POINTS, space.domain_dim))
    clean = space.encode(x)
    noisy = clean + ssp.normalize(rng.normal(size=clean.shape))
    n_encode, encoded = show(ssp.networks.Encode, space, x, seed)
    n_cleanup, cleaned = show(ssp.networks.Cleanup, space, np.vstack([clean, noisy]), seed)
    n_decode, decoded = show(ssp.networks.Decode, space, clean, seed)
    errors = (
        np.linalg.norm(encoded - clean[:, None], axis=2),
        np.linalg.norm(cleaned[:N_POINTS] - clean[:, None], axis=2),
        space.distance(decoded, x[:, None]),
    )
    found = np.vecdot(cleaned[N_POINTS:], clean[:, None]) > 0.8
    waits = STEPS - np.where(found.all(axis=1), STEPS, found[:, ::-1].argmin(axis=1))
    return (n_encode, n_cleanup, n_decode), [each[:, -LAST:] for each in errors], waits


def rows():
    for name, make in SPACES.items():
        sizes, errors, waits = zip(*(measure(make(seed), seed) for seed in range(N_SEEDS)))
        rms = np.sqrt(np.square(errors).mean(axis=(0, 2, 3)))
        cells = [f"{n:,.0f}: {error:.2g}" for n, error in zip(np.mean(sizes, axis=0), rms)]
        found = f"{np.sum(np.less(waits, STEPS))} of {np.size(waits)}"
        yield name, *cells, found, round(np.median(waits))
