"""The survival study: how much of each kernel is left after neurons, stress and a chip."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import checks
from ...analysis import NoiseLaw, confidence_interval, rms
from ...sweeps.summary import summarise
from ..result import Result, plain
from ..sweeping import run_all
from .kernel_trial import KERNELS, STAGES, TASKS, kernel_trial

STRESSES: dict[str, tuple[float, ...]] = {
    "neurons": (180, 500, 1500),
    "max_rate": (25, 50, 100, 200),
    "current_noise": (0.1, 0.3, 1),
    "dead": (0.1, 0.3, 0.5),
    "bits": (2, 3, 4, 8),
    "ssp_dim": (31, 61, 121),
}
QUICK_KERNELS = ("sinc_2d", "dirichlet", "periodic_gaussian")  # that a quick study stresses
# Neurons, peak rates and filters: the law is fitted to the first grid and checked on the second.
LAW_FIT = ((40, 160, 640), (150, 400), (0.01, 0.04))
LAW_CHECK = ((80, 1500), (250,), (0.007, 0.02))
MEASURES = (
    "distance",
    "added",
    "shape_distance",
    "peak_width",
    "side_lobe",
    "angle_error_deg",
    "seam_error_deg",
    "position_error",
)
SOURCES = ("sampling", "decoding", "spiking", "chip")
LOST = 0.1  # the shape distance at which a kernel counts as lost; about the sinc's second side lobe


def _law_runs(grid: tuple[tuple[float, ...], ...], kernel: str) -> list[dict[str, Any]]:
    return [
        {"kernel": kernel, "neurons": n, "max_rate": rate, "tau": tau}
        for n, rate, tau in product(*grid)
    ]


def _fitted_law(runs: pd.DataFrame) -> NoiseLaw:
    errors = runs.groupby(["neurons", "max_rate", "tau"])["angle_error_deg"].agg(rms).reset_index()
    return NoiseLaw.fit(*errors.to_numpy().T)


def neurons_for(
    error_deg: float = 1.0, *, kernel: str = "dirichlet", max_rate: float = 400.0, tau: float = 0.01
) -> int:
    """How many neurons a `Population` needs to hold an angle to an RMS of `error_deg`.

    The answer comes from a `NoiseLaw` that is fitted to short simulations, in a few seconds.
    `kernel` is ``"dirichlet"``, ``"periodic_gaussian"`` or ``"von_mises"``, at band 5.
    """
    checks.one_of("kernel", kernel, ("dirichlet", "periodic_gaussian", "von_mises"))
    rows = [
        run | kernel_trial(**run, seed=seed).metrics
        for run in _law_runs(LAW_FIT, kernel)
        for seed in range(3)
    ]
    least = 6 * len(KERNELS[kernel](61).spectrum)  # the smallest population there is
    return max(least, _fitted_law(pd.DataFrame(rows)).neurons_for(error_deg, max_rate, tau))


def survival(
    *,
    full: bool = False,
    seeds: int | None = None,
    seed: int = 0,
    folder: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Measure how kernels survive spikes, damage and the Loihi emulator; write a report.

    Parameters
    ----------
    full : bool
        Stress all the kernels, with ten seeds by default instead of three.
    seeds, seed : int
        How many seeds, and the first.
    folder, workers, scheduler
        As for `sweep`.

    Returns
    -------
    Result
        With the tables ``runs``, ``summary`` (means and 95% intervals), ``sources`` and ``law``.
    """
    seeds = (10 if full else 3) if seeds is None else checks.whole("seeds", seeds, least=2)
    plan: list[tuple[str, dict[str, Any]]] = [
        ("stages", {"kernel": k, "stage": s, "task": t})
        for t, s, k in product(TASKS[::-1], STAGES[::-1], KERNELS)
    ]
    for kernel, (stress, values) in product(KERNELS if full else QUICK_KERNELS, STRESSES.items()):
        plan += [(stress, {"kernel": kernel, stress: value}) for value in values]
    plan += [
        (part, run)
        for part, grid in (("law_fit", LAW_FIT), ("law_check", LAW_CHECK))
        for run in _law_runs(grid, "dirichlet")
    ]
    jobs = [
        {"stage": "spiking", "task": "represent"} | run | {"seed": seed + k}
        for _, run in plan
        for k in range(seeds)
    ]
    runs = run_all("kernel_trial", jobs, folder, workers, scheduler)
    runs.insert(0, "study", np.repeat([study for study, _ in plan], seeds))
    failed = runs[runs["failure"] != ""]
    if len(failed) == len(runs):
        raise ValueError(f"every run failed; the first with {failed['failure'].iloc[0]}")

    keys = [key for key in runs.columns[: runs.columns.get_loc("failure")] if key != "seed"]
    summary = summarise(runs, keys, MEASURES).query("n > 0")
    law = _fitted_law(runs.query("study == 'law_fit'"))
    grids = runs[runs["study"].str.startswith("law")].groupby(
        ["study", "neurons", "max_rate", "tau"]
    )
    laws = grids["angle_error_deg"].agg(measured=rms, ci95=confidence_interval).reset_index()
    laws["predicted"] = law.predict(laws["neurons"], laws["max_rate"], laws["tau"])
    unseen = laws.query("study == 'law_check'")

    distances = summary.query("study == 'stages' and metric == 'distance'")
    metrics = {
        f"worst_{stage}_distance": distances[distances["stage"] == stage]["mean"].max()
        for stage in STAGES[1:]
    }
    metrics |= {
        "law_spiking_deg": law.spiking,
        "law_tiling_deg": law.tiling,
        "law_worst_unseen_error_percent": 100
        * (unseen["predicted"] / unseen["measured"] - 1).abs().max(),
        "neurons_for_1_deg": law.neurons_for(1),
        "neurons_for_1_deg_at_100_hz": law.neurons_for(1, max_rate=100),
        "runs": len(runs),
        "failed": len(failed),
    }
    trace: dict[str, np.ndarray] = {}
    for kernel in KERNELS:
        for stage in ("spiking", "loihi"):
            curve = kernel_trial(kernel=kernel, stage=stage, task="bind", seed=seed).trace
            trace |= {
                f"{kernel}_offset": curve["offset"],
                f"{kernel}_formula": curve["formula"],
                f"{kernel}_{stage}": curve["measured"],
            }
    notes = [
        *_limits(summary),
        *(f"a run failed: {failure}" for failure in failed["failure"].unique()),
    ]
    tables = {
        "runs": runs,
        "summary": summary,
        "sources": _sources(runs.query("study == 'stages'")),
        "law": laws,
    }
    return Result(
        plain(metrics),
        trace,
        notes,
        tables,
        "survival",
        {"full": full, "seeds": seeds, "seed": seed},
    )


def _sources(runs: pd.DataFrame) -> pd.DataFrame:
    """What each stage adds to the kernel's RMS error. The parts are independent, so squares add."""
    by_stage = runs.pivot(
        index=["kernel", "task", "seed"], columns="stage", values=["distance", "added"]
    )
    squares = by_stage["added"][["finite", "rate", "spiking", "loihi"]] ** 2
    parts = np.sqrt(squares.diff(axis=1).clip(lower=0)).set_axis(SOURCES, axis=1)
    parts["sampling"] = by_stage["distance"]["finite"]
    return summarise(parts.reset_index(), ["kernel", "task"], SOURCES).rename(
        columns={"metric": "source"}
    )


def _limits(summary: pd.DataFrame) -> list[str]:
    """For each stress, the kernels that it takes past `LOST`, and at which values."""
    notes = []
    for stress in STRESSES:
        lost = summary[
            (summary["study"] == stress)
            & (summary["metric"] == "shape_distance")
            & (summary["mean"] > LOST)
        ]
        cases = [
            f"{kernel} at {', '.join(f'{v:g}' for v in group[stress])}"
            for kernel, group in lost.groupby("kernel")
        ]
        notes.append(
            f"{stress}: " + (f"lost are {'; '.join(cases)}" if cases else "every kernel survives")
        )
    return notes
