"""The order in which processes draw their seeds, which is that of Nengo's own simulator."""

import copy
from collections.abc import Callable, Iterable

from nengo.builder import Model, Operator
from nengo.builder.optimizer import OpMergePass
from nengo.builder.processes import SimProcess
from nengo.processes import Piecewise, PresentInput
from nengo.synapses import LinearFilter, Triangle
from nengo.utils.graphs import toposort
from nengo.utils.simulator import operator_dependency_graph

from .operators import Plain

_DETERMINISTIC = [kind.make_step for kind in (LinearFilter, Triangle, PresentInput, Piecewise)]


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


class _MergePass(OpMergePass):
    """Nengo's pass, which spends most of its time ordering sets whose order it never uses."""

    def __call__(self, only_merge_ops_with_view: bool) -> None:
        graph = self.dg.forward
        distinct: dict[frozenset, frozenset] = {}
        self.dependents: dict[Operator, frozenset] = {}
        for op in reversed(toposort(graph)):
            later = frozenset(graph[op]).union(*(self.dependents[then] for then in graph[op]))
            self.dependents[op] = distinct.setdefault(later, later)
        self.only_merge_ops_with_view = only_merge_ops_with_view
        for record in (self.merged, self.merged_dependents, self.opinfo):
            record.clear()
        self.perform_merges()


def _merge_operators(graph: dict) -> None:
    """Run Nengo's merge passes to the end, in place.

    Nengo's own driver visits operators in the order of their addresses and stops by the clock,
    so the seeds that processes get from it can differ from one build to the next.
    """
    merge = _MergePass(graph)
    merge.might_merge = _OrderedOperators.fromkeys(graph)
    views_only = True
    while True:
        before = len(graph)
        merge(views_only)
        if len(graph) == before and not views_only:
            break
        views_only = len(graph) < before
    position = {op: i for i, op in enumerate(graph)}
    for op, later in graph.items():
        if isinstance(later, set):
            graph[op] = sorted(later, key=position.__getitem__)


def reference_rank(model: Model) -> Callable[[Operator], int]:
    """Each operator's place in the step order that Nengo's optimizer would have led to.

    Unseeded processes take their seeds in that order. The optimizer runs on a throwaway copy,
    because operators that it has not merged compile to faster code.
    """
    copies = {op: copy.copy(op) for op in model.operators}
    graph = operator_dependency_graph(list(copies.values()))
    _merge_operators(graph)
    rank = {op: i for i, op in enumerate(toposort(graph))}
    return lambda op: rank.get(copies[op], -1)
