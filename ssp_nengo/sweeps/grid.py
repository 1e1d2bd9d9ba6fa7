"""From lists of values to the runs that they make."""

from collections.abc import Iterable, Mapping
from math import prod
from os import PathLike
from typing import Any

import numpy as np

from .. import checks

MAX_RUNS = 100_000


def axes_of(grid: Mapping[str, Iterable[Any]], seeds: int | Iterable[int]) -> dict[str, list[Any]]:
    """A list of distinct values for each setting, and last for ``seed``."""
    if "seed" in grid or any(
        isinstance(values, str) or not isinstance(values, Iterable) for values in grid.values()
    ):
        raise ValueError(
            "grid must give a list of values for each setting; seeds have their own argument"
        )
    every = seeds if isinstance(seeds, Iterable) else range(checks.whole("seeds", seeds))
    axes = {key: list(values) for key, values in {**grid, "seed": every}.items()}
    if not 0 < prod(map(len, axes.values())) <= MAX_RUNS:
        raise ValueError(f"grid and seeds must make from 1 to {MAX_RUNS} runs")
    for key, values in axes.items():
        if len(set(map(_identity, values))) < len(values):
            raise ValueError(f"{key} lists a value twice, which would count its runs twice")
    return axes


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return _identity(list(value.items()))
    if isinstance(value, list | tuple | range):
        return tuple(map(_identity, value))
    if value is None or isinstance(value, str | int | float | PathLike):
        return str(value) if isinstance(value, PathLike) else value
    raise ValueError("grid must hold numbers, text and paths only, so that runs can be told apart")
