"""The survival study: how much of each kernel is left after neurons, stress and a chip."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import checks
from ...circuit import STRESSES, Stress
from ...sweeps.summary import summarise
from ..result import Result, plain
from ..running import SOUND
from ..sweeping import N_SEEDS, run_all
from .kernel_trial import KERNELS, NEURONS, SSP_DIM, STAGES, TASKS, kernel_trial
from .sizing import LAW_GRIDS, fit_law, law_runs
from .verdicts import LOST, MARGINAL, VERDICTS, findings, judge

#: Every kernel does every task under each of these, and with sound neurons at each stage.
PANEL = {name: stress for name, stress in STRESSES.items() if name not in ("none", "dead1")} | {
    f"bits{bits}": Stress(bits=bits) for bits in (4, 2)
}
#: Every kernel is also represented at each of these values, one setting at a time.
LADDERS: dict[str, tuple[float, ...]] = {
    "neurons": (180, 500, 1500),
    "max_rate": (15, 50, 150),
    "current_noise": (0.3, 1, 3),
    "dead": (0.3, 0.5, 0.8),
    "offset": (0.1, 0.3, 1),
    "bits": (2, 3, 4),
}
SOURCES = ("sampling", "decoding", "spiking", "chip")
QUICK_SECONDS, FULL_SECONDS, FULL_SEEDS = 2.0, 10.0, 10


def survival(
    *,
    full: bool = False,
    seeds: int | None = None,
    seed: int = 0,
    folder: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Measure which kernels survive spikes, damage and the Loihi emulator, and write a report.

    Each of seven kernels is represented, bound, remembered and integrated by `kernel_trial`: at
    each stage from its formula to the emulator, and under each stress. The study also raises single
    stresses on a population, and fits and checks the noise law.

    Parameters
    ----------
    full : bool
        Remember and integrate for 10 s in place of 2, and use ten seeds in place of three.
    seeds : int, optional
        How many seeds.
    seed : int
        The first seed.
    folder : str or Path, optional
        As for `sweep`.
    workers : int, optional
        Local processes; one a core by default.
    scheduler : str, optional
        The address of a Dask scheduler to run on.

    Returns
    -------
    Result
        ``tables["verdicts"]`` says for each kernel, task and stress whether the kernel survives,
        and ``tables["stresses"]`` what each stress is. ``tables["runs"]`` has every measurement,
        ``tables["summary"]`` their means and 95% intervals, ``tables["sources"]`` what each stage
        adds to the error, and ``tables["law"]`` the noise law beside its measurements.
    """
    usual = FULL_SEEDS if full else N_SEEDS
    seeds = usual if seeds is None else checks.whole("seeds", seeds, least=2)
    seconds, plan = FULL_SECONDS if full else QUICK_SECONDS, _plan()
    shared = {"stage": "spiking", "task": "represent", "seconds": seconds}
    jobs = [shared | run | {"seed": seed + k} for _, run in plan for k in range(seeds)]
    runs = run_all(kernel_trial, jobs, folder, workers, scheduler)
    runs.insert(0, "study", np.repeat([study for study, _ in plan], seeds))
    failures = runs["failure"][runs["failure"] != ""]
    if len(failures) == len(runs):
        raise ValueError(f"every run failed; the first with {failures.iloc[0]}")

    keys = runs.loc[:, :"failure"].columns.drop(["seed", "failure"]).tolist()
    summary = summarise(runs, keys, runs.loc[:, "distance":].columns.tolist())
    verdicts = _verdicts(summary, seeds)
    summary = summary.query("n > 0")
    law, law_table = fit_law(runs.query("failure == ''"))
    unseen = law_table.query("study == 'law_check'")
    worst = summary.query("study == 'stages' and metric == 'distance'").groupby("stage")["mean"]
    metrics = {
        **{f"cases_{name}": (verdicts["verdict"] == name).sum() for name in VERDICTS},
        **{f"worst_{stage}_distance": worst.max().get(stage) for stage in STAGES[1:]},
        "law_spiking_deg": law.spiking,
        "law_tiling_deg": law.tiling,
        "law_worst_unseen_error_percent": 100 * unseen.eval("abs(predicted / measured - 1)").max(),
        "neurons_for_1_deg": law.neurons_for(1),
        "neurons_for_1_deg_at_100_hz": law.neurons_for(1, max_rate=100),
        "runs": len(runs),
        "failed": len(failures),
    }
    notes = findings(verdicts) + [f"a run failed: {failure}" for failure in failures.unique()]
    tables = {
        "verdicts": verdicts,
        "stresses": pd.DataFrame([{"stress": name, **_changes(s)} for name, s in PANEL.items()]),
        "runs": runs,
        "summary": summary,
        "sources": _sources(runs.query("study == 'stages'")),
        "law": law_table,
    }
    settings: dict[str, Any] = {"full": full, "seeds": seeds, "seed": seed, "seconds": seconds}
    settings |= {"ssp_dim": SSP_DIM, "neurons": NEURONS, "marginal": MARGINAL, "lost": LOST}
    return Result(plain(metrics), _examples(seed), notes, tables, "survival", settings)


def _changes(stress: Stress) -> dict[str, Any]:
    return {name: value for name, value in vars(stress).items() if value != getattr(SOUND, name)}


def _plan() -> list[tuple[str, dict[str, Any]]]:
    """The part of the study that each trial belongs to, and its settings."""
    plan: list[tuple[str, dict[str, Any]]] = []
    for task, kernel in product(TASKS, KERNELS):
        case = {"kernel": kernel, "task": task}
        plan += [("stages", case | {"stage": stage}) for stage in STAGES]
        plan += [(f"under_{name}", case | _changes(stress)) for name, stress in PANEL.items()]
    for kernel, (name, values) in product(KERNELS, LADDERS.items()):
        plan += [(name, {"kernel": kernel, name: value}) for value in values]
    return plan + [(study, run) for study in LAW_GRIDS for run in law_runs(study)]


def _verdicts(summary: pd.DataFrame, n_seeds: int) -> pd.DataFrame:
    """A row for each kernel, task and stress. Sound neurons and the emulator count as stresses."""
    rows = judge(summary, n_seeds)
    staged = rows["stage"].map({"spiking": "none", "loihi": "emulator"})
    stressed = rows["study"].map({f"under_{name}": name for name in PANEL})
    rows["stress"] = staged.where(rows["study"] == "stages", stressed)
    columns = ["kernel", "task", "stress", "verdict", "mean", "ci95", "n"]
    return rows.dropna(subset="stress")[columns].reset_index(drop=True)


def _sources(runs: pd.DataFrame) -> pd.DataFrame:
    """What each stage adds to the kernel's RMS error. The parts are independent, so squares add."""
    by_stage = runs.pivot(
        index=["kernel", "task", "seed"], columns="stage", values=["distance", "added"]
    )
    squares = by_stage["added"][list(STAGES[1:])] ** 2
    # Spikes can shake a small ring out of sticking. Decoding is charged only with what remains.
    squares["rate"] = np.minimum(squares["rate"], squares["spiking"])
    parts = np.sqrt(squares.diff(axis=1).clip(lower=0)).set_axis(SOURCES, axis=1)
    parts["sampling"] = by_stage["distance"]["finite"]
    return summarise(parts.reset_index(), ["kernel", "task"], SOURCES).rename(
        columns={"metric": "source"}
    )


def _examples(seed: int) -> dict[str, np.ndarray]:
    """One moment of each kernel after binding, in spikes and on the emulator."""
    trace: dict[str, np.ndarray] = {}
    for kernel, stage in product(KERNELS, ("spiking", "loihi")):
        curve = kernel_trial(kernel=kernel, stage=stage, task="bind", seed=seed).trace
        trace |= {
            f"{kernel}_offset": curve["offset"],
            f"{kernel}_formula": curve["formula"],
            f"{kernel}_{stage}": curve["measured"],
        }
    return trace
