"""Neuron types as instructions. A type is known by its methods, which a subclass may keep."""

from typing import Any

import nengo
import numpy as np
from nengo.builder import Signal

from .instructions import Code, Op, constants, elementwise
from .machine.neurons import lif_series
from .memory import Scratch
from .neurons import CappedIF, CappedRate


def stepping(kind: Any, y: Signal, current: Signal, state: dict, dt: float) -> Code | None:
    """The instructions for ``kind.step``, or None."""
    step = type(kind).step
    if step not in (nengo.AdaptiveLIF.step, nengo.AdaptiveLIFRate.step):
        return _unadapted(step, kind, y, current, state, dt)
    if type(kind) not in (nengo.AdaptiveLIF, nengo.AdaptiveLIFRate):
        return None  # its step calls whichever class comes next
    adaptation, net, rate = state["adaptation"], Scratch(y.size), dt / kind.tau_n
    step = nengo.LIF.step if kind.spiking else nengo.LIFRate.step
    return [
        elementwise(Op.COPY, (net, current)),
        elementwise(Op.SCALE, (net, adaptation), constants(-1)),
        *(_unadapted(step, kind, y, net, state, dt) or []),
        elementwise(Op.LOWPASS, (net, y, adaptation), constants(1 - rate, rate * kind.inc_n)),
    ]


def rates(kind: Any, y: Signal, current: Signal) -> Code | None:
    """The instructions for ``kind.rates``, or None."""
    method = type(kind).rates
    if method is nengo.neurons.RatesToSpikesNeuronType.rates:
        return rates(kind.base_type, y, current)
    if method is CappedIF.rates:
        return [elementwise(Op.RELU, (y, current), constants(kind.ceiling, 1))]
    step = {
        nengo.LIFRate.rates: nengo.LIFRate.step,
        nengo.SpikingRectifiedLinear.rates: nengo.RectifiedLinear.step,
        nengo.neurons.NeuronType.rates: None if kind.state else type(kind).step,
    }.get(method)
    return _unadapted(step, kind, y, current, {}, 1.0)


def _unadapted(step: Any, kind: Any, y: Signal, x: Any, state: dict, dt: float) -> Code | None:
    def line(op: Op, states: str, *numbers: float, cost: float, others: tuple = ()) -> Code:
        vectors = y, x, *(state[name] for name in states.split())
        return [elementwise(op, vectors, constants(*numbers), *others, cost=cost)]

    if step is nengo.LIF.step:
        series = lif_series(dt, kind.tau_rc) if state["voltage"].initial_value.max() <= 1 else None
        numbers = dt, kind.tau_rc, kind.tau_ref, kind.min_voltage, kind.amplitude / dt
        return line(
            Op.LIF,
            "voltage refractory_time",
            *numbers,
            cost=6,
            others=(0 if series is None else series,),
        )
    if step is nengo.LIFRate.step:
        return line(Op.LIF_RATE, "", kind.tau_rc, kind.tau_ref, kind.amplitude, cost=6)
    if step is nengo.RectifiedLinear.step:
        return line(Op.RELU, "", np.inf, kind.amplitude, cost=1)
    if step is CappedRate.step:
        return line(Op.RELU, "", kind.ceiling, 1, cost=1)
    if step in (nengo.SpikingRectifiedLinear.step, CappedIF.step, nengo.RegularSpiking.step):
        low = -np.inf if step is nengo.RegularSpiking.step else 0
        high = kind.ceiling if step is CappedIF.step else np.inf
        return line(Op.INTEGRATE, "voltage", dt, low, high, kind.amplitude / dt, cost=2)
    if step is nengo.Tanh.step:
        return line(Op.TANH, "", 0, 1 / kind.tau_ref, 1, cost=6)
    if step is nengo.Sigmoid.step:
        return line(Op.TANH, "", 0.5 / kind.tau_ref, 0.5 / kind.tau_ref, 0.5, cost=6)
    if step is nengo.Izhikevich.step:
        numbers = dt, kind.tau_recovery, kind.coupling, kind.reset_voltage, kind.reset_recovery
        return line(Op.IZHIKEVICH, "voltage recovery", *numbers, cost=3)
    return None
