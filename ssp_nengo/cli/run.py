"""From a command's options to an experiment, and on to files and the terminal."""

import csv
from pathlib import Path
from typing import Any

import typer

import ssp_nengo as ssp

from .. import extras
from . import files
from .terminal import friendly, progress, show

DPI = 150
FAILED_RUNS = 1  # the exit status of a sweep in which some runs failed


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _finish(result: Any, folder: Path, json: bool, table: Any = None) -> None:
    if json:
        typer.echo(files.record(result))
    elif table is None:
        show(list(result.metrics.items()), (result.name, ""), result.notes, folder)
    else:
        show(list(table.itertuples(index=False)), tuple(table.columns), result.notes, folder)
    if result.metrics.get("failed"):
        raise typer.Exit(FAILED_RUNS)


def run(
    name: str,
    /,
    out: Path | None,
    overwrite: bool,
    json: bool,
    nwb: bool = False,
    animate: bool = False,
    **options: Any,
) -> None:
    """Run one experiment."""
    with friendly():
        files.check_folder(out, name, overwrite)
        if nwb:
            extras.require("pynwb", "--nwb")
        with progress(name):
            result = ssp.experiments.EXPERIMENTS[name](**_given(options))
        files.check_folder(out, name, overwrite)
        folder = files.make_folder(out, name)
        files.write(result, folder)
        ssp.views.figure(result).savefig(folder / f"{name}.png", dpi=DPI)
        if nwb:
            trace = result.trace
            exported = ssp.analysis.to_pynapple(trace["time"], trace["spikes"], trace["heading"])
            ssp.analysis.write_nwb(folder / "spikes.nwb", *exported, overwrite=overwrite)
        if animate:
            ssp.views.animation(result).save(folder / "navigate.gif", writer="pillow", dpi=80)
    _finish(result, folder, json)


def run_survival(
    out: Path | None,
    overwrite: bool,
    json: bool,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Run the survival study, and write its figures and report."""
    with friendly():
        from ..views.studies import survival_figures

        folder, study = files.study_folder(out, "survival", overwrite, options)
        with progress("survival"):
            result = ssp.experiments.survival(
                **_given(options), folder=folder, workers=workers, scheduler=scheduler
            )
        result.settings["study"] = study
        files.write(result, folder)
        for name, figure in survival_figures(result).items():
            figure.savefig(folder / f"{name}.png", dpi=2 * DPI)
            figure.savefig(folder / f"{name}.pdf")
        (folder / "report.html").write_text(ssp.views.html_report(result), encoding="utf-8")
    _finish(result, folder, json)


def _grid(settings: list[str]) -> dict[str, list[Any]]:
    """``["neurons=500,2000"]`` as ``{"neurons": [500, 2000]}``. Quotes keep a comma in a value."""
    grid: dict[str, list[Any]] = {}
    for setting in settings:
        name, _, values = setting.partition("=")
        name = name.strip().lstrip("-").replace("-", "_")
        if not values or name in grid:
            raise ValueError(
                f"--set takes NAME=VALUE,VALUE,... once for each name, got {setting!r}"
            )
        grid[name] = [_parsed(value.strip()) for value in next(csv.reader([values]))]
    return grid


def _parsed(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return None if text.lower() == "none" else text


def run_sweep(
    experiment: str,
    settings: list[str] | None,
    seeds: int,
    seed: int,
    metric: str | None,
    workers: int | None,
    scheduler: str | None,
    out: Path | None,
    overwrite: bool,
    json: bool,
    **fixed: Any,
) -> None:
    """Run a sweep, and plot one of its metrics."""
    with friendly():
        grid = _grid(settings or [])
        if twice := set(grid) & set(_given(fixed)):
            raise ValueError(f"{twice.pop()} is given both as an option and with --set; drop one")
        grid |= {name: [value] for name, value in _given(fixed).items()}
        folder, study = files.study_folder(
            out, "sweep", overwrite, {"experiment": experiment, "seeds": [seed, seeds], **grid}
        )
        with progress(f"sweep {experiment}"):
            result = ssp.experiments.sweep(
                experiment,
                grid,
                seeds=range(seed, seed + seeds),
                folder=folder,
                workers=workers,
                scheduler=scheduler,
            )
        result.settings["study"] = study
        files.write(result, folder)
        ssp.views.figure(result, metric=metric).savefig(folder / "sweep.png", dpi=DPI)
    summary = result.tables["summary"]
    _finish(
        result,
        folder,
        json,
        summary[summary["metric"].isin([metric] if metric else summary["metric"][:1])],
    )
