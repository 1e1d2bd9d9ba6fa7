"""The one check that what reaches a port stays within what its network was made for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder, Model, Signal
from nengo.builder.operator import Reset

from ..simulator.operators import Watch

Measure = Callable[[np.ndarray], np.ndarray]


class LimitError(ValueError):
    """A port has been out of range for too long, so the network's answer would be wrong."""


@dataclass(frozen=True, eq=False)
class _Rule:
    """Keeps the account of one limit. `limit` explains the fields."""

    port: str
    what: str
    remedy: str
    measure: Measure | None
    low: float
    high: float
    allowance: float
    counts_time: bool

    def __call__(self, times: np.ndarray, samples: np.ndarray, period: float, debt: Any) -> None:
        if self.measure is None:
            values = np.sqrt(np.einsum("ij,ij->i", samples, samples))
        else:
            values = self.measure(samples)
        if debt[0] == 0 and not ((values > self.high) | (values < self.low)).any():
            return
        excess = np.fmax(values - self.high, self.low - values)
        if self.counts_time:
            excess = np.where(excess > 0, 1, -1)
        # d[k] = max(d[k - 1] + step[k], 0) is the running sum, less the lowest that it has been.
        total = debt[0] + period * np.cumsum(np.nan_to_num(excess, nan=-self.allowance / period))
        debts = total - np.minimum.accumulate(np.minimum(total, 0))
        if (over := np.flatnonzero(debts > self.allowance * (1 + 1e-9))).size:
            value = values[over[0]]
            side = f"above {self.high:.4g}" if value > self.high else f"below {self.low:.4g}"
            raise LimitError(
                f"{self.port}: its {self.what} is {value:.4g} at t = {times[over[0]]:.6g} s, and "
                f"has been {side} for too long; {self.remedy}"
            )
        debt[0] = debts[-1]


def _unused(t: float, x: np.ndarray) -> None:
    """Keeps a `Limit` from being taken for a pass-through node."""


class Limit(nengo.Node):
    """A node with no output, which `limit` attaches to a port."""

    rule = nengo.params.Parameter("rule", default=None, optional=True)
    synapse = nengo.synapses.SynapseParam("synapse", default=None, optional=True)
    every = nengo.params.NumberParam("every", default=0.01, low=0, low_open=True)


def limit(
    port: Any,
    what: str,
    *,
    remedy: str,
    measure: Measure | None = None,
    low: float = -np.inf,
    high: float = np.inf,
    allowance: float | None = None,
    seconds: float | None = None,
    synapse: float | None = 0.01,
    every: float = 0.01,
    name: str | None = None,
) -> Limit:
    r"""Stop the run with a `LimitError` if a measure of a port is out of range more than briefly.

    With :math:`e = \max(m - \text{high}, \text{low} - m)` for the measure :math:`m`, a debt
    :math:`D \ge 0` follows :math:`\dot D = e` and may reach `allowance`, or follows
    :math:`\dot D = \operatorname{sign} e` and may reach `seconds`. Call it inside the network.

    The error names the time of the breach on every backend. One that runs many steps at once may
    have gone on for up to a thousand steps by then.

    Parameters
    ----------
    port : nengo.Node
        Or a slice of one, or a list of them whose values `measure` gets side by side.
    what : str
        The measure's name, such as ``"speed"``.
    remedy : str
        What the user should do.
    measure : callable, optional
        Takes samples shaped (n, dimensions) to n numbers, of which NaN is in range. It must
        pickle, so not a lambda. By default it is their length.
    low, high : float
        The range.
    allowance, seconds : float
        The greatest debt. Give one of the two.
    synapse : float, optional
        The time constant in s with which the port is smoothed, against spike noise.
    every : float
        The time in s between samples.
    name : str, optional
        The port's name in the error. By default, its network's label and its own.

    Returns
    -------
    Limit

    Examples
    --------
    >>> with nengo.Network(label="Car") as car:
    ...     velocity = nengo.Node([3, 4], label="velocity")
    ...     _ = limit(velocity, "speed", high=2, seconds=0.1, synapse=None, remedy="brake")
    >>> with nengo.Simulator(car, progress_bar=False) as sim:
    ...     sim.run(1)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ...
    ssp_nengo.motifs.limits.LimitError: Car.velocity: its speed is 5 at t = 0.11 s, and ...; brake
    """
    most = seconds if allowance is None else allowance
    if most is None or (seconds is not None and allowance is not None):
        raise ValueError("a limit takes either an allowance or a number of seconds")
    ports = port if isinstance(port, list) else [port]
    name = name or " and ".join(map(_name, ports))
    ends = np.cumsum([port.size_out for port in ports]).tolist()
    node = Limit(_unused, size_in=ends[-1], size_out=0, label=f"limit on {what}")
    node.rule = _Rule(name, what, remedy, measure, low, high, most, allowance is None)
    node.synapse, node.every = synapse, every
    for port, end in zip(ports, ends):
        nengo.Connection(port, node[end - port.size_out : end], synapse=None)
    return node


def _name(port: Any) -> str:
    labels = nengo.Network.context[-1].label, getattr(port, "obj", port).label
    return ".".join(filter(None, labels)) or str(port)


@Builder.register(Limit)
def _build(model: Model, node: Limit) -> None:
    seen = model.sig[node]["in"] = Signal(shape=node.size_in, name=f"{node}.in")
    model.sig[node]["out"] = model.params[node] = None
    model.add_op(Reset(seen))
    if node.synapse is not None:
        seen = model.build(node.synapse, seen, mode="update")
    debt, stride = Signal(shape=1, name=f"{node}.debt"), max(1, round(node.every / model.dt))
    model.add_op(Watch(debt, seen, model.step, stride, node.rule))
