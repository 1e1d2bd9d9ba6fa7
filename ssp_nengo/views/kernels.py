"""The figures of the two papers, with kernels from spikes laid over them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .style import BLUE, GREEN, GREY, ORANGE, RED, legend, panels

LAYERS = {
    "formula": {"color": "black", "lw": 1.5, "label": "formula"},
    "mean_of_draws": {"color": GREEN, "lw": 1.5, "ls": "--", "label": "mean of 500 draws"},
    "one_draw": {"color": GREY, "lw": 3, "alpha": 0.6, "label": "one draw"},
    "spiking": {"color": BLUE, "lw": 1, "label": "that draw in spikes"},
    "loihi": {"color": RED, "lw": 1, "ls": ":", "label": "on the Loihi emulator"},
}


def kernels(result: Any) -> Figure:
    """Voelker's Figures 1 to 3 above, and Chouinard's Figure 1 below."""
    trace = result.trace
    figure = Figure(figsize=(14, 9), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False).flat

    def layers(ax: Any, name: str) -> None:
        for layer, style in LAYERS.items():
            if f"{name}_{layer}" in trace:
                ax.plot(trace[f"{name}_offset"][:, 0], trace[f"{name}_{layer}"], **style)

    line = top.add_subplot(
        1, 3, 1, xlabel="displacement", ylabel="similarity", title="Voelker, Figure 1 (d = 1024)"
    )
    layers(line, "sinc_1d")
    legend(line, loc="upper left")

    offsets = trace["sinc_2d_offset"]
    radial = top.add_subplot(
        1, 3, 2, xlabel="Euclidean distance", title="Voelker, Figure 2 (d = 1024)"
    )
    for layer, colour in (
        ("one_draw", GREY),
        ("spiking", BLUE),
        ("loihi", RED),
        ("formula", ORANGE),
    ):
        if f"sinc_2d_{layer}" in trace:
            size = 7 if layer == "one_draw" else 2.5
            radial.plot(
                np.hypot(*offsets.T),
                trace[f"sinc_2d_{layer}"],
                ".",
                ms=size,
                color=colour,
                label=LAYERS[layer]["label"],
            )
    legend(radial, markerscale=2)

    side = int(np.sqrt(len(offsets)))
    x, y = offsets.T.reshape(2, side, side)
    surface: Any = top.add_subplot(
        1,
        3,
        3,
        projection="3d",
        xlabel="x",
        ylabel="y",
        title="Voelker, Figure 3",
        computed_zorder=False,
    )
    surface.plot_surface(
        x,
        y,
        trace["sinc_2d_formula"].reshape(side, side),
        cmap="viridis",
        rstride=1,
        cstride=1,
        alpha=0.9,
    )
    for layer in ("spiking", "loihi"):
        if f"sinc_2d_{layer}" in trace:
            surface.plot(
                x[side // 2],
                y[side // 2],
                trace[f"sinc_2d_{layer}"].reshape(side, side)[side // 2],
                **LAYERS[layer] | {"lw": 1.5},
            )
    legend(surface, loc="upper left")

    for k, (name, title) in enumerate(
        (("gaussian", "normal sampling"), ("dirichlet", "uniform sampling")), 1
    ):
        polar: Any = bottom.add_subplot(1, 2, k, projection="polar")
        polar.set_xlabel(f"Chouinard, Figure 1: {title} (d = 100, B = 5)", fontsize="large")
        layers(polar, name)
        polar.set(
            theta_zero_location="N", rlim=(-0.5, 1.05), rticks=[0, 0.5, 1], rlabel_position=110
        )
    bottom.legend(*polar.get_legend_handles_labels(), loc="center", frameon=False)
    return figure


def kernel_trial(result: Any) -> Figure:
    """One moment's kernel over its formula."""
    figure, (ax,) = panels(1, 1, 5, 3.4)
    ax.plot(result.trace["offset"], result.trace["formula"], color="black", label="formula")
    ax.plot(
        result.trace["offset"], result.trace["measured"], color=BLUE, label=result.settings["stage"]
    )
    ax.set(xlabel="offset", ylabel="similarity")
    legend(ax)
    return figure
