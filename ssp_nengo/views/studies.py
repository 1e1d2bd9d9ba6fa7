"""Figures of sweeps and of the survival study. Bars are 95% confidence intervals over seeds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .style import BLUE, COLOURS, GREY, ORANGE, RED, legend, panels, words

STRESS_LABELS = {
    "neurons": "neurons",
    "max_rate": "peak rate (Hz)",
    "current_noise": "current noise",
    "dead": "dead fraction",
    "bits": "weight bits",
    "ssp_dim": "dimension",
}
TASK_TITLES = {
    "represent": "After representation",
    "bind": "After binding",
    "memory": "After 10 s in memory",
}


def _curves(ax: Axes, summary: pd.DataFrame, x: str, by: list[str]) -> None:
    """Means against one setting, a line for each combination of the settings `by`."""
    numeric = pd.api.types.is_numeric_dtype(summary[x]) and summary[x].notna().all()
    summary = summary if numeric else summary.astype({x: object}).fillna({x: "none"})
    groups = summary.groupby(by, sort=False, dropna=False) if by else [((), summary)]
    for k, (key, rows) in enumerate(groups):
        label = ", ".join(
            words(v) if n == "kernel" else f"{words(n)} {words(v)}" for n, v in zip(by, key)
        )
        rows = rows.sort_values(x) if numeric else rows
        along = rows[x] if numeric else rows[x].map(words)
        ax.errorbar(
            along,
            rows["mean"],
            rows["ci95"],
            fmt="o-" if numeric else "o",
            ms=4,
            capsize=2,
            color=COLOURS[k % len(COLOURS)],
            label=label,
        )
    values = summary[x].dropna().unique()
    if numeric and values.min() > 0 and values.max() >= 4 * values.min():
        ax.set_xscale("log")
        ax.set_xticks(values, [f"{value:g}" for value in values])
        ax.xaxis.set_minor_locator(NullLocator())


def sweep(result: Any, metric: str | None = None) -> Figure:
    """One metric against the first setting that varies."""
    summary, runs = result.tables["summary"], result.tables["runs"]
    metrics = list(summary["metric"].unique())
    varied = list(summary.columns[: summary.columns.get_loc("metric")])
    figure, (ax,) = panels(1, 1, 6.5, 4.2)
    if metrics:
        if (metric := metric or metrics[0]) not in metrics:
            raise ValueError(f"metric must be one of {', '.join(metrics)}, got {metric!r}")
        if varied:
            _curves(ax, summary[summary["metric"] == metric], varied[0], varied[1:])
        else:
            ax.plot(runs["seed"], runs[metric], "o", color=BLUE)
        ax.set(xlabel=words(varied[0]) if varied else "seed", ylabel=words(metric))
        if varied[1:]:
            legend(ax)
    ax.set_title(f"{words(result.settings['experiment'])}: means and 95% intervals over seeds")
    return figure


def survival(result: Any) -> Figure:
    """Each kernel after binding: its formula, and one moment in spikes and on the emulator."""
    trace = result.trace
    names = [name.removesuffix("_formula") for name in trace if name.endswith("_formula")]
    figure, axes = panels(2, 4, 3.1, 2.5, sharey=True)
    for ax, name in zip(axes, names):
        for stage, style in (
            ("formula", {"color": GREY, "lw": 3.5}),
            ("spiking", {"color": BLUE, "lw": 1.2}),
            ("loihi", {"color": RED, "lw": 1.2, "ls": "--"}),
        ):
            ax.plot(
                trace[f"{name}_offset"],
                trace[f"{name}_{stage}"],
                label="Loihi emulator" if stage == "loihi" else stage,
                **style,
            )
        ax.set(title=words(name), xlabel="offset")
    for ax in axes[::4]:
        ax.set_ylabel("similarity after binding")
    axes[-1].axis("off")
    axes[-1].legend(*axes[0].get_legend_handles_labels(), loc="center", frameon=False)
    return figure


def sources(result: Any) -> Figure:
    """What sampling, decoding, spiking and the chip each add to the kernel's error."""
    table = result.tables["sources"]
    figure, axes = panels(1, 3, 4.2, 4.4, sharey=True, sharex=True)
    for ax, (task, title) in zip(axes, TASK_TITLES.items()):
        for k, (source, rows) in enumerate(
            table[table["task"] == task].groupby("source", sort=False)
        ):
            place = np.arange(len(rows)) + 0.2 * (k - 1.5)
            ax.barh(
                place,
                rows["mean"],
                0.2,
                xerr=rows["ci95"],
                color=COLOURS[k],
                label=source,
                error_kw={"lw": 0.6},
            )
        ax.set_yticks(np.arange(len(rows)), rows["kernel"].map(words))
        ax.set(title=title, xlabel="RMS error added to the kernel")
    axes[0].set_xlim(0, None)
    axes[0].invert_yaxis()
    legend(axes[-1])
    return figure


def stress(result: Any) -> Figure:
    """The distance of the kernel's shape from its formula, under each stress."""
    summary = result.tables["summary"].query("metric == 'shape_distance'")
    figure, axes = panels(2, 3, 3.8, 2.9, sharey=True)
    for ax, (name, label) in zip(axes, STRESS_LABELS.items()):
        _curves(ax, summary[summary["study"] == name], name, ["kernel"])
        ax.set(xlabel=label)
    axes[0].set_ylim(0, min(axes[0].get_ylim()[1], 0.4))
    for ax in axes[::3]:
        ax.set_ylabel("shape's RMS distance")
    legend(axes[0], ncols=2)
    return figure


def law(result: Any) -> Figure:
    """Measured angle errors against those that the noise law predicts."""
    table = result.tables["law"]
    figure, (ax,) = panels(1, 1, 4.6, 4.2)
    for study, colour, label in (
        ("law_fit", BLUE, "fitted to"),
        ("law_check", ORANGE, "not fitted to"),
    ):
        rows = table[table["study"] == study]
        ax.errorbar(
            rows["predicted"], rows["measured"], rows["ci95"], fmt="o", color=colour, label=label
        )
    ends = [table["predicted"].min() / 1.5, table["predicted"].max() * 1.5]
    ax.loglog(ends, ends, color=GREY, lw=0.8)
    ax.set(
        xlabel="predicted angle error (°)", ylabel="measured angle error (°)", title="The noise law"
    )
    legend(ax)
    return figure


SURVIVAL_FIGURES = {"survival": survival, "sources": sources, "stress": stress, "law": law}
