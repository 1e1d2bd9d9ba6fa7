"""A network whose contents are designed for the chip."""

from collections import defaultdict
from typing import Any

import nengo
import nengo_loihi
from nengo.ensemble import Neurons
from nengo_loihi.block import MAX_COMPARTMENTS, MAX_SYNAPSE_BITS, Synapse
from nengo_loihi.neurons import LoihiLIF

from ..networks.wiring import SSPNetwork, Substrate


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
    """Say how to split ensembles that outgrow a core's synapse memory.

    nengo-loihi's own split leaves out what each axon costs on each core, and can overfill one.
    """
    n_axons: dict[nengo.Ensemble, int] = defaultdict(int)
    for conn in network.connections:
        if isinstance(conn.post_obj, Neurons):
            from_host = isinstance(conn.pre_obj, nengo.Node)  # an on and an off axon a dimension
            n_axons[conn.post_obj.ensemble] += conn.size_in * (2 if from_host else 1)
    dense = Synapse(1)
    dense.set_weights([[1.0]])
    nengo_loihi.add_params(network)
    for ensemble in set(n_axons).intersection(network.ensembles):
        size = ensemble.n_neurons
        for n_cores in range(-(-size // MAX_COMPARTMENTS), size + 1):
            per_core = -(-size // n_cores)
            if n_axons[ensemble] * dense.synapse_cfg.bits_per_axon(per_core) <= MAX_SYNAPSE_BITS:
                break
        if n_cores > 1:
            network.config[ensemble].block_shape = nengo_loihi.BlockShape((per_core,), (size,))
