"""Figures of tuning curves, and of heading decoded from recorded cells."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import angle_error
from .style import ANGLE_TICKS, BLUE, GREEN, GREY, ORANGE, RED, legend, panels, plot_angle

DECODERS = {
    "bayes": ("Bayesian", ORANGE),
    "ssp": ("SSP map", GREEN),
    "bayes_filter": ("Bayesian filter", RED),
    "attractor": ("attractor", BLUE),
}
SHOWN_SECONDS = 40


def _centred_curves(ax: Axes, curves: np.ndarray, title: str) -> None:
    """Tuning curves, each turned so that its mean direction is at zero."""
    n_bins = curves.shape[1]
    preferred = (
        np.angle(np.nan_to_num(curves) @ np.exp(2j * np.pi * np.arange(n_bins) / n_bins))
        * n_bins
        / (2 * np.pi)
    )
    turned = np.array(
        [np.roll(curve, n_bins // 2 - round(peak)) for curve, peak in zip(curves, preferred)]
    )
    angle = 360 * (np.arange(n_bins) - n_bins // 2) / n_bins
    ax.plot(angle, turned.T, color=GREY, lw=0.6)
    ax.plot(
        angle, np.ma.median(np.ma.masked_invalid(turned), axis=0), color=BLUE, lw=2, label="median"
    )
    ax.set(xlabel="angle from preferred (°)", ylabel="rate (Hz)", xticks=ANGLE_TICKS, title=title)
    legend(ax)


def cells(result: Any) -> Figure:
    """A sorted raster under the heading, and the tuning curves."""
    trace = result.trace
    figure, (raster, curves) = panels(1, 2, 5.5, 3.6, width_ratios=[2, 1])
    shown = trace["time"] <= SHOWN_SECONDS / 2
    bins, cell = np.nonzero(trace["spikes"][shown])
    raster.plot(
        trace["time"][bins],
        np.degrees(trace["preferred"][cell]),
        "|",
        color="black",
        ms=3,
    )
    plot_angle(raster, trace["time"][shown], trace["heading"][shown], color=ORANGE)
    raster.set(xlabel="time (s)", ylabel="preferred direction (°)", title="Spikes, and the heading")
    _centred_curves(curves, trace["curves"], "Tuning")
    return figure


def decode(result: Any) -> Figure:
    """The decoders over time, their errors, and real tuning curves beside the model's."""
    trace = result.trace
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    axes = figure.subplot_mosaic("ttt;erm")
    shown = trace["time"] <= trace["time"][0] + SHOWN_SECONDS
    plot_angle(
        axes["t"], trace["time"][shown], trace["truth"][shown], color=GREY, lw=4, label="true"
    )
    for name, (label, colour) in DECODERS.items():
        plot_angle(
            axes["t"], trace["time"][shown], trace[name][shown], color=colour, lw=1, label=label
        )
        axes["e"].ecdf(
            np.degrees(np.abs(angle_error(trace[name], trace["truth"]))), color=colour, label=label
        )
    axes["t"].set(xlabel="time (s)", ylabel="heading (°)")
    legend(axes["t"], ncols=5, loc="lower right", bbox_to_anchor=(1, 0.98))
    axes["e"].set(xlim=(0, 60), xlabel="error (°)", ylabel="share of test bins", title="Errors")
    legend(axes["e"], loc="lower right")
    _centred_curves(axes["r"], trace["real_curves"], "Recorded cells")
    _centred_curves(axes["m"], trace["model_curves"], "Model cells")
    axes["m"].sharey(axes["r"])
    return figure
