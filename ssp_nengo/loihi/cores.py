"""Splitting our networks' ensembles so that each part fits a core."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import nengo
import nengo_loihi
import numpy as np
from nengo.ensemble import Neurons
from nengo.exceptions import BuildError
from nengo_loihi.block import (
    MAX_COMPARTMENTS,
    MAX_IN_AXONS,
    MAX_OUT_AXONS,
    MAX_SYNAPSE_BITS,
    Synapse,
)
from nengo_loihi.passthrough import base_obj, is_passthrough

from ..motifs.wiring import SSPNetwork
from .usage import CORES_PER_CHIP

AXON_MARGIN = 1.02  # the neurons of a sliced connection do not fall quite evenly on the cores
ROUNDING = 1e-12  # what is left of a signal whose transforms cancel


class Link(NamedTuple):
    """Axons into an ensemble's neurons."""

    pre: Any
    n_axons: int
    post: nengo.Ensemble


def fit_to_cores(model: nengo.Network) -> None:
    """Say how to split ensembles that outgrow a core's synapse memory or its outgoing axons.

    nengo-loihi's own split leaves out what each axon costs on each core, and can overfill one.
    """
    ours = [network for network in model.all_networks if isinstance(network, SSPNetwork)]
    n_in: Counter[nengo.Ensemble] = Counter()
    outgoing = defaultdict(list)
    for link in _links(model):
        n_in[link.post] += link.n_axons
        outgoing[link.pre].append(link)
    dense = Synapse(1)
    dense.set_weights([[1.0]])
    cores: dict[nengo.Ensemble, int] = defaultdict(lambda: 1)

    def overfull(ensemble: nengo.Ensemble) -> bool:
        per_core = -(-ensemble.n_neurons // cores[ensemble])
        fans = (link.n_axons * cores[link.post] for link in outgoing[ensemble])
        n_out = AXON_MARGIN * sum(fans) / cores[ensemble]
        bits = n_in[ensemble] * dense.synapse_cfg.bits_per_axon(per_core)
        return per_core > MAX_COMPARTMENTS or bits > MAX_SYNAPSE_BITS or n_out > MAX_OUT_AXONS

    ensembles = [ensemble for network in ours for ensemble in network.ensembles]
    while (full := next(filter(overfull, ensembles), None)) is not None:
        while overfull(full) and cores[full] <= CORES_PER_CHIP:
            cores[full] += 1
        if cores[full] > CORES_PER_CHIP or n_in[full] > MAX_IN_AXONS:
            raise BuildError(
                f"{full} has more connections than a chip can hold; give its network, or those "
                "joined to it, fewer neurons"
            )
    for network in ours:
        nengo_loihi.add_params(network)
        for ensemble in network.ensembles:
            if (n_cores := cores[ensemble]) > 1:
                size = ensemble.n_neurons
                shape = nengo_loihi.BlockShape((-(-size // n_cores),), (size,))
                network.config[ensemble].block_shape = shape


def _links(model: nengo.Network) -> Iterator[Link]:
    """The connections to neurons, as they will be once pass-through nodes are removed.

    nengo-loihi's own removal is not used, as it doubles the time to build joined networks.
    """
    onward = defaultdict(list)
    for conn in model.all_connections:
        onward[conn.pre_obj].append(conn)

    def reached(conn: nengo.Connection, signal: np.ndarray, seen: tuple) -> Iterator[Any]:
        post = conn.post_obj
        if isinstance(post, Neurons):
            yield post.ensemble
        elif is_passthrough(post) and post not in seen:
            value = np.zeros(post.size_in)
            value[conn.post_slice] = _transformed(conn, signal)
            for each in onward[post]:
                if np.abs(part := value[each.pre_slice]).max() > ROUNDING:
                    yield from reached(each, part, (*seen, post))

    rng = np.random.default_rng(0)
    joined, from_host = set(), []
    for conn in model.all_connections:
        pre = base_obj(conn.pre)
        posts = reached(conn, rng.normal(size=conn.size_in), ())
        # An input from the host has an on and an off axon for each dimension.
        n_axons = conn.size_in * (2 if isinstance(pre, nengo.Node) else 1)
        if isinstance(conn.post_obj, Neurons):
            yield Link(pre, n_axons, base_obj(conn.post))
        elif isinstance(conn.pre_obj, Neurons):
            for post in posts:
                joined.add(post)
                yield Link(pre, n_axons, post)
        elif isinstance(pre, nengo.Node) and not is_passthrough(pre):
            from_host += [Link(pre, n_axons, post) for post in posts]
    # Ports that the chip feeds are removed, so the host's inputs to them arrive unreduced.
    yield from (link for link in from_host if link.post in joined)


def _transformed(conn: nengo.Connection, signal: np.ndarray) -> np.ndarray:
    """A signal after a connection. A transform that is not yet drawn may reach anything."""
    if not conn.has_weights:
        return signal
    weights = conn.transform.init
    if not isinstance(weights, np.ndarray):
        return np.ones(conn.size_out)
    return weights @ signal if weights.ndim == 2 else weights * signal
