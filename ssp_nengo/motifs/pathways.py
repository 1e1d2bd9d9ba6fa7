"""Following spikes through pass-through nodes, to find the weights that join cells."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import nengo
import numpy as np
from nengo.ensemble import Neurons

from .trace import SteadyLowpass

Synapses = tuple[nengo.synapses.Synapse, ...]


class Pathway(NamedTuple):
    """What one ensemble's spikes do to another's cells, through one series of synapses.

    Attributes
    ----------
    pre, post : Group
    synapses : tuple of Synapse
    routes : list
        For each way there: the connection that leaves `pre`, and two factors of its weights.
    """

    pre: Any
    post: Any
    synapses: Synapses
    routes: list[tuple[nengo.Connection, np.ndarray, np.ndarray | None]]

    def weights(self, rows: Any = slice(None), columns: Any = slice(None)) -> np.ndarray:
        """The current that each Hz gives, shaped (post, pre), or its `rows` and `columns`."""
        total: Any = 0
        for first, into, decoders in self.routes:
            sent = into[rows] if decoders is None else decoders
            spread = np.zeros((len(sent), self.pre.n_neurons))
            spread[:, first.pre_slice] = sent
            total += spread[:, columns] if decoders is None else into[rows] @ spread[:, columns]
        return total


def pathways(network: nengo.Network) -> list[Pathway]:
    """The pathways between the cells of one of our networks, before any learning."""
    onward = defaultdict(list)
    for conn in network.all_connections:
        onward[conn.pre_obj].append(conn)

    def follow(conn: nengo.Connection, signal: np.ndarray, synapses: Synapses) -> Iterator[Any]:
        """`signal` maps what the first connection decodes to what `conn` delivers."""
        post = conn.post_obj
        if (synapse := conn.synapse) is not None:
            steady = isinstance(synapse, SteadyLowpass)  # where it starts is no part of a pathway
            synapses += (SteadyLowpass(synapse.tau) if steady else synapse,)
        if isinstance(post, nengo.Ensemble):
            yield post, synapses, post.cells.weights[:, conn.post_slice] @ signal
        elif isinstance(post, Neurons):
            drive = _placed(signal, conn, len(post))
            yield post.ensemble, synapses, post.ensemble.cells.gain[:, None] * drive
        elif isinstance(post, nengo.Node) and post.output is None:
            value = _placed(signal, conn, post.size_in)
            for then in onward[post]:
                if (part := _transformed(then, value[then.pre_slice])).any():
                    yield from follow(then, part, synapses)

    found: dict[tuple, list] = defaultdict(list)
    for first in network.all_connections:
        if isinstance(first.pre_obj, Neurons):
            weights = first.transform.init
            # A full matrix is followed as it is, and decoders as the few values that they read.
            full = isinstance(first.post_obj, Neurons)
            for post, synapses, into in follow(
                first, weights if full else np.eye(len(weights)), ()
            ):
                route = first, into, None if full else weights
                if into.any():
                    found[first.pre_obj.ensemble, post, synapses].append(route)
    return [Pathway(pre, post, synapses, routes) for (pre, post, synapses), routes in found.items()]


def _placed(signal: np.ndarray, conn: nengo.Connection, size: int) -> np.ndarray:
    value = np.zeros((size, signal.shape[1]))
    value[conn.post_slice] = signal
    return value


def _transformed(conn: nengo.Connection, signal: np.ndarray) -> np.ndarray:
    if not conn.has_weights:
        return signal
    weights = conn.transform.init
    return weights @ signal if weights.ndim == 2 else np.reshape(weights, (-1, 1)) * signal


def through(pre: Any, post: Any, transform: np.ndarray, synapses: Synapses) -> None:
    """Connect through a series of synapses, with `transform` at the end."""
    for synapse in synapses[:-1]:
        stage = nengo.Node(size_in=pre.size_out, label="synapse")
        nengo.Connection(pre, stage, synapse=synapse)
        pre = stage
    nengo.Connection(pre, post, transform=transform, synapse=synapses[-1] if synapses else None)
