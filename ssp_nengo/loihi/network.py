"""A network whose contents are designed for the chip."""

from collections import defaultdict
from typing import Any

import nengo
import nengo_loihi
from nengo.ensemble import Neurons
from nengo_loihi.block import MAX_COMPARTMENTS, MAX_OUT_AXONS, MAX_SYNAPSE_BITS, Synapse
from nengo_loihi.neurons import LoihiLIF
from nengo_loihi.passthrough import base_obj

from ..networks.wiring import SSPNetwork, Substrate

AXON_MARGIN = 1.02  # the neurons of a sliced connection do not fall quite evenly on the cores


class Network(nengo.Network):
    """A `nengo.Network` with Loihi's settings for everything that is made inside it.

    Stock ensembles get nengo-loihi's recommended rates and intercepts, and this package's
    networks choose their on-chip designs. Nengo's global defaults stay as they are.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        nengo_loihi.add_params(self)
        self.config[nengo.Ensemble].neuron_type = LoihiLIF()
        self.config[nengo.Ensemble].max_rates = nengo.dists.Uniform(100, 120)
        self.config[nengo.Ensemble].intercepts = nengo.dists.Uniform(-1, 0.5)
        self.config.configures(Substrate)
        self.config[Substrate].on_chip = True

    def __exit__(self, *error: Any) -> None:
        super().__exit__(*error)
        for network in self.all_networks:
            if isinstance(network, SSPNetwork):
                _fit_to_cores(network)


def _fit_to_cores(network: nengo.Network) -> None:
    """Say how to split ensembles that outgrow a core's synapse memory or its outgoing axons.

    nengo-loihi's own split leaves out what each axon costs on each core, and can overfill one.
    """
    links = [conn for conn in network.connections if isinstance(conn.post_obj, Neurons)]
    incoming, outgoing = defaultdict(list), defaultdict(list)
    for conn in links:
        incoming[conn.post_obj.ensemble].append(conn)
        outgoing[base_obj(conn.pre)].append(conn)
    dense = Synapse(1)
    dense.set_weights([[1.0]])
    cores: dict[nengo.Ensemble, int] = defaultdict(lambda: 1)

    def overfull(ensemble: nengo.Ensemble) -> bool:
        per_core = -(-ensemble.n_neurons // cores[ensemble])
        # An input from the host has an on and an off axon for each dimension.
        n_in = sum(c.size_in * (1 + isinstance(c.pre_obj, nengo.Node)) for c in incoming[ensemble])
        fans = (c.size_in * cores[c.post_obj.ensemble] for c in outgoing[ensemble])
        n_out = AXON_MARGIN * sum(fans) / cores[ensemble]
        bits = n_in * dense.synapse_cfg.bits_per_axon(per_core)
        return per_core > 1 and (
            per_core > MAX_COMPARTMENTS or bits > MAX_SYNAPSE_BITS or n_out > MAX_OUT_AXONS
        )

    while full := [ensemble for ensemble in network.ensembles if overfull(ensemble)]:
        cores[full[0]] += 1
    nengo_loihi.add_params(network)
    for ensemble in network.ensembles:
        if cores[ensemble] > 1:
            shape = (-(-ensemble.n_neurons // cores[ensemble]),)
            network.config[ensemble].block_shape = nengo_loihi.BlockShape(
                shape, (ensemble.n_neurons,)
            )
