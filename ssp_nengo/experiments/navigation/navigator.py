"""The model that `navigate` runs: an integrator, what it is told, and the cells that listen."""

from collections.abc import Callable

import nengo
import numpy as np

from ...motifs.wiring import FAST
from ...networks import GridCells, LandmarkMap, PathIntegrator, PlaceCells, Pose
from ...recordings import Path2D
from ...spaces import CyclicSSPSpace, SSPSpace
from ..head_direction.compass import HEADROOM, MAX_RANGE, run_motion, speed_range
from ..running import LEAD_IN, STRIDE, Bench
from .landmarks import GLANCE, Survey
from .odometry import Odometry

CORRECTING_HEADROOM = 1.5  # of the speed range over the fastest motion, where landmarks correct it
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
        self, turning: bool, neurons: int, survey: Survey | None = None
    ) -> tuple[dict[str, np.ndarray], Bench]:
        """The traces and the bench that made them. A `survey` gives half the neurons to a map."""
        n_steps, headroom, rest = len(self._sensed.speed), HEADROOM, 0
        if survey:
            neurons, headroom = neurons // 2, CORRECTING_HEADROOM
            rest = -n_steps % GLANCE + survey.n_steps
        with self._new_bench() as bench:
            add = self._add_pose if turning else self._add_integrator
            walker = add(bench, neurons, headroom, rest)
            integrator = walker.integrator if isinstance(walker, Pose) else walker
            if survey:
                self._add_map(bench, walker, neurons, survey)
            bench.cue(integrator.cue, self._plane.encode(self._path.position[0]))
            bench.record("ssp", integrator.output, lambda rows: rows.astype(np.float32))
            self._add_cells(bench, integrator)
        traces = run_motion(bench, n_steps + rest)
        data = {name: rows[: n_steps // STRIDE] for name, rows in traces.items()}
        if survey:
            data |= {name: traces[name][-survey.n_steps // STRIDE :] for name in ("where", "what")}
        return data, bench

    def _add_integrator(
        self, bench: Bench, neurons: int, headroom: float, rest: int
    ) -> PathIntegrator:
        velocity = self._sensed.velocity
        top = headroom * np.linalg.norm(velocity, axis=1).max()
        integrator = bench.add(PathIntegrator, self._plane, neurons, top)
        bench.feed(integrator.velocity, _padded(velocity, LEAD_IN, rest))
        return integrator

    def _add_pose(self, bench: Bench, neurons: int, headroom: float, rest: int) -> Pose:
        sensed, angles = self._sensed, CyclicSSPSpace(1, self._plane.ssp_dim, seed=bench.model.seed)
        top = headroom * np.abs(sensed.speed).max()
        turning = min(headroom / HEADROOM * speed_range(sensed.turn), MAX_RANGE)
        pose = bench.add(Pose, self._plane, angles, neurons, top, turning)
        bench.feed(pose.speed, _padded(sensed.speed, LEAD_IN, rest))
        bench.feed(pose.turn, _padded(sensed.turn, LEAD_IN, rest))
        bench.cue(pose.compass.cue, angles.encode(sensed.heading[0]))
        bench.record("heading", pose.compass.output, angles.decode)
        return pose

    def _add_map(
        self, bench: Bench, walker: Pose | PathIntegrator, neurons: int, survey: Survey
    ) -> None:
        """Show the landmarks along the path, and after it ask the questions."""
        world, (count, dimensions) = survey.world, survey.world.pointers.shape
        settings = {"dimensions": dimensions, "in_view": survey.in_view}
        chart = bench.add(LandmarkMap, walker, count, world.reach, neurons, **settings)
        facing = self._sensed.heading if isinstance(walker, Pose) else 0 * self._sensed.heading
        pointers, offsets = world.sightings(self._path, facing, survey.in_view)
        bench.feed(chart.landmark, _padded(pointers, LEAD_IN // GLANCE, survey.n_glances), GLANCE)
        bench.feed(chart.offset, _padded(offsets, LEAD_IN, GLANCE + survey.n_steps))
        before = LEAD_IN // GLANCE + len(pointers)
        for port, rows in zip((chart.query, chart.region), survey.questions(chart)):
            bench.feed(port, _padded(rows, before, 0), GLANCE)
        bench.record("where", chart.output, lambda rows: rows.astype(np.float32))
        bench.record("what", chart.contents, lambda rows: rows.astype(np.float32))
        bench.learned = survey.learned

    def _add_cells(self, bench: Bench, integrator: PathIntegrator) -> None:
        walked = SSPSpace(self._plane.phase_matrix, ground(self._path.position, 0))
        listeners = {"grid": GridCells(self._plane, N_GRID), "place": PlaceCells(walked, N_PLACE)}
        for name, cells in listeners.items():
            nengo.Connection(integrator.output, cells.input, synapse=FAST)
            bench.count_spikes(name, cells.ensemble.neurons)


def _padded(rows: np.ndarray, before: int, after: int) -> np.ndarray:
    return np.pad(rows, [(before, after)] + [(0, 0)] * (rows.ndim - 1))
