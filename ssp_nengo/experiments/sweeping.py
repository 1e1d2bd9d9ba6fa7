"""Any experiment over a grid of settings and seeds."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import checks
from ..recordings import read_heading, read_path
from ..sweeps.store import RunStore
from ..sweeps.summary import summarise
from ..sweeps.workers import SEPARATOR, Outcome, run_locally, run_on_dask
from .result import EXPERIMENTS, Result, plain, settings_of
from .running import report

MAX_RUNS = 100_000
MAX_NOTES = 8

Experiment = Callable[..., Result]


def run_all(
    experiment: str | Experiment,
    runs: Sequence[dict[str, Any]],
    folder: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run an experiment once for each dict of settings, and return a row for each run.

    The columns are the settings, then ``failure`` (empty unless the run failed), the run's
    ``notes``, and the metrics. With a `folder`, finished runs are kept there and not run again.
    """
    if isinstance(experiment, str):
        experiment = EXPERIMENTS[checks.one_of("experiment", experiment, EXPERIMENTS)]
    name = experiment.__name__
    check_names(experiment, {key for run in runs for key in run})
    try:
        settings = [settings_of(experiment, **run) for run in runs]
    except TypeError as error:
        raise ValueError(f"experiment {name!r}: {error}") from None
    store = None if folder is None else RunStore(folder)
    paths = [store.path(experiment, each) for each in settings] if store else []
    outcomes: list[Outcome | None] = (
        [store.load(path) for path in paths] if store else [None] * len(runs)
    )
    jobs = {i: (experiment, run) for i, run in enumerate(runs) if outcomes[i] is None}
    workers = workers if workers is None else checks.whole("workers", workers)
    with closing(
        run_on_dask(jobs, scheduler) if scheduler else run_locally(jobs, workers)
    ) as finished:
        for done, (i, outcome) in enumerate(finished, len(runs) - len(jobs) + 1):
            outcomes[i] = outcome
            if store and isinstance(outcome, dict):
                store.save(paths[i], settings[i], outcome)
            report(done, len(runs))
    results = pd.DataFrame(
        [
            {"failure": ""} | o if isinstance(o, dict) else {"failure": o, "notes": ""}
            for o in outcomes
        ]
    )
    given = pd.DataFrame([plain(run) for run in runs])
    return given.join(results.rename(columns={key: f"measured_{key}" for key in given}))


def check_names(experiment: Experiment, given: set[str]) -> None:
    """Refuse a misspelt setting at once, and not in every run."""
    parameters = dict(inspect.signature(experiment).parameters)
    if parameters.pop("reading", None):
        parameters |= {
            **inspect.signature(read_heading).parameters,
            **inspect.signature(read_path).parameters,
        }
        del parameters["path"]
    if unknown := given - set(parameters):
        raise ValueError(
            f"{experiment.__name__} has no setting {', '.join(sorted(unknown))}; it has "
            f"{', '.join(parameters)}"
        )


def _shared_notes(runs: pd.DataFrame) -> list[str]:
    """The commonest of the runs' own notes."""
    counts = runs["notes"].str.split(SEPARATOR, regex=False).explode().value_counts()
    counts = counts.drop("", errors="ignore")[:MAX_NOTES]
    return [f"in {n} of {len(runs)} runs: {note}" for note, n in counts.items()]


def sweep(
    experiment: str | Experiment,
    grid: Mapping[str, Iterable[Any]],
    *,
    seeds: int | Iterable[int] = 3,
    folder: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Run an experiment for every combination of settings and seeds.

    Results do not depend on the number of workers, and a failing run does not stop the others.

    Parameters
    ----------
    experiment : str or function
        A key of `EXPERIMENTS`, such as ``"heading"``, or a function of your own that takes
        keyword arguments, ``seed`` among them, and returns a `Result`.
    grid : dict
        A list of values for each setting, such as ``{"neurons": [500, 2000], "seconds": [20]}``.
    seeds : int or list of int
        The seeds, or how many.
    folder : str or Path, optional
        Keeps each finished run, so that the same call resumes after an interruption.
    workers : int, optional
        Local processes; one a core by default.
    scheduler : str, optional
        The address of a Dask scheduler to use instead.

    Returns
    -------
    Result
        ``tables["runs"]`` has a row a run, and ``tables["summary"]`` the means and intervals.
    """
    seeds = (
        list(seeds) if isinstance(seeds, Iterable) else list(range(checks.whole("seeds", seeds)))
    )
    if "seed" in grid or any(
        isinstance(v, str) or not isinstance(v, Iterable) for v in grid.values()
    ):
        raise ValueError(
            "grid must give a list of values for each setting; seeds have their own argument"
        )
    axes = {key: list(values) for key, values in grid.items()} | {"seed": seeds}
    if any(
        plain(value) == type(value).__name__ != value
        for values in axes.values()
        for value in values
    ):
        raise ValueError(
            "grid must hold numbers, text and paths only, so that runs can be told apart"
        )
    if not 0 < np.prod([len(values) for values in axes.values()], dtype=float) <= MAX_RUNS:
        raise ValueError(f"grid and seeds must make from 1 to {MAX_RUNS} runs")
    for key, values in axes.items():
        if pd.Series([str(plain(value)) for value in values]).duplicated().any():
            raise ValueError(f"{key} lists a value twice, which would count its runs twice")
    runs = run_all(
        experiment,
        [dict(zip(axes, values)) for values in product(*axes.values())],
        folder,
        workers,
        scheduler,
    )

    failed = runs[runs["failure"] != ""]
    measured = [column for column in runs.select_dtypes("number") if column not in axes]
    varied = [key for key in grid if len(axes[key]) > 1]
    labels = runs.assign(
        **{key: runs[key].map(lambda v: str(v) if isinstance(v, list) else v) for key in varied}
    )
    return Result(
        {"runs": len(runs), "failed": len(failed)},
        notes=_shared_notes(runs)
        + [
            f"failed with {dict(row[[*varied, 'seed']])}: {row['failure']}"
            for _, row in failed.iterrows()
        ],
        tables={"runs": runs, "summary": summarise(labels, varied, measured)},
        name="sweep",
        settings=plain({"experiment": getattr(experiment, "__name__", experiment), "grid": axes}),
    )
