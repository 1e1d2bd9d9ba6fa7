"""nengo-loihi's simulator, faster and more talkative about the chip's limits."""

import warnings
from typing import Any

import nengo
import nengo_loihi
import numpy as np
from nengo.builder.operator import DotInc
from nengo.exceptions import BuildError
from nengo_loihi.simulator import StepRunner

from .. import simulator
from .building import Model, check, quietly
from .hot_loops import HotLoops
from .usage import CORES_PER_CHIP, Usage

BATCH = 500  # steps whose inputs and spikes are held at once


class Simulator(nengo_loihi.Simulator):
    """`nengo_loihi.Simulator`, with the same arguments and the same spikes.

    It runs the emulator unless ``target="loihi"`` is given. It also warns when an input is
    clipped, says what to change in a model that cannot be built, and reports its `usage`.
    """

    def __init__(
        self,
        network: nengo.Network,
        dt: float = 0.001,
        seed: int | None = None,
        model: Model | None = None,
        *,
        target: str = "sim",
        progress_bar: Any = None,
        **kwargs: Any,
    ) -> None:
        self.closed = True
        check(network)
        if dt != 0.001 and any(getattr(net, "on_chip", False) for net in network.all_networks):
            raise BuildError(f"the on-chip networks are fitted for dt=0.001, got dt={dt}")
        if seed is None and network.seed is not None:
            seed = network.seed + 1
        with quietly():
            model = model or Model(dt=float(dt), label=f"{network}, dt={dt:f}")
            super().__init__(network, dt, seed, model, target=target, **kwargs)

        for name in {"host_pre", "host"} & set(self.sims):
            self.sims[name].close()
            self.sims[name] = _Host(None, dt, seed, self.sims[name].model, False, optimize=False)
        self._runner = _Runner(self.model, self.sims, self.precompute, self.timers)
        self._loops = HotLoops(self.sims["emulator"]) if target == "sim" else None
        self._spike_counts = self.sims["emulator"].compartment.spike_count if self._loops else None
        if len(self.model.blocks) > CORES_PER_CHIP:
            warnings.warn(
                f"the model takes {len(self.model.blocks)} cores and a chip has {CORES_PER_CHIP}",
                stacklevel=2,
            )

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        """Advance by `steps` steps."""
        batch = BATCH if "emulator" in self.sims else max(steps, 1)
        for start in range(0, steps, batch):
            super().run_steps(min(batch, steps - start))

    def usage(self) -> Usage:
        """The cores, neurons and synapse memory that the model takes, and its activity so far."""
        if self._loops is None or self._spike_counts is None or not self.n_steps:
            return Usage.of(self.model, None, None)
        spikes = int(self._spike_counts.sum(dtype=int))
        events = self._loops.n_events
        return Usage.of(self.model, spikes / self.time, events / self.time)


class _Host(simulator.Simulator):
    """Leaves matrix products to NumPy: another rounding could move an input spike by a step."""

    python_operators = (DotInc,)


class _Runner(StepRunner):
    """Warns, once for each input, when the chip cannot carry its value."""

    def __init__(self, model: Model, *args: Any) -> None:
        super().__init__(model, *args)
        # An input neuron that is asked for two spikes in one step can deliver only one.
        self._watched = {
            sender: next(iter(model.spike_targets[receiver].axons)).target
            for sender, receiver in model.host2chip_senders.items()
        }

    def _host2chip(self, sim: Any) -> None:
        for sender, synapse in list(self._watched.items()):
            queue = self.queues[sender]
            if queue and np.max([spikes for _, spikes in queue]) * self.model.dt > 1.5:
                del self._watched[sender]
                block = next(block for block in self.model.blocks if synapse in block.synapses)
                warnings.warn(
                    f"an input to {block.label} was clipped to its radius by t = {queue[-1][0]:g} "
                    "s; scale the input down, or raise the radius or max_speed",
                    stacklevel=2,
                )
        super()._host2chip(sim)
