"""Operators that Nengo lacks. Its own simulator runs them as written here; ours compiles them."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from nengo.builder import Model, Operator, Signal

from . import draws

Step = Callable[[], None]


class Plain(Operator):
    """An operator that states its signals once, and whose `apply` takes their arrays in order."""

    def __init__(
        self, sets: Sequence[Signal] = (), incs: Sequence[Signal] = (), reads: Sequence[Signal] = ()
    ) -> None:
        super().__init__()
        self.sets, self.incs, self.reads = list(sets), list(incs), list(reads)
        self.updates: list[Signal] = []

    @property
    def operands(self) -> list[Signal]:
        """What it writes, then what it reads."""
        return [*self.sets, *self.incs, *self.reads]

    def apply(self, *arguments: Any) -> None:
        """Take one step, given ``dt`` and the arrays of its `operands`."""

    def make_step(self, signals: Any, dt: float, rng: Any) -> Step:
        arrays = [signals[signal] for signal in self.operands]
        return lambda: self.apply(dt, *arrays)


class Seed(Plain):
    """Holds a number that follows from the simulator's seed alone.

    It claims to add to the time, which puts it ahead of every process. So it finds the simulator's
    generator unused, in whatever order Nengo then deals seeds to those, and it leaves it so.
    """

    @classmethod
    def of(cls, model: Model) -> Signal:
        """The model's one such number."""
        if cls not in model.sig["common"]:
            model.sig["common"][cls] = seed = Signal(shape=(1,), name="seed")
            model.add_op(cls(sets=[seed], incs=[model.time]))
        return model.sig["common"][cls]

    def make_step(self, signals: Any, dt: float, rng: Any) -> Step:
        signals[self.sets[0]] = copy.deepcopy(rng).random_sample()
        return lambda: None


class AddNoise(Plain):
    """``current += scale * N(0, 1)``, drawn afresh for each element at each step."""

    def __init__(
        self, current: Signal, keys: Signal, time: Signal, seed: Signal, scale: float
    ) -> None:
        super().__init__(incs=[current], reads=[keys, time, seed])
        self.scale = scale

    def apply(self, dt: float, current: np.ndarray, *source: np.ndarray) -> None:
        current += self.scale * draws.normal(draws.bits(*source))


class SteadyRates(Plain):
    """The rates at which neurons of a `kind` would settle, were their currents to stay."""

    def __init__(self, rates: Signal, current: Signal, kind: Any) -> None:
        super().__init__(sets=[rates], reads=[current])
        self.kind = kind

    def apply(self, dt: float, rates: np.ndarray, current: np.ndarray) -> None:
        rates[:] = self.kind.rates(current, np.ones(1), np.zeros(1)).ravel()


class RandomSpikes(Plain):
    """``spikes = floor(rates * dt + U(0, 1)) / dt``: a spike with probability ``rates * dt``."""

    def __init__(
        self, spikes: Signal, rates: Signal, keys: Signal, time: Signal, seed: Signal
    ) -> None:
        super().__init__(sets=[spikes], reads=[rates, keys, time, seed])

    def apply(self, dt: float, spikes: np.ndarray, rates: np.ndarray, *source: np.ndarray) -> None:
        spikes[:] = np.floor(rates * dt + draws.uniform(draws.bits(*source))) * (1 / dt)


class ScaleUntil(Plain):
    """``output = x * scale`` for each element up to its time `end`, and zero from then on."""

    def __init__(self, output: Signal, x: Signal, scale: Signal, end: Signal, time: Signal) -> None:
        super().__init__(sets=[output], reads=[x, scale, end, time])

    def apply(self, dt: float, output: np.ndarray, *inputs: np.ndarray) -> None:
        x, scale, end, time = inputs
        output[:] = np.where(time <= end, x * scale, 0)


class Watch(Plain):
    """Shows samples of `x`, smoothed as ``s += (1 - keep) * (x - s)``, to a function `check`.

    It is called as ``check(steps, samples, alert)``, where `alert` is an array of one number that
    it may change. It gets every `stride`-th step, but may be spared all but every `glance`-th
    unless that number is positive. Nothing in the model depends on it, so samples may be saved up.
    """

    def __init__(
        self, x: Signal, step: Signal, keep: float, stride: int, glance: int, check: Callable
    ) -> None:
        shapes = {"alert": 1, "smooth": x.size, "recent": (glance, x.size)}
        state = [Signal(shape=shape, name=f"{x.name}.{name}") for name, shape in shapes.items()]
        super().__init__(sets=state, reads=[x, step])
        self.keep, self.stride, self.glance, self.check = keep, stride, glance, check

    def show(self, steps: np.ndarray, samples: np.ndarray, alert: np.ndarray) -> None:
        """Call `check`."""
        with np.errstate(invalid="ignore", divide="ignore"):
            self.check(steps, samples, alert)

    def make_step(self, signals: Any, dt: float, rng: Any) -> Step:
        alert, smooth, recent, x, step = (signals[signal] for signal in self.operands)
        fading = self.keep ** np.arange(self.glance, -1, -1)
        weights, rows = (1 - self.keep) * fading[1:], list(recent)
        stride, glance = self.stride, self.glance

        def watch() -> None:  # smooths only when it must, as each call to NumPy counts
            age = (step.item() - 1) % glance + 1
            rows[age - 1][:] = x
            if age == glance or (age % stride == 0 and alert[0] > 0):
                sample = fading[-1 - age] * smooth + weights[-age:] @ recent[:age]
                if age == glance:
                    smooth[:] = sample
                self.show(step[None], sample[None], alert)

        return watch
