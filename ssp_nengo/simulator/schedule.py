"""The order in which operators run, and the order in which they draw their seeds."""

import copy
from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from nengo.builder import Model, Operator
from nengo.builder.optimizer import OpMergePass
from nengo.builder.processes import SimProcess
from nengo.processes import Piecewise, PresentInput
from nengo.synapses import LinearFilter, Triangle
from nengo.utils.graphs import reverse_edges, toposort
from nengo.utils.simulator import operator_dependency_graph

from .operators import Plain

Task = TypeVar("Task")

_DETERMINISTIC = [kind.make_step for kind in (LinearFilter, Triangle, PresentInput, Piecewise)]


def stages(graph: dict[Task, Iterable[Task]], in_python: Container[Task]) -> list[list[Task]]:
    """The nodes of a graph in as few alternating compiled (even) and Python (odd) stages as can be.

    Within a stage, each operator comes just before the first that needs it, so one ensemble's
    arrays are still in the cache from encoding through to decoding.
    """
    needs = reverse_edges(graph)
    position = {op: i for i, op in enumerate(graph)}
    stage_of: dict[Task, int] = {}
    result: list[list[Task]] = []
    pending = [op for op in reversed(graph) if not graph[op]]
    while pending:
        op = pending[-1]
        waiting = [before for before in needs.get(op, ()) if before not in stage_of]
        if waiting:
            pending += sorted(waiting, key=position.__getitem__, reverse=True)
        elif pending.pop() not in stage_of:
            stage = max((stage_of[before] for before in needs.get(op, ())), default=0)
            stage_of[op] = stage = stage + (stage % 2 != (op in in_python))
            result += [[] for _ in range(stage + 1 - len(result))]
            result[stage].append(op)
    return result


def draws_seed(op: Operator) -> bool:
    """Whether what `op` does may depend on the simulator's random numbers."""
    if isinstance(op, SimProcess):
        fixed = type(op.process).make_step in _DETERMINISTIC
        return op.process.seed is None and not fixed
    return not isinstance(op, Plain) and not type(op).__module__.startswith("nengo.builder.")


class _OrderedOperators(dict):
    """As much of a set as Nengo's merge pass uses, but in a fixed order."""

    add, remove = dict.setdefault, dict.pop

    def difference_update(self, operators: Iterable[Operator]) -> None:
        for op in operators:
            self.pop(op, None)


def merge_operators(model: Model, graph: dict) -> None:
    """Run Nengo's merge passes to the end, in place.

    Nengo's own driver visits operators in the order of their addresses and stops by the clock,
    so the seeds that processes get from it can differ from one build to the next.
    """
    merge = OpMergePass(graph)
    merge.might_merge = _OrderedOperators.fromkeys(graph)
    views_only = True
    while True:
        before = len(graph)
        merge(views_only)
        if len(graph) == before and not views_only:
            break
        views_only = len(graph) < before
    for signals in model.sig.values():
        for name in signals:
            while signals[name] in merge.sig_replacements:
                signals[name] = merge.sig_replacements[signals[name]]
    model.operators[:] = graph
    position = {op: i for i, op in enumerate(graph)}
    for op, later in graph.items():
        if isinstance(later, set):
            graph[op] = sorted(later, key=position.__getitem__)


def reference_rank(model: Model) -> Callable[[Operator], int]:
    """Each operator's place in the step order that Nengo's optimizer would have led to.

    Unseeded processes take their seeds in that order. The optimizer runs on a throwaway copy,
    because operators that it has not merged compile to faster code.
    """
    shadow = copy.copy(model)
    copies = {op: copy.copy(op) for op in model.operators}
    shadow.operators, shadow.sig = list(copies.values()), {}
    graph = operator_dependency_graph(shadow.operators)
    merge_operators(shadow, graph)
    rank = {op: i for i, op in enumerate(toposort(graph))}
    return lambda op: rank.get(copies[op], -1)
