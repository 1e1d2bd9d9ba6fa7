"""The model that `navigate` runs: an integrator, what it is told, and the cells that listen."""

from collections.abc import Callable
from typing import Any

import nengo
import numpy as np

from ...motifs.wiring import FAST
from ...networks import GridCells, LandmarkMap, PathIntegrator, PlaceCells, Pose
from ...recordings import Path2D
from ...spaces import CyclicSSPSpace, SSPSpace
from ..head_direction.compass import HEADROOM, run_motion, speed_range
from ..running import LEAD_IN, STRIDE, Bench, settled
from .odometry import LOOK, Odometry, sightings

CORRECTING_HEADROOM = 1.5  # of the speed range over the fastest motion, where landmarks correct it
VIEW = 0.3  # of the path's extent, within which a landmark is seen
ASK = 200  # steps for which the map is asked about each landmark
FAINTEST_ANSWER = 0.3  # the length below which the map does not know a landmark
N_GRID, N_PLACE = 9, 9


def ground(position: np.ndarray, margin: float) -> np.ndarray:
    """The bounds of a path, grown on all sides by a part of its extent."""
    room = (margin + 1e-6) * np.ptp(position, axis=0).max() + 1e-12
    return np.column_stack([position.min(axis=0) - room, position.max(axis=0) + room])


class Navigator:
    """Cues the start of a path, follows it, and stands still while any map is questioned."""

    def __init__(
        self, plane: SSPSpace, path: Path2D, sensed: Odometry, new_bench: Callable[[], Bench]
    ) -> None:
        self._plane, self._path, self._sensed = plane, path, sensed
        self._new_bench = new_bench

    def run(
        self, mode: str, neurons: int, landmarks: np.ndarray
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The traces, and any use of a chip. Only mode ``"landmarks"`` sees the landmarks."""
        n_steps = len(self._sensed.speed)
        n_asked = len(landmarks) if mode == "landmarks" else 0
        with self._new_bench() as bench:
            if mode == "velocity":
                integrator = self._add_integrator(bench, neurons)
            elif mode == "pose":
                integrator = self._add_pose(bench, neurons, HEADROOM, 0).integrator
            else:
                pose = self._add_pose(bench, neurons // 2, CORRECTING_HEADROOM, n_asked * ASK)
                self._add_map(bench, pose, neurons // 2, landmarks)
                integrator = pose.integrator
            bench.cue(integrator.cue, self._plane.encode(self._path.position[0]))
            bench.record("ssp", integrator.output, lambda rows: rows.astype(np.float32))
            self._add_cells(bench, integrator)
        traces = run_motion(bench, n_steps + n_asked * ASK)
        data = {name: rows[: n_steps // STRIDE] for name, rows in traces.items()}
        if n_asked:
            answers = settled(traces["answers"][n_steps // STRIDE :], ASK, ASK // 2).mean(axis=1)
            sure = np.linalg.norm(answers, axis=1, keepdims=True) > FAINTEST_ANSWER
            data["mapped"] = self._plane.decode(answers * sure)
        return data, bench.usage

    def _add_integrator(self, bench: Bench, neurons: int) -> PathIntegrator:
        velocity = self._sensed.velocity
        top = HEADROOM * np.linalg.norm(velocity, axis=1).max()
        integrator = bench.add(PathIntegrator, self._plane, neurons, top)
        bench.feed(integrator.velocity, _padded(velocity, LEAD_IN, 0))
        return integrator

    def _add_pose(self, bench: Bench, neurons: int, headroom: float, rest: int) -> Pose:
        sensed, angles = self._sensed, CyclicSSPSpace(1, self._plane.ssp_dim, seed=bench.model.seed)
        top = headroom * np.abs(sensed.speed).max()
        pose = bench.add(Pose, self._plane, angles, neurons, top, speed_range(sensed.turn))
        bench.feed(pose.speed, _padded(sensed.speed, LEAD_IN, rest))
        bench.feed(pose.turn, _padded(sensed.turn, LEAD_IN, rest))
        bench.cue(pose.compass.cue, angles.encode(sensed.heading[0]))
        bench.record("heading", pose.compass.output, angles.decode)
        return pose

    def _add_map(self, bench: Bench, pose: Pose, neurons: int, landmarks: np.ndarray) -> None:
        reach = VIEW * np.ptp(self._path.position, axis=0).max()
        world = bench.add(LandmarkMap, pose, len(landmarks), reach, neurons)
        which, offset = sightings(self._path, self._sensed.heading, landmarks, reach)
        seen = np.repeat(which, LOOK // STRIDE, axis=0)[: len(self._sensed.speed) // STRIDE]
        questions = np.repeat(np.eye(len(landmarks)), ASK // STRIDE, axis=0)
        bench.feed(world.landmark, _padded(seen, LEAD_IN // STRIDE, len(questions)), STRIDE)
        bench.feed(world.offset, _padded(offset, LEAD_IN, len(landmarks) * ASK))
        bench.feed(world.query, _padded(questions, LEAD_IN // STRIDE + len(seen), 0), STRIDE)
        bench.record("answers", world.output)

    def _add_cells(self, bench: Bench, integrator: PathIntegrator) -> None:
        walked = SSPSpace(self._plane.phase_matrix, ground(self._path.position, 0))
        listeners = {"grid": GridCells(self._plane, N_GRID), "place": PlaceCells(walked, N_PLACE)}
        for name, cells in listeners.items():
            nengo.Connection(integrator.output, cells.input, synapse=FAST)
            bench.count_spikes(name, cells.ensemble.neurons)


def _padded(rows: np.ndarray, before: int, after: int) -> np.ndarray:
    return np.pad(rows, [(before, after)] + [(0, 0)] * (rows.ndim - 1))
