"""Turning Nengo's operators into instructions. What has no translation stays in Python."""

from collections.abc import Callable
from functools import lru_cache

import nengo
import numpy as np
import scipy.sparse
from nengo.builder import Operator, Signal
from nengo.builder import operator as ops
from nengo.builder.neurons import SimNeurons
from nengo.builder.probe import SimProbe
from nengo.builder.processes import SimProcess
from nengo.synapses import LinearFilter

from . import machine, operators
from .memory import Memory

Code = list[tuple[int, ...]]

NEURON_TYPES = (nengo.LIF, nengo.SpikingRectifiedLinear)
MIN_COLUMN = 16  # shorter columns do not fill the vector registers, so rows are faster


def lower(op: Operator, memory: Memory, dt: float) -> Code | None:
    """The instructions that do what `op` does, or None. Subclasses may differ, so they get None."""
    if type(op) in (SimProbe, operators.Watch):
        return []
    rule = _RULES.get(type(op))
    if rule is None or any(signal.dtype != np.float64 for signal in op.all_signals):
        return None
    if type(op) is not ops.Copy and not all(map(is_contiguous, op.all_signals)):
        return None
    return rule(op, memory, dt)


def is_contiguous(signal: Signal) -> bool:
    """Whether a signal's elements follow one another in memory."""
    return signal.sparse or signal.initial_value.flags.c_contiguous


def _reset(op: ops.Reset, memory: Memory, dt: float) -> Code:
    return [(machine.FILL, op.dst.size, memory.address(op.dst), memory.constants(op.value))]


def _copy(op: ops.Copy, memory: Memory, dt: float) -> Code | None:
    if op.src.base is op.dst.base:
        return None
    whole = op.src_slice is None and op.dst_slice is None and op.src.shape == op.dst.shape
    if whole and is_contiguous(op.src) and is_contiguous(op.dst):
        opcode = machine.ADD if op.inc else machine.COPY
        return [(opcode, op.dst.size, memory.address(op.dst), memory.address(op.src))]
    target = memory.addresses(op.dst)[... if op.dst_slice is None else op.dst_slice]
    source = memory.addresses(op.src)[... if op.src_slice is None else op.src_slice]
    if source.shape != target.shape:
        return None
    lists = memory.index_list(target), memory.index_list(source)
    return [(machine.GATHER, target.size, *lists, int(op.inc))]


def _elementwise(op: ops.ElementwiseInc, memory: Memory, dt: float) -> Code | None:
    a, x = sorted((op.A, op.X), key=lambda signal: signal.size)
    if x.shape != op.Y.shape or not (a.size == 1 or a.shape == x.shape):
        return None
    opcode = machine.SCALE if a.size == 1 else machine.MULTIPLY
    return [(opcode, x.size, *map(memory.address, (op.Y, x, a)))]


def _dot(op: ops.DotInc, memory: Memory, dt: float) -> Code | None:
    if op.A.sparse or op.A.shape != (op.Y.size, op.X.size):
        return None
    n_y, n_x = op.A.shape
    by_column = n_y >= min(MIN_COLUMN, n_x) and memory.store_by_column(op.A)
    opcode = machine.COLUMNS if by_column else machine.ROWS
    return [(opcode, n_y, *map(memory.address, (op.Y, op.X, op.A)), n_x)]


def _blocks(op: ops.BsrDotInc, memory: Memory, dt: float) -> Code:
    _, n_y, n_x = op.A.shape
    y, x, a = map(memory.address, (op.Y, op.X, op.A))
    rows = np.repeat(np.arange(len(op.indptr) - 1), np.diff(op.indptr))
    return [
        (machine.ROWS, n_y, y + row * n_y, x + column * n_x, a + block * n_y * n_x, n_x)
        for block, (row, column) in enumerate(zip(rows, op.indices))
    ]


def _sparse(op: ops.SparseDotInc, memory: Memory, dt: float) -> Code | None:
    matrix = op.A.initial_value
    matrix = matrix if scipy.sparse.issparse(matrix) else matrix.allocate()
    if not op.A.readonly or not scipy.sparse.issparse(matrix):
        return None
    matrix = matrix.tocsc()
    lists = memory.index_list(matrix.indptr), memory.index_list(matrix.indices)
    y = memory.address(op.Y)
    x = memory.address(op.X)
    values = memory.constants(matrix.data)
    return [(machine.SPARSE, op.X.size, y, x, values, *lists)]


def _neurons(op: SimNeurons, memory: Memory, dt: float) -> Code | None:
    kind = op.neurons
    if type(kind) not in NEURON_TYPES:
        return None
    voltage = op.state["voltage"]
    head = op.J.size, *map(memory.address, (op.output, op.J, voltage))
    if type(kind) is nengo.SpikingRectifiedLinear:
        return [(machine.SPIKING_RELU, *head, 0, memory.constants(dt, kind.amplitude / dt))]
    constants = dt, kind.tau_rc, kind.tau_ref, kind.min_voltage, kind.amplitude / dt
    series = dt / kind.tau_rc <= machine.SERIES_LIMIT and voltage.initial_value.max() <= 1
    refractory = memory.address(op.state["refractory_time"])
    return [(machine.LIF, *head, refractory, memory.constants(*constants), int(series))]


@lru_cache(maxsize=64)
def _discretised(synapse: LinearFilter, dt: float) -> LinearFilter.Step:
    return synapse.make_step((1,), (1,), dt, None, synapse.make_state((1,), (1,), dt))


def _filter(op: SimProcess, memory: Memory, dt: float) -> Code | None:
    if type(op.process).make_step is not LinearFilter.make_step or op.mode == "inc":
        return None
    if op.input is None or op.input.shape != op.output.shape:
        return None
    step, n = _discretised(op.process, dt), op.output.size
    y, x, state = map(memory.address, (op.output, op.input, op.state["X"]))
    if isinstance(step, LinearFilter.OneX):
        return [(machine.LOWPASS, n, y, x, state, memory.constants(step.a, step.b))]

    order = len(step.A)
    scratch = memory.reserve(order * n)

    def combine(target: int, of_state: np.ndarray, of_input: float) -> Code:
        terms = [*((state + i * n, weight) for i, weight in enumerate(of_state)), (x, of_input)]
        return [(machine.FILL, n, target, memory.constants(0))] + [
            (machine.SCALE, n, target, source, memory.constants(weight))
            for source, weight in terms
            if weight
        ]

    advance = [
        line for i in range(order) for line in combine(scratch + i * n, step.A[i], step.B.flat[i])
    ]
    advance.append((machine.COPY, order * n, state, scratch))
    emit = combine(y, step.C.ravel(), step.D.item())
    # Nengo reads a filter without feed-through after its state advances, and others before.
    return advance + emit if isinstance(step, LinearFilter.NoD) else emit + advance


def _direct(opcode: int, op: Operator, memory: Memory, *constants: float) -> Code:
    fields = [*map(memory.address, op.operands)]
    if constants:
        fields.append(memory.constants(*constants))
    return [(opcode, op.operands[0].size, *fields)]


def _steady_rates(op: operators.SteadyRates, memory: Memory, dt: float) -> Code | None:
    kind = op.kind
    if type(kind).rates is not nengo.LIFRate.rates:
        return None
    return _direct(machine.LIF_RATE, op, memory, kind.tau_rc, kind.tau_ref, kind.amplitude)


_RULES: dict[type, Callable[..., Code | None]] = {
    ops.Reset: _reset,
    ops.Copy: _copy,
    ops.ElementwiseInc: _elementwise,
    ops.DotInc: _dot,
    ops.BsrDotInc: _blocks,
    ops.SparseDotInc: _sparse,
    SimNeurons: _neurons,
    SimProcess: _filter,
    operators.Seed: lambda op, memory, dt: [],
    operators.AddNoise: lambda op, memory, dt: _direct(machine.NOISE, op, memory, op.scale),
    operators.SteadyRates: _steady_rates,
    operators.RandomSpikes: lambda op, memory, dt: _direct(machine.RANDOM_SPIKES, op, memory, dt),
    operators.ScaleUntil: lambda op, memory, dt: _direct(machine.SCALE_UNTIL, op, memory),
}
