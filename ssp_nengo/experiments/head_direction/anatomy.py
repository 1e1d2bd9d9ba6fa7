"""The compass as a circuit: its cells and weights, and its cells beside recorded ones."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from ... import checks
from ...analysis import (
    angle_error,
    interval_cv,
    pair_correlations,
    rms,
    to_pynapple,
    tuning_curves,
    tuning_statistics,
)
from ...circuit import Circuit
from ...extras import require
from ...networks import HeadDirection
from ...recordings import Spikes, generate_heading, read_spikes
from ...recordings.tracks import DT
from ..result import Result, experiment
from ..running import STRIDE, Bench, as_read
from .cells import medians
from .compass import TWO_TURNS, add_compass, angle_space, run_motion

PAIR_BIN = 0.2  # s
OFFSETS = {"near": (0, 30), "far": (120, 180)}  # degrees


@experiment
def circuit(
    *,
    neurons: int = 2000,
    seed: int = 0,
    dale: bool | None = None,
    heterogeneity: float | None = None,
    connectivity: float | None = None,
    weight_noise: float | None = None,
    delay: float | None = None,
    preset: str | None = None,
) -> Result:
    """Write a compass's table of cells, and the weights between them.

    Parameters
    ----------
    dale, heterogeneity, connectivity, weight_noise, delay, preset
        As for heading.

    Returns
    -------
    Result
        ``tables["cells"]`` is `Circuit.cells`, and the trace has the matrix of weights, from the
        cell of each column to that of each row. The metrics are the numbers of ``neurons``, of
        ``excitatory``, ``inhibitory`` and ``mixed`` cells, and of ``synapses``.

    Examples
    --------
    >>> circuit(neurons=500, dale=True).metrics["mixed"]
    0
    """
    anatomy = {name: value for name, value in locals().items() if name not in ("neurons", "seed")}
    with Bench("compiled", seed):
        opened = Circuit(HeadDirection(angle_space(seed), neurons, **anatomy))
    weights = opened.weights()
    excites, inhibits = (weights > 0).any(axis=0), (weights < 0).any(axis=0)
    metrics = {
        "neurons": len(weights),
        "excitatory": np.sum(excites & ~inhibits),
        "inhibitory": np.sum(inhibits & ~excites),
        "mixed": np.sum(excites & inhibits),
        "synapses": np.count_nonzero(weights),
    }
    return Result(metrics, {"weights": weights.astype(np.float32)}, tables={"cells": opened.cells})


@experiment
def thalamus(
    recording: str | Path | Spikes | None = None,
    *,
    n_cells: int = 40,
    seconds: float = 120.0,
    neurons: int = 10_000,
    seed: int = 0,
    **reading: Annotated[Any, read_spikes],
) -> Result:
    """Compare the thalamic preset's own heading cells with recorded ones.

    The compass follows generated turns in darkness, and its cells are analysed against the heading
    that it holds. The recorded cells get the same analysis against the tracked heading.

    Parameters
    ----------
    recording : str, Path or Spikes, optional
        A heading, with the spikes of head-direction cells.
    n_cells : int
        How many of the attractor's cells are recorded.

    Returns
    -------
    Result
        ``tables["model_cells"]`` and ``tables["real_cells"]`` have a row for each cell.
        ``model_median_COLUMN`` and ``real_median_COLUMN`` are their medians, and
        ``SOURCE_near_correlation`` and ``SOURCE_far_correlation`` the means for pairs under 30 and
        over 120 degrees apart, in 0.2 s bins. ``rms_error_deg`` is the compass's.
    """
    require("pynapple", "measuring tuning curves")
    if isinstance(recording, str | Path):
        recording = read_spikes(recording, **reading)
    turns = generate_heading(seconds, checks.whole("seed", seed, least=0))
    with Bench("compiled", seed) as bench:
        compass = add_compass(
            bench, neurons, turns.velocity, turns.start, max_speed=TWO_TURNS, preset="thalamic"
        )
        own = Circuit(compass).cells.query("kind == 'heading'")["neuron"].to_numpy()
        if checks.whole("n_cells", n_cells, least=2) > len(own):
            raise ValueError(f"`n_cells` must be at most {len(own)}, the compass's heading cells")
        chosen = np.random.default_rng(seed).choice(own, n_cells, replace=False)
        bench.count_spikes("spikes", compass.rings[0].ensemble.neurons[sorted(chosen.tolist())])
    data = run_motion(bench, len(turns.velocity))
    held = data["heading"][:, 0]
    error = np.degrees(rms(angle_error(held, as_read(turns.integral()))))

    result = Result({"rms_error_deg": error})
    _describe(result, "model", data["spikes"], held, STRIDE * DT)
    if recording is not None:
        _describe(result, "real", recording.counts, recording.heading, recording.step)
    return result


def _describe(
    result: Result, source: str, counts: np.ndarray, heading: np.ndarray, step: float
) -> None:
    spikes, angles = to_pynapple(step * np.arange(len(counts)), counts, heading, 2 * np.pi)
    table = tuning_statistics(tuning_curves(spikes, angles.dropna()))
    preferred = np.radians(table["preferred_deg"].to_numpy())
    table["interval_cv"] = interval_cv(counts, heading, preferred)
    pairs = pair_correlations(counts, preferred, max(1, round(PAIR_BIN / step)))
    result.tables[f"{source}_cells"], result.trace[f"{source}_pairs"] = table, pairs
    result.metrics |= medians(table, f"{source}_")
    offsets, correlations = map(pd.Series, pairs.T)
    for name, span in OFFSETS.items():
        result.metrics[f"{source}_{name}_correlation"] = correlations[offsets.between(*span)].mean()
