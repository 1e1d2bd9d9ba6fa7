"""A built model as compiled code, with Nengo's own steps in between where they are needed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import nengo
import numpy as np
from nengo.builder import Model, Operator, Signal

from . import machine
from .feeds import Feed, fed_signals, make_feeds
from .fusion import Graph, bundle, fuse
from .lowering import Code, is_contiguous, lower
from .memory import Memory
from .operators import Watch
from .schedule import stages

MAX_ROWS = 1000  # steps a call; more gains nothing
TAPE_SIZE = 2**20  # floats of inputs and probes in hand between calls
MAX_WORK = 2**28  # floats touched in a call, so that Ctrl-C is seen within a fraction of a second

Step = Callable[[], None]


class Track(NamedTuple):
    """What one probe has sampled: a row of `tape` for each step that is `due`."""

    probe: nengo.Probe
    tape: np.ndarray
    due: np.ndarray | None


class Program:
    """Runs up to `n_rows` steps at a time, playing inputs from tapes and recording probes to them.

    Attributes
    ----------
    signals : SignalDict
        All of the model's signals. Those that compiled code touches are views of its memory.
    """

    def __init__(self, model: Model, graph: Graph, in_python: tuple[type, ...]) -> None:
        self._dt, self._memory = model.dt, Memory(model.operators)
        fed = {op: signals for op in model.operators if (signals := fed_signals(op))}
        probed = {probe: model.sig[probe]["in"] for probe in model.probes}
        width = sum(signal.size for group in (*fed.values(), probed.values()) for signal in group)
        work = sum(signal.size for op in model.operators for signal in op.all_signals)
        self.n_rows = max(1, min(MAX_ROWS, TAPE_SIZE // max(width, 1), MAX_WORK // work))

        trial = Memory(model.operators)
        draft = {op: None if type(op) in in_python else lower(op, trial, model.dt) for op in graph}
        bundles = bundle(graph, draft, self._memory)
        code = {op: lines and lower(op, self._memory, model.dt) for op, lines in draft.items()}
        played = {signal: self._tape(signal.size) for group in fed.values() for signal in group}
        for op, signals in fed.items():
            code[op] = [(machine.PLAY, s.size, self._memory.address(s), played[s]) for s in signals]

        watched = {op: self._tape(op.reads[0].size) for op in graph if type(op) is Watch}
        sampled = {op: self._tape(1) for op in watched}
        for op, address in watched.items():
            x = op.reads[0]
            code[op] = [(machine.RECORD, x.size, address, self._memory.address(x), sampled[op])]

        # The last instruction counts the step as done, in case an error cuts the next one short.
        done = self._memory.reserve(1)
        counts = self._memory.constants(1 + np.arange(self.n_rows))
        recorded = {probe: self._tape(signal.size) for probe, signal in probed.items()}
        due = {probe: 0 if probe.sample_every is None else self._tape(1) for probe in probed}
        ending: Code = [
            (machine.RECORD, signal.size, recorded[probe], self._memory.address(signal), due[probe])
            for probe, signal in probed.items()
            if _copies_as_floats(signal)
        ]
        ending.append((machine.PLAY, 1, done, counts))

        self._stages = stages(bundles, {ops for ops in bundles if code[ops[0]] is None})
        self._code = [
            [line for ops in stage for line in fuse([code[op] or [] for op in ops])]
            for stage in self._stages[::2]
        ]
        if len(self._stages) % 2 == 0:
            self._code.append([])
        self._code[-1] += ending

        self.signals = self._memory.allocate()
        for op in model.operators:
            op.init_signals(self.signals)
        self._done = self._memory.values[done : done + 1]
        self._inputs = {op: [self._rows(played[s], s) for s in fed[op]] for op in fed}
        self._watches = [
            (op, self._rows(watched[op], op.reads[0]), self._memory.values[sampled[op] :])
            for op in watched
        ]
        self.tracks: list[Track] = []
        self._copied: list[tuple[np.ndarray, np.ndarray]] = []
        for probe, signal in probed.items():
            if _copies_as_floats(signal):
                tape = self._rows(recorded[probe], signal).reshape(self.n_rows, *signal.shape)
            else:
                tape = np.zeros((self.n_rows, *signal.shape), signal.dtype)
                self._copied.append((tape, self.signals[signal]))
            flags = self._memory.values[due[probe] :][: self.n_rows] if due[probe] else None
            self.tracks.append(Track(probe, tape, flags))

    def _tape(self, width: int) -> int:
        return self._memory.reserve(self.n_rows * width)

    def _rows(self, address: int, signal: Signal) -> np.ndarray:
        block = self._memory.values[address : address + self.n_rows * signal.size]
        return block.view(signal.dtype).reshape(self.n_rows, signal.size)

    def link(self, steps: dict[Operator, Step]) -> None:
        """Take on Nengo's step functions, which are made anew at each reset."""
        self._feeds: list[tuple[np.ndarray, Feed]] = []
        for op, tapes in self._inputs.items():
            self._feeds += zip(tapes, make_feeds(op, steps[op], self._dt))
        memory = self._memory
        live = np.zeros(1 + max(s.size for s in self.signals if s.ndim < 2), np.uint64)
        self._compiled = [
            partial(machine.execute, _assemble(code), memory.values, memory.indices, live)
            for code in self._code
        ]
        self._python = [[steps[op] for (op,) in stage] for stage in self._stages[1::2]]

    @property
    def n_done(self) -> int:
        """How many steps of the latest `run` have finished."""
        return int(self._done[0])

    def load(self, steps: np.ndarray) -> None:
        """Fill the tapes for the given step numbers."""
        self._done[0] = 0
        for tape, feed in self._feeds:
            tape[: len(steps)] = feed(steps)
        for probe, _, due in self.tracks:
            if due is not None:
                due[: len(steps)] = steps % (probe.sample_every / self._dt) < 1
        self._steps = steps
        for op, _, due in self._watches:
            due[: len(steps)] = 0
            due[-steps[0] % op.stride : len(steps) : op.stride] = 1

    def watch(self) -> None:
        """Show the watchers the steps that have just run."""
        for op, tape, _ in self._watches:
            rows = slice(-self._steps[0] % op.stride, len(self._steps), op.stride)
            if len(steps := self._steps[rows]):
                op.show(self._dt, self.signals[op.sets[0]], tape[rows], steps)

    def run(self, n_steps: int) -> None:
        """Run the steps that `load` prepared."""
        *leading, last = self._compiled
        if not self._python and not self._copied:
            last(0, n_steps)
            return
        with np.errstate(invalid="raise", divide="ignore"):
            for row in range(n_steps):
                for compiled, steps in zip(leading, self._python):
                    compiled(row, row + 1)
                    for step in steps:
                        step()
                last(row, row + 1)
                for tape, values in self._copied:
                    tape[row] = values


def _copies_as_floats(signal: Signal) -> bool:
    return signal.itemsize == 8 and not signal.sparse and is_contiguous(signal)


def _assemble(code: Code) -> np.ndarray:
    rows = [(*line, *(0,) * (machine.WIDTH - len(line))) for line in code]
    return np.array(rows, np.uint64).reshape(-1, machine.WIDTH)
