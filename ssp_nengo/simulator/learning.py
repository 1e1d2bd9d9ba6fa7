"""Learning rules as instructions.

PES, BCM, Oja and Voja all change a matrix by ``outer(u, v) + w[:, None] * matrix``. Nengo writes
that change out, adds it at the next step, and then uses the matrix: five passes or more. Here only
the three vectors wait for the next step, which makes one pass.
"""

from collections.abc import Callable
from typing import Any

from nengo.builder import Model, Operator, Signal
from nengo.builder.learning_rules import SimBCM, SimOja, SimPES, SimVoja
from nengo.builder.operator import Copy, DotInc

from .instructions import Code, Line, Op, constants, elementwise, weighted_sum
from .memory import Columns, Scratch, padded


def _pes(op: SimPES, rate: float, u: Signal, w: Signal) -> Code:
    return weighted_sum(u, (-rate / op.pre_filtered.size, op.error))


def _bcm(op: SimBCM, rate: float, u: Signal, w: Signal) -> Code:
    excess = Scratch(u.size)
    code = weighted_sum(excess, (rate, op.post_filtered), (-rate, op.theta))
    return code + weighted_sum(u, (excess, op.post_filtered))


def _oja(op: SimOja, rate: float, u: Signal, w: Signal) -> Code:
    loss = Scratch(u.size)
    code = weighted_sum(u, (rate, op.post_filtered)) + weighted_sum(loss, (-op.beta, u))
    return code + weighted_sum(w, (loss, op.post_filtered))


def _voja(op: SimVoja, rate: float, u: Signal, w: Signal) -> Code:
    gate = Scratch(1)
    code = weighted_sum(gate, (-rate, op.learning_signal))
    code += weighted_sum(w, (gate, op.post_filtered))
    return code + weighted_sum(u, (constants(-op.scale), w))


#: For each rule, the code that finds u and w. Its v is the first signal that it reads.
RULES: dict[type, Callable[[Any, float, Signal, Signal], Code]] = {
    SimPES: _pes,
    SimBCM: _bcm,
    SimOja: _oja,
    SimVoja: _voja,
}


def take_over(
    rule: Any, model: Model, users: dict, graph: dict, code: dict[Operator, Code]
) -> None:
    """Put a rule into `code`, if it is its matrix's only one and no probe wants its changes."""
    adders = [op for op in users[rule.delta] if op is not rule]
    probed = any(model.sig[probe]["in"] is rule.delta for probe in model.probes)
    if probed or len(adders) != 1 or type(adder := adders[0]) is not Copy:
        return
    others = [op for op in users[adder.dst] if op is not rule and op is not adder]
    if len(others) != 1 or type(dot := others[0]) is not DotInc or dot not in code:
        return
    n, n_x = dot.A.shape
    if dot.A is not adder.dst or rule.reads[0].size != n_x or rule.reads[1].size != n:
        return
    # The vectors are kept with the model, so that a pickled simulator finds them again.
    sizes = {"u": n, "v": n_x, "w": n}
    u, v, w = (model.sig[rule].setdefault(key, Signal(shape=size)) for key, size in sizes.items())
    matrix = Columns(dot.A, padded(n))
    operands = dot.Y, matrix, u, w, v, dot.X, n_x, matrix.height
    code[adder], code[dot] = [], [Line(Op.LEARN, n, operands, (1, 1, 1, 1), 2 * n_x)]
    code[rule] = RULES[type(rule)](rule, rule.learning_rate * model.dt, u, w)
    code[rule].append(elementwise(Op.COPY, (v, rule.reads[0])))
    graph[dot].append(rule)
