"""Following a path in neurons: from velocity, from speed and turning, and with landmarks."""

from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import nengo
import numpy as np
import pandas as pd

from .. import checks
from ..analysis import angle_error, gridness, rate_maps, rms
from ..extras import require
from ..networks import GridCells, LandmarkMap, PathIntegrator, PlaceCells, Pose
from ..networks.wiring import FAST
from ..recordings import Path2D, generate_path, read_path
from ..recordings.tracks import DT
from ..spaces import CyclicSSPSpace, HexagonalSSPSpace, SSPSpace, normalize
from .compass import HEADROOM, run_motion, speed_range
from .motion import motion
from .odometry import LOOK, Odometry, odometry, scatter_landmarks, sightings
from .result import Result, experiment
from .running import LEAD_IN, STRIDE, Bench, as_read, settled

MODES = ("velocity", "pose", "landmarks")
SSP_DIM = 55  # nine grid modules
SCALES_ACROSS, MARGIN = 7, 0.2  # length scales across the path, and room beyond it as a part of it
CORRECTING_HEADROOM = 1.5  # of the speed range over the fastest motion, where landmarks correct it
VIEW = 0.3  # of the path's extent, within which a landmark is seen
ASK = 200  # steps for which the map is asked about each landmark
N_GRID, N_PLACE = 9, 9
DEFAULT_NEURONS = {"velocity": 8000, "pose": 12000, "landmarks": 24000}
# A chip's core takes input from 4,096 neurons, and each place cell listens to the whole integrator.
CHIP_NEURONS = {"velocity": 4000, "pose": 7000, "landmarks": 24000}
N_FRAMES, N_PIXELS = 120, 60  # of the similarity map
RAT = "sargolini"


def _ground(position: np.ndarray, margin: float) -> np.ndarray:
    """The bounds of a path, grown on all sides by a part of its extent."""
    room = (margin + 1e-6) * np.ptp(position, axis=0).max() + 1e-12
    return np.column_stack([position.min(axis=0) - room, position.max(axis=0) + room])


def space_for(position: np.ndarray, seed: int) -> HexagonalSSPSpace:
    """A hexagonal space whose scale and bounds suit a path."""
    extent = np.ptp(position, axis=0).max()
    if extent <= 1e-9 * np.abs(position).max():
        raise ValueError("the path never moves; check --x and --y")
    bounds = _ground(position, MARGIN)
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
    neurons = (
        (CHIP_NEURONS if backend == "loihi" else DEFAULT_NEURONS)[mode]
        if neurons is None
        else neurons
    )
    landmarks = (
        scatter_landmarks(path, checks.whole("n_landmarks", n_landmarks))
        if mode == "landmarks"
        else None
    )

    data, usage = _run(plane, path, sensed, mode, landmarks, neurons, backend, seed)
    truth, known = as_read(path.position[1:]), path.known[STRIDE::STRIDE]
    last = data["time"] > 0.9 * data["time"][-1]
    error, outside = _errors(plane, data["position"], truth)
    metrics = {
        "mean_error": error[known].mean(),
        "final_error": error[last].mean(),
        "final_similarity": (plane.encode(truth[last]) * normalize(data["ssp"][last]))
        .sum(axis=1)
        .mean(),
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
    if landmarks is not None:
        alone, _ = _run(plane, path, sensed, "pose", None, neurons // 2, backend, seed)
        trace["error_alone"] = _errors(plane, alone["position"], truth)[0]
        trace["landmarks"], trace["mapped"] = landmarks, data["mapped"]
        found = ~np.isnan(data["mapped"][:, 0])
        metrics |= {
            "final_error_without_landmarks": trace["error_alone"][last].mean(),
            "landmarks_mapped": found.sum(),
            "map_error": plane.distance(data["mapped"], landmarks)[found].mean()
            if found.any()
            else np.nan,
        }

    trace |= _pictures(plane, truth, data)
    metrics["median_gridness"] = pd.Series(trace["gridness"]).median()
    return Result(metrics | path.counts | usage, trace, notes)


def _pictures(
    plane: SSPSpace, truth: np.ndarray, data: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The cells' rate maps and gridness, and frames of the output's similarity to every place."""
    arena = _ground(truth, 0)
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
    return np.where(np.isnan(error), to_bounds, error), ~np.all(
        (estimate >= low) & (estimate <= high), axis=1
    )


def _run(
    plane: SSPSpace,
    path: Path2D,
    sensed: Odometry,
    mode: str,
    landmarks: np.ndarray | None,
    neurons: int,
    backend: str,
    seed: int,
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Cue the start, move, stand still while any map is questioned, and return the traces."""
    n_steps = len(sensed.speed)
    n_asked = 0 if landmarks is None else len(landmarks)

    def padded(rows: np.ndarray, hold: int = 1) -> np.ndarray:
        return np.pad(
            rows, [(LEAD_IN // hold, -(-n_asked * ASK // hold))] + [(0, 0)] * (rows.ndim - 1)
        )

    with Bench(backend, seed) as bench:
        if mode == "velocity":
            integrator = PathIntegrator(
                plane, neurons, HEADROOM * np.linalg.norm(sensed.velocity, axis=1).max()
            )
            bench.feed(integrator.velocity, padded(sensed.velocity))
        else:
            top = (HEADROOM if landmarks is None else CORRECTING_HEADROOM) * np.abs(
                sensed.speed
            ).max()
            angles = CyclicSSPSpace(1, SSP_DIM, seed=seed)
            pose = Pose(
                plane,
                angles,
                neurons if landmarks is None else neurons // 2,
                top,
                speed_range(sensed.turn),
            )
            integrator = pose.integrator
            bench.feed(pose.speed, padded(sensed.speed))
            bench.feed(pose.turn, padded(sensed.turn))
            bench.cue(pose.compass.cue, angles.encode(sensed.heading[0]))
            bench.record("heading", pose.compass.output, angles.decode)
        if landmarks is not None:
            reach = VIEW * np.ptp(path.position, axis=0).max()
            world = LandmarkMap(pose, n_asked, reach, neurons // 2)
            which, offset = sightings(path, sensed.heading, landmarks, reach)
            seen = np.repeat(which, LOOK // STRIDE, axis=0)[: n_steps // STRIDE]
            bench.feed(world.landmark, padded(seen, STRIDE), STRIDE)
            bench.feed(world.offset, padded(offset))
            questions = np.repeat(np.eye(n_asked), ASK // STRIDE, axis=0)
            bench.feed(
                world.query,
                np.vstack([np.zeros((LEAD_IN // STRIDE + len(seen), n_asked)), questions]),
                STRIDE,
            )
            bench.record("answers", world.output)
        bench.cue(integrator.cue, plane.encode(path.position[0]))
        bench.record("ssp", integrator.output, lambda rows: rows.astype(np.float32))
        walked = SSPSpace(plane.phase_matrix, _ground(path.position, 0))
        for name, cells in (
            ("grid", GridCells(plane, N_GRID)),
            ("place", PlaceCells(walked, N_PLACE)),
        ):
            nengo.Connection(integrator.output, cells.input, synapse=FAST)
            bench.count_spikes(name, cells.ensemble.neurons)
    traces = run_motion(bench, n_steps + n_asked * ASK)
    data = {name: rows[: n_steps // STRIDE] for name, rows in traces.items()}
    data["position"] = plane.decode(data["ssp"])
    if n_asked:
        answers = settled(traces["answers"][n_steps // STRIDE :], ASK, ASK // 2).mean(axis=1)
        data["mapped"] = plane.decode(
            np.where(np.linalg.norm(answers, axis=1, keepdims=True) > 0.3, answers, 0)
        )
    return data, bench.usage
