"""Figures of the head-direction experiments."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .style import ANGLE_TICKS, BLUE, GREEN, GREY, ORANGE, legend, panels, plot_angle, shade

MAX_DOTS = 12_000  # in a raster; more would merge into a blot
MAX_POINTS = 60_000  # on a line


def heading(result: Any) -> Figure:
    """True against decoded heading, the error, the similarity bump and a sorted raster."""
    trace, metrics = result.trace, result.metrics
    figure, (angle, error, bump, raster) = panels(4, 1, 11, 2.1, sharex=True)
    thin = slice(None, None, 1 + len(trace["time"]) // MAX_POINTS)
    reference = "truth" if "truth" in trace else "integral"
    time = trace["time"][thin]
    plot_angle(
        angle,
        time,
        trace[reference][thin],
        color=GREY,
        lw=3,
        label="true" if reference == "truth" else "exact integral",
    )
    plot_angle(angle, time, trace["decoded"][thin], color=BLUE, lw=1, label="decoded")
    legend(angle, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97))
    rms = metrics.get("rms_error_deg", metrics["rms_from_integral_deg"])
    backend = "the Loihi emulator" if result.settings["backend"] == "loihi" else "the CPU"
    angle.set_title(
        f"{metrics['neurons']:,} spiking neurons on {backend}: RMS error {rms:.2f}°", loc="left"
    )
    angle.set_ylabel("heading (°)")

    error.axhline(0, color=GREY, lw=0.5)
    error.plot(time, trace["error_deg"][thin], color=BLUE, lw=0.6)
    shade(error, time, ~trace["known"][thin], "long gap")
    error.set_ylabel("error (°)")

    image = bump.imshow(
        trace["bump"].T.astype(float),
        origin="lower",
        aspect="auto",
        extent=(0, time[-1], -182.5, 177.5),
        cmap="magma",
    )
    figure.colorbar(image, ax=bump, label="similarity", pad=0.01)
    bump.set(ylabel="angle (°)", yticks=ANGLE_TICKS)

    share = min(1, MAX_DOTS / max(1, trace["spikes"].sum(dtype=int)))
    bins, cells = np.nonzero(trace["spikes"])
    kept = np.random.default_rng(0).random(len(bins)) < share * trace["spikes"][bins, cells]
    raster.plot(
        trace["time"][bins[kept]],
        np.degrees(trace["preferred"][cells[kept]]),
        "|",
        color="black",
        ms=2,
        mew=0.5,
    )
    raster.set(
        xlabel="time (s)", ylabel="preferred\ndirection (°)", yticks=ANGLE_TICKS, xlim=(0, time[-1])
    )
    raster.set_title(
        f"{100 * share:.2g}% of the spikes of {len(trace['preferred'])} cells"
        if share < 1
        else "spikes",
        loc="right",
        fontsize="small",
    )
    return figure


def drift(result: Any) -> Figure:
    """Errors over time at rest, and how far each start moved."""
    trace = result.trace
    figure, (paths, moved) = panels(1, 2, 5, 3.4)
    n = len(trace["time"]) // 50 * 50
    paths.plot(
        trace["time"][:n].reshape(-1, 50).mean(axis=1),
        trace["error_deg"][:, :n].reshape(-1, n // 50, 50).mean(axis=2).T,
        color=BLUE,
        lw=0.7,
        alpha=0.6,
    )
    paths.set(xlabel="time at rest (s)", ylabel="error (°), over 0.5 s", title="Each start angle")
    moved.stem(np.degrees(trace["start"]), trace["moved_deg"], basefmt="k-")
    moved.set(
        xlabel="start angle (°)", ylabel=f"drift in {trace['time'][-1]:g} s (°)", title="Drift"
    )
    return figure


def gain(result: Any) -> Figure:
    """The error in the speed of steady turns."""
    speed = result.trace["speed_deg_per_s"]
    error = 100 * (result.trace["gain"] - 1)
    figure, (ax,) = panels(1, 1, 6, 3.6)
    ax.axhline(0, color=GREY, lw=0.5)
    for side, colour, label in (
        (speed > 0, BLUE, "anticlockwise"),
        (speed < 0, ORANGE, "clockwise"),
    ):
        ax.semilogx(np.abs(speed[side]), error[side], "o-", color=colour, label=label)
    ax.set(xlabel="speed (°/s)", ylabel="gain error (%)", title="Steady turns")
    legend(ax)
    return figure


def cues(result: Any) -> Figure:
    """Pull against strength, resets against time, and the outcome of conflicts."""
    trace = result.trace
    figure, (pull, reset, conflict) = panels(1, 3)
    pull.plot(trace["strength"], trace["pull_per_s"], "o-", color=BLUE)
    pull.set(
        xlabel="cue strength",
        ylabel="pull (1/s)",
        title="A weak cue",
        xlim=(0, None),
        ylim=(0, None),
    )
    for jump, left in zip(trace["jump_deg"], trace["left_deg"]):
        reset.plot(trace["time"][:30], left[:30], label=f"{jump:.0f}°")
    reset.set(xlabel="time (s)", ylabel="angle from the cue (°)", title="A strong cue")
    legend(reset, ncols=2)
    conflict.plot(
        trace["conflict_deg"], trace["conflict_deg"] / 2, ":", color=GREY, label="midpoint"
    )
    conflict.plot(trace["conflict_deg"], trace["settled_deg"], "o-", color=BLUE, label="estimate")
    conflict.set(
        xlabel="angle of a weaker rival (°)", ylabel="angle from the stronger (°)", title="Two cues"
    )
    legend(conflict)
    return figure


def calibrate(result: Any) -> Figure:
    """The error before, while and after the gain is learned."""
    trace, metrics = result.trace, result.metrics
    figure, (ax,) = panels(1, 1, 9, 3.4)
    ax.plot(trace["time"], trace["error_deg"], color=BLUE, lw=0.8)
    shade(ax, trace["time"], trace["lit"], "cue shown, learning", ORANGE)
    ax.set(
        xlabel="time (s)",
        ylabel="error (°)",
        title=f"Gain: {metrics['gain_before']:.3f} before, {metrics['gain_after']:.3f} after",
    )
    return figure


def bearing(result: Any) -> Figure:
    """Heading and egocentric bearing vary; their binding stays put."""
    trace = result.trace
    figure, (inputs, output) = panels(2, 1, 9, 2.5, sharex=True)
    plot_angle(inputs, trace["time"], trace["heading"], color=BLUE, label="heading, decoded")
    plot_angle(
        inputs,
        trace["time"],
        trace["egocentric"],
        color=ORANGE,
        label="landmark's bearing from the head",
    )
    inputs.set_ylabel("angle (°)")
    legend(inputs, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97))
    true = np.degrees(trace["direction"])
    output.plot(
        trace["time"],
        true + (np.degrees(trace["allocentric"]) - true + 180) % 360 - 180,
        color=GREEN,
        lw=0.7,
        label="the two, bound",
    )
    output.axhline(true, color="black", ls=":", label="true direction")
    output.set(xlabel="time (s)", ylabel="allocentric direction (°)")
    legend(output, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97))
    return figure
