"""Following a path in neurons: from velocity, from speed and turning, and with landmarks."""

from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import checks
from ..analysis import angle_error, gridness, rate_maps, rms
from ..extras import require
from ..recordings import Path2D, generate_path, read_path
from ..recordings.tracks import DT
from ..spaces import HexagonalSSPSpace, SSPSpace, normalize
from .motion import motion
from .navigator import Navigator, ground
from .odometry import odometry, scatter_landmarks
from .result import Result, experiment
from .running import STRIDE, as_read

MODES = ("velocity", "pose", "landmarks")
SSP_DIM = 55  # nine grid modules
SCALES_ACROSS, MARGIN = 7, 0.2  # length scales across the path, and room beyond it as a part of it
DEFAULT_NEURONS = {"velocity": 8000, "pose": 12000, "landmarks": 24000}
# A chip's core takes input from 4,096 neurons, and each place cell listens to the whole integrator.
CHIP_NEURONS = {"velocity": 4000, "pose": 7000, "landmarks": 24000}
N_FRAMES, N_PIXELS = 120, 60  # of the similarity map
RAT = "sargolini"


def space_for(position: np.ndarray, seed: int) -> HexagonalSSPSpace:
    """A hexagonal space whose scale and bounds suit a path."""
    extent = np.ptp(position, axis=0).max()
    if extent <= 1e-9 * np.abs(position).max():
        raise ValueError("the path never moves; check --x and --y")
    bounds = ground(position, MARGIN)
    return HexagonalSSPSpace(
        2, SSP_DIM, length_scale=extent / SCALES_ACROSS, bounds=bounds, seed=seed
    )


@experiment
def navigate(
    recording: str | Path | Path2D | None = None,
    *,
    mode: str = "velocity",
    n_landmarks: int = 10,
    bias: float = 0.0,
    speed_error: float = 0.0,
    noise: float = 0.0,
    seconds: float | None = None,
    neurons: int | None = None,
    backend: str = "compiled",
    seed: int = 0,
    **reading: Any,
) -> Result:
    """Follow a path after one cue, with grid and place cells listening.

    Parameters
    ----------
    recording : str, Path or Path2D, optional
        By default a generated forager; ``"sargolini"`` is the real rat that ratinabox ships.
    mode : {"velocity", "pose", "landmarks"}
        What the network is told: the velocity; only forward speed and turning; or those, and
        where landmarks are seen. The last is run without the landmarks too, for comparison.
    n_landmarks : int
    bias : float
        Added to the turning, in deg/s.
    speed_error : float
        The part by which speeds are sensed too high.
    noise : float
        White noise in what is sensed, as a part of its usual size over 0.1 s.
    seconds : float, optional
        By default the whole recording, or a minute.
    **reading
        Passed to `ssp_nengo.recordings.read_path`.
    """
    checks.one_of("mode", mode, MODES)
    if bias and mode == "velocity":
        raise ValueError(
            "bias acts on turning, which mode 'velocity' does not use; pass --mode pose"
        )
    if recording == RAT and not Path(RAT).exists():
        recording = str(
            files(require("ratinabox", "the real rat's path")) / "data" / "sargolini.npz"
        )
    generate = partial(generate_path, seed=checks.whole("seed", seed, least=0))
    path = motion(recording, seconds, reading, read_path, generate)
    plane = space_for(path.position, seed)
    sensed = odometry(path, bias, speed_error, noise, seed)
    if neurons is None:
        neurons = (CHIP_NEURONS if backend == "loihi" else DEFAULT_NEURONS)[mode]
    landmarks = scatter_landmarks(path, checks.whole("n_landmarks", n_landmarks))
    navigator = Navigator(plane, path, sensed, backend, seed)

    data, usage = navigator.run(mode, neurons, landmarks)
    truth, known = as_read(path.position[1:]), path.known[STRIDE::STRIDE]
    last = data["time"] > 0.9 * data["time"][-1]
    error, outside = _errors(plane, data["position"], truth)
    similarity = (plane.encode(truth[last]) * normalize(data["ssp"][last])).sum(axis=1)
    metrics = {
        "mean_error": error[known].mean(),
        "final_error": error[last].mean(),
        "final_similarity": similarity.mean(),
        "out_of_bounds_percent": 100 * outside.mean(),
        "length_scale": plane.length_scale[0],
        "neurons": neurons,
    }
    trace = {
        "time": data["time"],
        "truth": truth,
        "estimate": data["position"],
        "error": error,
        "bounds": plane.require_bounds("navigating"),
    }
    notes = list(path.notes)
    if outside.any():
        notes.append(
            f"the estimate left the space's bounds at {data['time'][outside][0]:.1f} s; where it "
            "cannot be decoded, its error counts as the distance from the truth to the nearest "
            "bound"
        )
    if mode != "velocity":
        metrics["heading_rms_error_deg"] = np.degrees(
            rms(angle_error(data["heading"][:, 0], as_read(sensed.heading[1:])))
        )
        if sensed.sideways > 0.05:
            notes.append(
                f"{sensed.sideways:.0%} of the motion is sideways, which forward speed does not "
                "sense"
            )
    if mode == "landmarks":
        alone, _ = navigator.run("pose", neurons // 2, landmarks)
        trace["error_alone"] = _errors(plane, alone["position"], truth)[0]
        trace["landmarks"], trace["mapped"] = landmarks, data["mapped"]
        misses = pd.Series(plane.distance(data["mapped"], landmarks))  # NaN if never seen
        metrics |= {
            "final_error_without_landmarks": trace["error_alone"][last].mean(),
            "landmarks_mapped": misses.count(),
            "map_error": misses.mean(),
        }

    trace |= _pictures(plane, truth, data)
    metrics["median_gridness"] = pd.Series(trace["gridness"]).median()
    return Result(metrics | path.counts | usage, trace, notes)


def _pictures(
    plane: SSPSpace, truth: np.ndarray, data: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The cells' rate maps and gridness, and frames of the output's similarity to every place."""
    arena = ground(truth, 0)
    grid_maps, place_maps = (
        rate_maps(truth, data[kind], STRIDE * DT, arena) for kind in ("grid", "place")
    )
    frames = np.linspace(0, len(truth) - 1, N_FRAMES).astype(int)
    x, y = (np.linspace(low, high, N_PIXELS) for low, high in plane.require_bounds("navigating"))
    similarity = plane.encode(np.dstack(np.meshgrid(x, y, indexing="ij"))) @ data["ssp"][frames].T
    return {
        "grid_maps": grid_maps,
        "place_maps": place_maps,
        "gridness": np.array([gridness(rate_map) for rate_map in grid_maps]),
        "frames": frames,
        "similarity": np.moveaxis(similarity, -1, 0).astype(np.float16),
    }


def _errors(
    plane: SSPSpace, estimate: np.ndarray, truth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Distances from the truth, and where the estimate is beyond the bounds."""
    low, high = plane.require_bounds("navigating").T
    to_bounds = np.minimum(truth - low, high - truth).min(axis=1)
    error = plane.distance(estimate, truth)
    inside = np.all((estimate >= low) & (estimate <= high), axis=1)
    return np.where(np.isnan(error), to_bounds, error), ~inside
