"""Sorting a network's many parts into a few labelled boxes."""

import re
from collections import defaultdict
from typing import Any

import nengo
from nengo.ensemble import Neurons


def group_parts(network: nengo.Network) -> None:
    """Box a network's like parts, so that opening it in Nengo GUI shows a few labelled groups.

    Ensembles whose labels differ only in their numbers share a box, and so do the nodes that are
    not ports. It is done in place and at every depth, so call it last. No connection changes.

    Examples
    --------
    >>> array = nengo.networks.EnsembleArray(10, 16, label="cells")
    >>> group_parts(array)
    >>> [box.label for box in array.networks]
    ['16 x cells']
    """
    for inner in network.networks:
        group_parts(inner)
    ports = [value for value in vars(network).values() if isinstance(value, nengo.Node)]
    kinds = defaultdict(list)
    for ensemble in network.ensembles:
        kinds[re.sub(r"[\s_]*\d+", "", ensemble.label or "ensemble")].append(ensemble)
    boxes = {f"{len(parts)} x {kind}": parts for kind, parts in kinds.items()}
    boxes["wiring"] = [node for node in network.nodes if node not in ports]
    for label, parts in boxes.items():
        if len(parts) > 1:
            _move(network, label, parts)


def _move(network: nengo.Network, label: str, parts: list[Any]) -> None:
    with network:
        box = nengo.Network(label)
    inside = set(parts)
    own = [c for c in network.connections if {_whole(c.pre_obj), _whole(c.post_obj)} <= inside]
    inside.update(c for c in own if c.learning_rule_type is None)
    for kind, items in network.objects.items():
        box.objects[kind] += [item for item in items if item in inside]
        items[:] = [item for item in items if item not in inside]


def _whole(end: Any) -> Any:
    return end.ensemble if isinstance(end, Neurons) else end
