"""Splitting our networks' ensembles so that each part fits a core."""

from bisect import bisect
from collections import defaultdict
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
SAFETY = 0.9  # of the largest size that fits, as a network's parts do not shrink quite alike
ROUNDING = 1e-12  # what is left of a signal whose transforms cancel


class Link(NamedTuple):
    """Axons into an ensemble's neurons."""

    pre: Any
    n_axons: int
    post: nengo.Ensemble


class Split:
    """The cores that our networks' ensembles would take with `scale` times their neurons.

    nengo-loihi's own split leaves out what each axon costs on each core, and can overfill one.

    Attributes
    ----------
    cores : dict
    refused : nengo.Ensemble or None
        The first that no split can fit.
    """

    def __init__(self, ours: list[nengo.Ensemble], links: list[Link], scale: float = 1) -> None:
        self._scales = dict.fromkeys(ours, scale)
        self._n_in: dict[nengo.Ensemble, float] = defaultdict(float)
        self._outgoing = defaultdict(list)
        for link in links:
            n_axons = link.n_axons * self._scales.get(link.pre, 1)
            self._n_in[link.post] += n_axons
            self._outgoing[link.pre].append((n_axons, link.post))
        self._dense = Synapse(1)
        self._dense.set_weights([[1.0]])
        self.cores, self.refused = dict.fromkeys(ours, 1), None
        while (
            self.refused is None and (full := next(filter(self._overfull, ours), None)) is not None
        ):
            while self._overfull(full) and self.cores[full] <= CORES_PER_CHIP:
                self.cores[full] += 1
            if self.cores[full] > CORES_PER_CHIP:
                self.refused = full

    def _overfull(self, ensemble: nengo.Ensemble) -> bool:
        cores, n_in = self.cores[ensemble], self._n_in[ensemble]
        per_core = int(np.ceil(ensemble.n_neurons * self._scales[ensemble] / cores))
        fans = (n_axons * self.cores.get(post, 1) for n_axons, post in self._outgoing[ensemble])
        return (
            per_core > MAX_COMPARTMENTS
            or n_in > MAX_IN_AXONS
            or n_in * self._dense.synapse_cfg.bits_per_axon(per_core) > MAX_SYNAPSE_BITS
            or AXON_MARGIN * sum(fans) / cores > MAX_OUT_AXONS
        )


def fit_to_cores(model: nengo.Network) -> None:
    """Say how to split ensembles that outgrow a core's synapse memory or its outgoing axons."""
    ours = [network for network in model.all_networks if isinstance(network, SSPNetwork)]
    split = Split([each for network in ours for each in network.ensembles], list(_links(model)))
    for network in ours:
        if split.refused in network.ensembles:
            raise BuildError(
                f"{network.label}'s {split.refused} has more connections than a chip can hold; "
                + advice(model)
            )
    for network in ours:
        nengo_loihi.add_params(network)
        for ensemble in network.ensembles:
            if (n_cores := split.cores[ensemble]) > 1:
                size = ensemble.n_neurons
                shape = nengo_loihi.BlockShape((-(-size // n_cores),), (size,))
                network.config[ensemble].block_shape = shape


def advice(model: nengo.Network) -> str:
    """The sizes with which our networks in `model` would fit one chip."""
    networks, links = list(_outermost(model)), list(_links(model))
    ours = [ensemble for network in networks for ensemble in network.all_ensembles]
    n_ensembles = len(model.all_ensembles)
    if n_ensembles > CORES_PER_CHIP and ours:
        d = max(network.space.ssp_dim for network in networks)
        return (
            f"each of its {n_ensembles} ensembles takes a core, and most stand for one frequency, "
            f"so an ssp_dim of about {int(SAFETY * d * CORES_PER_CHIP / n_ensembles)} would fit"
        )

    def too_large(percent: int) -> bool:
        split = Split(ours, links, percent / 100)
        n_cores = sum(split.cores.values()) + n_ensembles - len(ours)
        return split.refused is not None or n_cores > CORES_PER_CHIP

    fitting = bisect(range(1, 101), False, key=too_large)
    if fitting in (0, 100):
        return "use fewer ensembles, or fewer neurons in those that are joined"
    sizes = (f"{int(SAFETY * fitting / 100 * net.n_neurons)} for {net.label}" for net in networks)
    return f"one chip would hold it with an `n_neurons` of {', '.join(sizes)}"


def _outermost(model: nengo.Network) -> Iterator[SSPNetwork]:
    for network in model.networks:
        yield from [network] if isinstance(network, SSPNetwork) else _outermost(network)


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
