"""Stress for any network, applied after it is written and before it is simulated."""

import nengo
import numpy as np
from nengo.ensemble import Neurons

from .. import checks

NOISE_STEP = 0.001  # s; the step for which the size of injected noise is stated


def lesion(network: nengo.Network, fraction: float, seed: int | None = None) -> None:
    """Silence a random `fraction` of each ensemble's neurons. Nothing is refitted.

    Their spikes stay in probes of ``neurons``, but reach no connection of this package's networks.
    """
    if not 0 <= fraction <= 1:
        raise ValueError(f"a lesion's fraction must be from 0 to 1, got {fraction}")
    rng = np.random.default_rng(seed)
    alive = {
        ensemble: rng.permutation(ensemble.n_neurons) >= round(fraction * ensemble.n_neurons)
        for ensemble in network.all_ensembles
    }
    for conn in _from_neurons(network):
        conn.transform = conn.transform.init * alive[conn.pre_obj.ensemble][conn.pre_slice]


def add_noise(network: nengo.Network, size: float, seed: int | None = None) -> None:
    """Inject white current noise into every neuron. Loihi does not support it.

    `size` is the standard deviation over a 1 ms step, in threshold currents.
    """
    spread = nengo.dists.Gaussian(0, checks.positive("size", size) * np.sqrt(NOISE_STEP))
    seeds = np.random.default_rng(seed).integers(2**31, size=len(network.all_ensembles))
    for ensemble, own in zip(network.all_ensembles, seeds):
        ensemble.noise = nengo.processes.WhiteNoise(spread, seed=int(own))


def quantize(network: nengo.Network, bits: int) -> None:
    """Round each connection's weights from neurons to `bits` bits, sign included."""
    levels = 2 ** (checks.whole("bits", bits, least=2) - 1) - 1
    for conn in _from_neurons(network):
        step = np.abs(conn.transform.init).max() / levels
        conn.transform = np.round(conn.transform.init / (step or 1)) * step


def _from_neurons(network: nengo.Network) -> list[nengo.Connection]:
    found = [conn for conn in network.all_connections if isinstance(conn.pre_obj, Neurons)]
    if not found:
        raise ValueError(
            f"network must be or contain one of this package's networks, got {network}"
        )
    return found
