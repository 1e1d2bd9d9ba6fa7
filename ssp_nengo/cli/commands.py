"""The commands. Each passes its options on, by name, to the experiment that it is named after."""

from typing import Annotated

import typer

from . import options as o
from .gui import gui
from .options import option
from .run import run, run_survival, run_sweep

app = typer.Typer(
    help="Spatial Semantic Pointers in spiking neurons. Runs write a figure, metrics and a trace.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMPASS = "Head direction"
ALGEBRA = "Kernels, binding and memory"
MORE = "Navigation, sweeps and the GUI"


@app.command(rich_help_panel=COMPASS)
def heading(
    recording: o.Recording = None,
    seconds: o.Seconds = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    cue_every: Annotated[
        float | None, option("Glimpse the true heading for 0.2 s at this interval, in s.")
    ] = None,
    cue_strength: Annotated[
        float | None, option("The strength of those glimpses. Default: 1.")
    ] = None,
    learn_bias: Annotated[
        bool | None, option("Learn the bias from the glimpses. Default: with --bias, on the CPU.")
    ] = None,
    bias: Annotated[float | None, option("Gyro bias, in deg/s.")] = None,
    noise: Annotated[float | None, option("Gyro noise, as a random walk in deg/sqrt(s).")] = None,
    lesion: Annotated[float | None, option("The fraction of the neurons to silence.")] = None,
    time: o.Time = None,
    heading: o.Heading = None,
    velocity: o.Velocity = None,
    parts: o.Parts = None,
    units: o.Units = None,
    rate: o.Rate = None,
    smooth: o.Smooth = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Follow a heading in darkness, after one cue."""
    run("heading", **locals())


@app.command(rich_help_panel=COMPASS)
def drift(
    starts: Annotated[int | None, option("Start angles. Default: 36.")] = None,
    seconds: Annotated[float | None, option("At each. Default: 60.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Measure drift at rest from many start angles, and diffusion."""
    run("drift", **locals())


@app.command(rich_help_panel=COMPASS)
def gain(
    seconds: Annotated[float | None, option("At each speed. Default: 20.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Measure how truly steady turns are followed, from 2 to 720 deg/s."""
    run("gain", **locals())


@app.command(rich_help_panel=COMPASS)
def cues(
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Pull, reset and confuse a compass with landmarks."""
    run("cues", **locals())


@app.command(rich_help_panel=COMPASS)
def calibrate(
    velocity_gain: Annotated[float | None, option("How turns are sensed. Default: 0.8.")] = None,
    seconds: Annotated[float | None, option("With the cue. Default: 120.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Learn away a wrong velocity gain while a cue is shown."""
    run("calibrate", **locals())


@app.command(rich_help_panel=COMPASS)
def bearing(
    seconds: o.Seconds = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Bind a landmark's bearing with the heading, to get its fixed direction."""
    run("bearing", **locals())


@app.command(rich_help_panel=COMPASS)
def cells(
    recording: o.Recording = None,
    n_cells: Annotated[int | None, option("Default: 60.")] = None,
    peak_rate: Annotated[float | None, option("In Hz. Default: 12.6.")] = None,
    anticipation: Annotated[float | None, option("In s. Default: 0.")] = None,
    nwb: Annotated[bool, option("Also write the spikes and the heading as NWB.", "--nwb")] = False,
    seconds: o.Seconds = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    time: o.Time = None,
    heading: o.Heading = None,
    velocity: o.Velocity = None,
    parts: o.Parts = None,
    units: o.Units = None,
    rate: o.Rate = None,
    smooth: o.Smooth = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Simulate thalamic head-direction cells, and measure their tuning."""
    run("cells", **locals())


@app.command(rich_help_panel=COMPASS)
def decode(
    recording: Annotated[str, typer.Argument(help="A heading and spike counts for each time bin.")],
    bin_size: Annotated[float | None, option("In s. Default: 0.2.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    time: o.Time = None,
    heading: o.Heading = None,
    units: o.Units = None,
    rate: o.Rate = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Decode heading from recorded cells, beside pynapple's Bayesian decoder."""
    run("decode", **locals())


@app.command(rich_help_panel=ALGEBRA)
def kernels(
    neurons: Annotated[int | None, option("For each population.")] = None,
    backend: Annotated[
        str | None, option("compiled, nengo or loihi. Default: compiled and loihi.")
    ] = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Draw the papers' kernels, with those measured from spikes on top."""
    run("kernels", **locals())


@app.command(rich_help_panel=ALGEBRA)
def bind(
    space: Annotated[str | None, option("plane (default) or angles.")] = None,
    ssp_dim: Annotated[int | None, option("Default: 64.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Plot binding's error against neurons, beside Nengo's own network."""
    run("bind", **locals())


@app.command(rich_help_panel=ALGEBRA)
def memory(
    trials: Annotated[int | None, option("Scenes of each size. Default: 15.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Keep objects at places in one vector, and question it."""
    run("memory", **locals())


@app.command(rich_help_panel=ALGEBRA)
def recall(
    feature: Annotated[str | None, option("hue (default) or orientation.")] = None,
    trials: Annotated[int | None, option("Displays of each size. Default: 12.")] = None,
    seconds: Annotated[float | None, option("The delay. Default: 1.")] = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Hold 1 to 8 hues or orientations through a delay, and recall them."""
    run("recall", **locals())


@app.command(rich_help_panel=MORE)
def navigate(
    recording: Annotated[
        str | None,
        typer.Argument(
            help="A table of time, x, y and optionally heading; or sargolini, a real rat."
        ),
    ] = None,
    mode: Annotated[
        str | None,
        option("What is sensed: velocity (default), pose (speed and turning) or landmarks."),
    ] = None,
    n_landmarks: Annotated[int | None, option("Default: 10.")] = None,
    bias: Annotated[float | None, option("In the sensed turning, in deg/s.")] = None,
    speed_error: Annotated[
        float | None, option("The part by which speeds are sensed too high.")
    ] = None,
    noise: Annotated[
        float | None, option("In what is sensed, as a part of its usual size.")
    ] = None,
    animate: Annotated[bool, option("Also write a GIF.", "--animate")] = False,
    seconds: o.Seconds = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: o.Seed = None,
    time: o.Time = None,
    x: Annotated[
        str | None, option("The x column.", "--x", metavar="COLUMN", panel="Reading the recording")
    ] = None,
    y: Annotated[
        str | None, option("The y column.", "--y", metavar="COLUMN", panel="Reading the recording")
    ] = None,
    heading: o.Heading = None,
    parts: o.Parts = None,
    units: o.Units = None,
    rate: o.Rate = None,
    smooth: o.Smooth = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Follow a path, with grid and place cells."""
    run("navigate", **locals())


@app.command(rich_help_panel=ALGEBRA)
def survival(
    full: Annotated[bool, option("Stress every kernel, with ten seeds.", "--full")] = False,
    seeds: Annotated[int | None, option("How many. Default: 3.")] = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Measure how kernels survive spikes, damage and the Loihi emulator; write a report."""
    run_survival(**locals())


@app.command(rich_help_panel=MORE)
def sweep(
    experiment: Annotated[str, typer.Argument(help="A command's name, such as heading.")],
    recording: o.Recording = None,
    settings: Annotated[
        list[str] | None,
        option(
            "A setting's values, as in neurons=500,2000. Repeat for a grid. Double quotes keep "
            """a comma in a value: 'units="ms,deg"'.""",
            "--set",
            metavar="NAME=VALUES",
        ),
    ] = None,
    seeds: Annotated[int, option("How many. Default: 3.")] = 3,
    metric: Annotated[str | None, option("The one to plot. Default: the first.")] = None,
    seconds: o.Seconds = None,
    neurons: o.Neurons = None,
    backend: o.Backend = None,
    seed: Annotated[int, option("The first seed. Default: 0.")] = 0,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
) -> None:
    """Run an experiment over a grid of settings and seeds. The same command resumes."""
    run_sweep(**locals())


app.command(rich_help_panel=MORE)(gui)
