"""Figures of binding, and of the two memories that are built on it."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from .style import BLUE, COLOURS, GREY, ORANGE, legend, panels, words

QUESTIONS = {
    "object": "Where is this object?",
    "place": "What is at this place?",
    "missing": "Is it missing? (it is)",
    "present": "Is it missing? (it is not)",
    "duplicate": "Where are both copies?",
    "region": "What is in this region?",
    "shift": "Shift the whole scene",
}


def bind(result: Any) -> Figure:
    """Error against neurons."""
    trace = result.trace
    figure, (ax,) = panels(1, 1, 5.5, 4)
    for name, label, colour in (
        ("nengo_default", "Nengo, default", GREY),
        ("nengo_tuned", "Nengo, tuned", ORANGE),
        ("ours", "ssp_nengo", BLUE),
    ):
        ax.loglog(trace["neurons"], trace[name], "o-", color=colour, label=label)
    ax.set_xticks(trace["neurons"], [f"{n:,}" for n in trace["neurons"]])
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set(
        xlabel="neurons",
        ylabel="RMS length of the error",
        title=f"Binding: {result.settings['space']}, d = {result.settings['ssp_dim']}",
    )
    legend(ax)
    return figure


def memory(result: Any) -> Figure:
    """Accuracy against the number of objects for each question, and one answer as a map."""
    trace = result.trace
    figure, axes = panels(2, 4, 3.3, 2.9)
    for ax, (kind, title) in zip(axes, QUESTIONS.items()):
        ax.plot(trace["size"], trace[f"{kind}_noiseless"], color=GREY, lw=4, label="noiseless")
        ax.plot(trace["size"], trace[kind], "o-", ms=3, color=BLUE, label="spiking")
        if f"{kind}_cleaned" in trace:
            ax.plot(
                trace["size"], trace[f"{kind}_cleaned"], "--", color=ORANGE, label="after Cleanup"
            )
        ax.set(title=title, xlabel="objects", ylabel="right (%)", ylim=(0, 104))
    legend(axes[0], loc="lower left")
    image = axes[-1].imshow(trace["map"], origin="lower", extent=(-5, 5, -5, 5), cmap="magma")
    figure.colorbar(image, ax=axes[-1], label="similarity", shrink=0.8)
    axes[-1].set_title("An answer for two copies")
    return figure


def recall(result: Any) -> Figure:
    """The distribution of errors at each set size for each kernel, and their medians."""
    trace, half = result.trace, result.trace["period"] / 2
    figure, (*spreads, summary) = panels(1, 3, 4.2, 3.4)
    sizes = np.unique(trace["set_size"])
    for ax, kernel, colour in zip(spreads, ("dirichlet", "gaussian"), COLOURS):
        groups = [trace[kernel][trace["set_size"] == size] for size in sizes]
        for size, errors in zip(sizes, groups):
            ax.plot(
                size + np.random.default_rng(0).uniform(-0.25, 0.25, len(errors)),
                errors,
                ".",
                ms=3,
                color=colour,
            )
        ax.boxplot(
            groups, positions=sizes, showfliers=False, widths=0.65, medianprops={"color": "black"}
        )
        ax.set_yscale("symlog", linthresh=half / 18, linscale=1.5)
        ticks = half * np.array([-1, -1 / 6, -1 / 18, 0, 1 / 18, 1 / 6, 1])
        ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.set(
            xlabel="set size",
            ylabel="error (°)",
            ylim=(-half, half),
            title=f"{kernel.capitalize()} kernel",
        )
        summary.plot(
            sizes,
            [np.median(np.abs(errors)) for errors in groups],
            "o-",
            color=colour,
            label=kernel.capitalize(),
        )
    summary.set(
        xlabel="set size",
        ylabel="median size of the error (°)",
        title=f"Recall of {words(result.settings['feature'])}",
    )
    legend(summary)
    return figure
