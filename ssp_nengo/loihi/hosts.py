"""The host's side of a model: compiled, and trading values with the chip many steps at a time."""

import copy
import warnings
from collections import ChainMap
from functools import partial
from itertools import count, islice
from typing import Any

import nengo
import numpy as np
from nengo.builder import Signal
from nengo.builder.operator import DotInc
from nengo_loihi.builder.inputs import HostReceiveProcess, HostSendProcess
from nengo_loihi.simulator import StepRunner

from ..motifs.gate import SATURATING
from ..simulator import Simulator
from ..simulator.feeds import Play


class Tap:
    """Stands for a probe of a host's signal and for its data, which it keeps a batch at a time."""

    sample_every = None

    def __init__(self) -> None:
        self._batches: list[np.ndarray] = []

    def extend(self, samples: np.ndarray) -> None:
        """Take the samples of some more steps."""
        self._batches.append(samples)

    def take(self) -> np.ndarray:
        """The samples since the last call."""
        batches, self._batches = self._batches, []
        return batches[0] if len(batches) == 1 else np.concatenate(batches)


class _Outbox(Tap):
    """Queues what a node sends to the chip, as nengo-loihi does."""

    def __init__(self, dt: float) -> None:
        self.queue: list[tuple[float, np.ndarray]] = []
        self._times = (dt * step for step in count(1))

    def extend(self, samples: np.ndarray) -> None:
        self.queue += zip(islice(self._times, len(samples)), samples)


class Host(Simulator):
    """Runs the host's `model`, with tapes in place of the Python nodes that face the chip.

    Attributes
    ----------
    outboxes, receivers : dict
        What nengo-loihi would find in each such node, by the identity of its process.
    """

    python_operators = (DotInc,)  # another rounding could move an input spike by a step

    def __init__(
        self, model: nengo.builder.Model, seed: int | None, taps: dict[Tap, Signal]
    ) -> None:
        self.outboxes: dict[int, _Outbox] = {}
        self.receivers: dict[int, Any] = {}
        operators, model = model.operators, copy.copy(model)
        model.operators, model.probes = [], list(model.probes)
        for op in operators:
            process = getattr(op, "process", None)
            if isinstance(process, HostSendProcess):
                self.outboxes[id(process)] = outbox = _Outbox(model.dt)
                taps[outbox] = op.input
            elif isinstance(process, HostReceiveProcess):
                self.receivers[id(process)] = receiver = process.EmptyQueueStep(op.output.size)
                model.operators.append(
                    Play(op.output, model.step, partial(_received, receiver, model.dt))
                )
            else:
                model.operators.append(op)
        self._taps = taps
        for tap, signal in taps.items():
            model.probes.append(tap)
            model.sig[tap]["in"] = signal
        super().__init__(None, model.dt, seed, model, progress_bar=False, optimize=False)

    def clear_probes(self) -> None:
        """Forget all probe data so far."""
        super().clear_probes()
        self._sim_data.update({tap: tap for tap in self._taps})


def _received(receiver: Any, dt: float, steps: np.ndarray) -> np.ndarray:
    return np.array([receiver(time) for time in (steps * dt).tolist()])


class Runner(StepRunner):
    """Steps the chip and its `Host`s. It warns, once for each input, of one that is clipped."""

    def __init__(self, model: Any, *args: Any) -> None:
        super().__init__(model, *args)
        self._watched = {
            sender: next(iter(model.spike_targets[receiver].axons)).target
            for sender, receiver in model.host2chip_senders.items()
        }

    def _extract_queues(self) -> dict[nengo.Node, list]:
        outboxes = ChainMap(*(host.outboxes for host in (self.host_pre, self.host) if host))
        senders = (*self.model.host2chip_senders, *self.model.host2chip_pes_senders)
        return {sender: outboxes[id(sender.output)].queue for sender in senders}

    def _extract_probes_receivers(self) -> dict[Any, Any]:
        return {
            self.model.objs[probe]["out"]: self.host.receivers[id(node.output)]
            for probe, node in self.model.chip2host_receivers.items()
        }

    def _host2chip(self, sim: Any) -> None:
        for sender, synapse in list(self._watched.items()):
            queue = self.queues[sender]
            # An input neuron that is asked for two spikes in one step can deliver only one.
            if queue and np.concatenate([x for _, x in queue]).max() * self.model.dt > 1.5:
                del self._watched[sender]
                block = next(block for block in self.model.blocks if synapse in block.synapses)
                if SATURATING in block.label:
                    continue
                warnings.warn(
                    f"an input to {block.label} was clipped to its radius by t = {queue[-1][0]:g} "
                    "s; scale the input down, or raise the radius or max_speed",
                    stacklevel=2,
                )
        super()._host2chip(sim)
