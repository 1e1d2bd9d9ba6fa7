"""The survival study's figures. Bars are 95% confidence intervals over seeds."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import BLUE, COLOURS, GREY, ORANGE, RED, legend, panels
from .sweeps import curves

KERNEL_NAMES = {
    "sinc_1d": "sinc 1-D",
    "sinc_2d": "sinc 2-D",
    "gaussian": "Gaussian",
    "hexagonal": "hexagonal",
    "dirichlet": "Dirichlet",
    "periodic_gaussian": "periodic Gaussian",
    "von_mises": "von Mises",
}
TASK_NAMES = {
    "represent": "Representing",
    "bind": "Binding",
    "memory": "Remembering",
    "integrate": "Integrating",
}
STRESS_NAMES = {
    "none": "sound neurons",
    "emulator": "Loihi emulator",
    "dead20": "20% dead",
    "noise": "current noise",
    "slow": "slow firing",
    "poisson": "Poisson firing",
    "tissue": "mixed (tissue)",
    "bits4": "4-bit weights",
    "bits2": "2-bit weights",
}
LADDER_NAMES = {
    "neurons": "neurons",
    "max_rate": "peak rate (Hz)",
    "current_noise": "current noise (part of the drive)",
    "dead": "dead neurons (part of all)",
    "offset": "threshold mismatch (part of the drive)",
    "bits": "bits of a weight",
}
DISTORTIONS = (1e-3, 1)  # the range that is drawn


def stress_names(result: Any) -> dict[str, str]:
    """The stresses that a study ran, in its order, and what to call each."""
    return {key: STRESS_NAMES.get(key, key) for key in result.tables["verdicts"]["stress"]}


def _zones(ax: Axes, result: Any, axis: str) -> None:
    """Make an axis one of distortions, with the zones of the verdicts."""
    marginal, lost = result.settings["marginal"], result.settings["lost"]
    span = ax.axvspan if axis == "x" else ax.axhspan
    span(marginal, lost, color=ORANGE, alpha=0.2, lw=0, label=f"marginal, over {marginal}")
    span(lost, DISTORTIONS[1], color=RED, alpha=0.25, lw=0, label=f"lost, over {lost}")
    ax.set(**{f"{axis}scale": "log", f"{axis}lim": DISTORTIONS, f"{axis}label": "distortion"})
    getattr(ax, f"{axis}axis").set_major_formatter("{x:g}")


def _legend_below(figure: Figure, ax: Axes, ncols: int = 5) -> None:
    entries = ax.get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=ncols, frameon=False)


def verdicts(result: Any) -> Figure:
    """Each kernel's distortion in each task and under each stress, against the thresholds."""
    table, names = result.tables["verdicts"], stress_names(result)
    figure, axes = panels(2, 2, 4.2, 4.4, sharey=True)
    for ax, (task, title) in zip(axes, TASK_NAMES.items()):
        for k, (kernel, name) in enumerate(KERNEL_NAMES.items()):
            rows = table[(table["task"] == task) & (table["kernel"] == kernel)]
            place = np.arange(len(rows)) + 0.1 * (k - 3)
            looks = {"fmt": "o", "ms": 3.5, "lw": 0.6, "color": COLOURS[k], "label": name}
            ax.errorbar(rows["mean"], place, xerr=rows["ci95"], **looks)
        _zones(ax, result, "x")
        ax.set_yticks(range(len(names)), names.values())
        ax.set_yticks(np.arange(len(names)) + 0.5, minor=True)
        ax.grid(axis="y", which="minor", lw=0.4)
        ax.set(title=title, ylim=(len(names) - 0.5, -0.5))
    _legend_below(figure, axes[0])
    return figure


def survival(result: Any) -> Figure:
    """Each kernel after binding: its formula, and one moment in spikes and on the emulator."""
    trace = result.trace
    names = [name.removesuffix("_formula") for name in trace if name.endswith("_formula")]
    figure, axes = panels(2, 4, 2.3, 2.3, sharey=True)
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
        ax.set(title=KERNEL_NAMES[name], xlabel="offset")
    for ax in axes[::4]:
        ax.set_ylabel("similarity after binding")
    axes[-1].axis("off")
    axes[-1].legend(*axes[0].get_legend_handles_labels(), loc="center", frameon=False)
    return figure


def sources(result: Any) -> Figure:
    """What sampling, decoding, spiking and the chip each add to the kernel's error."""
    table = result.tables["sources"]
    figure, axes = panels(2, 2, 4.2, 3.4, sharey=True, sharex=True)
    for ax, (task, title) in zip(axes, TASK_NAMES.items()):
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
        ax.set_yticks(np.arange(len(rows)), rows["kernel"].map(KERNEL_NAMES))
        ax.set(title=title, xlabel="RMS error added to the kernel")
    axes[0].set_xlim(0, None)
    axes[0].invert_yaxis()
    _legend_below(figure, axes[0])
    return figure


def stress(result: Any) -> Figure:
    """Each kernel's distortion in a population, as each single stress grows."""
    summary = result.tables["summary"].query("metric == 'distortion'")
    summary = summary.assign(kernel=summary["kernel"].map(KERNEL_NAMES))
    figure, axes = panels(3, 2, 4.2, 2.6, sharey=True)
    for ax, (name, label) in zip(axes, LADDER_NAMES.items()):
        rows = summary[summary["study"] == name]
        curves(ax, rows, name, ["kernel"])
        _zones(ax, result, "y")
        ax.set(xlabel=label, xticks=rows[name].unique())
    _legend_below(figure, axes[0])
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


SURVIVAL_FIGURES = {
    "verdicts": verdicts,
    "survival": survival,
    "sources": sources,
    "stress": stress,
    "law": law,
}
