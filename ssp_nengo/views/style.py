"""What all figures share. They are made without pyplot, so they touch no global state."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#999999",
)
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "black")
ANGLE_TICKS = [-180, -90, 0, 90, 180]


def panels(
    n_rows: int, n_columns: int, width: float = 4.0, height: float = 3.0, **kwargs: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and a flat array of its axes, each `width` by `height` inches."""
    figure = Figure(figsize=(width * n_columns, height * n_rows), layout="constrained")
    axes = figure.subplots(n_rows, n_columns, squeeze=False, **kwargs).ravel()
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend(ax: Axes, **kwargs: Any) -> None:
    """A quiet legend."""
    ax.legend(**{"frameon": False, "fontsize": "small", **kwargs})


def plot_angle(ax: Axes, time: np.ndarray, radians: np.ndarray, **kwargs: Any) -> None:
    """An angle in degrees against time, with no line across the wrap-around."""
    degrees = (np.degrees(radians) + 180) % 360 - 180
    ax.plot(
        time,
        np.where(np.abs(np.diff(degrees, prepend=degrees[0])) > 180, np.nan, degrees),
        **kwargs,
    )
    ax.set(ylim=(-185, 185), yticks=ANGLE_TICKS)


def shade(ax: Axes, time: np.ndarray, where: np.ndarray, label: str, colour: str = GREY) -> None:
    """Mark stretches of time."""
    if where.any():
        ax.fill_between(
            time,
            0,
            1,
            where=where,
            color=colour,
            alpha=0.25,
            lw=0,
            label=label,
            transform=ax.get_xaxis_transform(),
        )
        legend(ax)


def words(name: object) -> str:
    """A setting or metric as a label. Dollar signs stay text."""
    return str(name).replace("_", " ").replace("$", r"\$")
