"""Joining many short elementwise instructions, as from an array of small ensembles, into one."""

from collections import defaultdict
from collections.abc import Iterable

from nengo.builder import Operator
from nengo.utils.graphs import toposort

from . import machine
from .lowering import Code
from .memory import Memory

Graph = dict[Operator, Iterable[Operator]]

SHORT = 256  # longer vectors gain more from staying in the cache than from being joined


class Bundle(tuple[Operator, ...]):
    """Operators that do not depend on one another. Hashed by identity, as it can be long."""

    __hash__ = object.__hash__


def bundle(
    graph: Graph, draft: dict[Operator, Code | None], memory: Memory
) -> dict[Bundle, Iterable[Bundle]]:
    """Group short operators of one kind and depth, and lay their signals end to end.

    Returns the dependency graph of the groups; any other operator is a group of its own.
    """
    depth: dict[Operator, int] = defaultdict(int)
    for op in toposort(graph):
        for after in graph[op]:
            depth[after] = max(depth[after], depth[op] + 1)

    groups: dict[object, list[Operator]] = defaultdict(list)
    for op, code in draft.items():
        if code and len(code) == 1 and code[0][0] in machine.N_VECTORS and code[0][1] < SHORT:
            groups[code[0][0], depth[op]].append(op)
        else:
            groups[op].append(op)

    # A signal has one place, so the costly kinds, which have the high opcodes, choose first.
    for key in sorted((key for key in groups if isinstance(key, tuple)), reverse=True):
        for role in zip(*(op.all_signals for op in groups[key])):
            memory.pack(role)

    bundles = [Bundle(ops) for ops in groups.values()]
    home = {op: ops for ops in bundles for op in ops}
    return {ops: dict.fromkeys(home[then] for op in ops for then in graph[op]) for ops in bundles}


def fuse(codes: list[Code]) -> Code:
    """The code of one bundle, with instructions joined where their vectors meet."""
    if len(codes) == 1:
        return codes[0]
    first, *rest = sorted((line for (line,) in codes), key=lambda line: line[2])
    fused = [first]
    for line in rest:
        opcode, n, *fields = fused[-1]
        n_vectors = machine.N_VECTORS[opcode]
        if line[2:] == (*(start + n for start in fields[:n_vectors]), *fields[n_vectors:]):
            fused[-1] = (opcode, n + line[1], *fields)
        else:
            fused.append(line)
    return fused
