"""Neuron types that Nengo lacks, and that the compiled loop knows."""

import nengo
import numpy as np


class CappedIF(nengo.SpikingRectifiedLinear):
    """A non-leaky integrate-and-fire neuron with a highest rate.

    ``dv/dt = clip(J, 0, ceiling)``, and a spike takes 1 off ``v``. Inhibition halts the neuron
    but does not discharge it, so a population of them follows a moving input with no lag.

    Parameters
    ----------
    ceiling : float
        In Hz.
    """

    ceiling = nengo.params.NumberParam("ceiling", low=0, low_open=True)

    def __init__(self, ceiling: float, initial_state: dict | None = None) -> None:
        super().__init__(initial_state=initial_state)
        self.ceiling = ceiling

    def rates(self, x: np.ndarray, gain: np.ndarray, bias: np.ndarray) -> np.ndarray:
        return self.current(x, gain, bias).clip(0, self.ceiling)

    def step(self, dt: float, J: np.ndarray, output: np.ndarray, voltage: np.ndarray) -> None:
        super().step(dt, np.minimum(J, self.ceiling), output, voltage)


class CappedRate(CappedIF):
    """The mean rate of a `CappedIF`, which follows it exactly, without the spikes' noise."""

    spiking = False

    def step(self, dt: float, J: np.ndarray, output: np.ndarray, voltage: np.ndarray) -> None:
        J.clip(0, self.ceiling, out=output)
