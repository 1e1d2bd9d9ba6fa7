"""Conduction delays, missing synapses and uneven ones."""

import nengo
import numpy as np

from ..pathways import pathways, through
from .dale import classes


class Delay(nengo.Lowpass):
    """A synapse that only delays, by `tau` rounded to whole steps and by at least one."""

    def _get_ss(self, dt: float) -> tuple[np.ndarray, ...]:
        n = max(1, round(self.tau / dt))
        return np.eye(n, k=-1), np.eye(n, 1), np.eye(1, n, n - 1), np.zeros((1, 1))


def add_delays(network: nengo.Network, seconds: float) -> None:
    """In the open network, delay all spikes on their way to other cells."""
    leaving = dict.fromkeys(first for path in pathways(network) for first, _, _ in path.routes)
    for conn in leaving:
        network.connections.remove(conn)
        axons = nengo.Node(size_in=conn.size_out, label="axons")
        nengo.Connection(conn.pre, axons, transform=conn.transform, synapse=Delay(seconds))
        nengo.Connection(axons, conn.post, synapse=conn.synapse)


def thin_and_jitter(
    network: nengo.Network, connectivity: float, noise: float, rng: np.random.Generator
) -> None:
    """In the open network, keep a part of the synapses, and scale each by a log-normal factor.

    A pair of cells is joined through all its synapses or through none, and shares one factor.
    Only the synapses that leave a ring change. In other groups too few cells fire at once for
    their faults to average out.
    """
    drawn = {}
    for path in pathways(network):
        if "turning" not in path.pre.cells.labels:
            continue
        exact = path.weights()
        if (pair := (path.pre, path.post)) not in drawn:
            factors = rng.lognormal(-(noise**2) / 2, noise, exact.shape)
            drawn[pair] = rng.random(exact.shape) < connectivity, factors
        kept, factors = drawn[pair]
        # A cell that fires faster than its neighbours has weights to match.
        weights, count = np.empty_like(exact), path.pre.cells.labels["count"]
        for members in classes(path.pre):
            weights[:, members] = handed_on((exact / count)[:, members], kept[:, members])
        change = (weights * count * factors - exact) / path.post.cells.gain[:, None]
        through(path.pre.neurons, path.post.neurons, change, path.synapses)


def handed_on(weights: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Weights (post, pre) in which each lost one is shared among its two nearest kept neighbours.

    Neighbours round a ring fire alike, so each cell's total input barely changes, as if it had
    grown on the synapses that it has. A cell that would have none keeps one.
    """
    n_post, n = weights.shape
    kept = kept | (~kept.any(axis=1, keepdims=True) & (np.arange(n) == 0))
    places, thrice = np.arange(-n, 2 * n), np.tile(kept, 3)
    before = np.maximum.accumulate(np.where(thrice, places, -n), axis=1)[:, n : 2 * n]
    after = np.minimum.accumulate(np.where(thrice, places, 2 * n)[:, ::-1], axis=1)
    after = after[:, ::-1][:, n : 2 * n]
    onward = (np.arange(n) - before) / np.maximum(after - before, 1)
    rows = n * np.arange(n_post)[:, None]
    sums = (
        np.bincount((rows + end % n).ravel(), (weights * share).ravel(), weights.size)
        for end, share in ((before, 1 - onward), (after, onward))
    )
    return np.add(*sums).reshape(weights.shape)
