"""The figure of the Bayesian compass."""

from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from .style import BLUE, GREY, ORANGE, SKY, legend, panels, plot_angle

MAX_POINTS = 20_000  # on a line


def belief(result: Any) -> Figure:
    """The spiking belief over time above the exact one, and how unsure each is."""
    trace, metrics = result.trace, result.metrics
    figure, (ours, exact, width) = panels(3, 1, 11, 2.5, sharex=True)
    thin = slice(None, None, 1 + len(trace["time"]) // MAX_POINTS)
    time, n_nodes = trace["time"][thin], trace["belief"].shape[1]
    backend = "the Loihi emulator" if result.settings["backend"] == "loihi" else "the CPU"
    titles = f"{metrics['neurons']:,} spiking neurons on {backend}", "The exact filter"
    norm = PowerNorm(0.5, 0, float(trace["exact_belief"].max()) * n_nodes / 360)
    for ax, prefix, title in zip((ours, exact), ("", "exact_"), titles):
        image = ax.imshow(
            trace[f"{prefix}belief"].T.astype(float) * n_nodes / 360,
            origin="lower",
            aspect="auto",
            extent=(0, time[-1], -180 - 180 / n_nodes, 180 - 180 / n_nodes),
            cmap="magma",
            norm=norm,
        )
        plot_angle(ax, time, trace["truth"][thin], color=SKY, lw=0.8, label="true heading")
        ax.set(ylabel="heading (°)", ylim=(-180, 180))
        ax.set_title(
            f"{title}: RMS error {metrics[f'{prefix}rms_error_deg']:.1f}°, and the truth is in "
            f"the 90% region {metrics[f'{prefix}coverage']:.0%} of the time",
            loc="left",
            fontsize="medium",
        )
    legend(ours, loc="lower right", bbox_to_anchor=(1, 0.97))
    figure.colorbar(image, ax=[ours, exact], label="probability per degree", pad=0.01)

    width.plot(time, trace["exact_width_deg"][thin], color=GREY, lw=3, label="exact")
    width.plot(time, trace["width_deg"][thin], color=BLUE, lw=0.7, label="spiking")
    starts = np.flatnonzero(np.diff(trace["concentration"], prepend=0) > 0)
    worth = trace["concentration"][starts]
    marks = {"color": ORANGE, "label": "glimpse, sized by its concentration", "clip_on": False}
    width.scatter(trace["time"][starts], 0 * worth, 6 + 90 * worth / worth.max(), **marks)
    width.set(xlabel="time (s)", ylabel="90% region (°)", xlim=(0, time[-1]), ylim=(0, 360))
    legend(width, ncols=3, loc="lower right", bbox_to_anchor=(1, 0.97))
    return figure
