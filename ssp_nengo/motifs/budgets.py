"""Sharing a network's neurons among its stages."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from .wiring import MAX_NEURONS, budget


class Need(NamedTuple):
    """A stage of `count` like parts, and the least and the usual number of neurons in each."""

    count: int
    least: int
    usual: int


Needs = Mapping[Hashable, Need]


def share(n_neurons: int | None, needs: Needs) -> dict[Hashable, int]:
    """The neurons in one part of each stage. All stages are equally far from least to usual."""
    least = sum(need.count * need.least for need in needs.values())
    usual = sum(need.count * need.usual for need in needs.values())
    if (usual if n_neurons is None else least) > MAX_NEURONS:
        raise ValueError(
            f"this space takes {usual:,} neurons, or at least {least:,}, and one network may have "
            f"{MAX_NEURONS:,}; narrow the bounds, raise the length scale or lower ssp_dim"
        )
    n_neurons = budget(usual if n_neurons is None else n_neurons, least)
    return {
        name: need.least + (need.usual - need.least) * (n_neurons - least) // (usual - least)
        for name, need in needs.items()
    }
