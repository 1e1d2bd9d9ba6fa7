"""One measurement of one kernel: the unit of the survival study."""

from collections.abc import Callable
from functools import partial

import nengo
import numpy as np

from ... import checks, networks
from ...analysis import peak_width, rms, side_lobe
from ...circuit import Stress
from ...recordings.tracks import n_steps
from ...spaces import CyclicSSPSpace, HexagonalSSPSpace, RandomSSPSpace, SSPSpace
from ...spaces.kernels import jinc
from ..result import Result, experiment
from ..running import CUE_STEPS, SOUND, STRIDE, Bench, settled
from .kernels import similarity_curves

REACH = 4.0  # length scales to each side, over which points lie and kernels are compared
_LINE, _PLANE = [(-REACH, REACH)], [(-REACH, REACH)] * 2
KERNELS: dict[str, Callable[..., SSPSpace]] = {
    "sinc_1d": partial(RandomSSPSpace, 1, bounds=_LINE),
    "sinc_2d": partial(RandomSSPSpace, 2, bounds=_PLANE),
    "gaussian": partial(RandomSSPSpace, 1, kernel="gaussian", bounds=_LINE),
    "hexagonal": partial(HexagonalSSPSpace, 2, bounds=_PLANE),
    "dirichlet": partial(CyclicSSPSpace, 1),
    "periodic_gaussian": partial(CyclicSSPSpace, 1, kernel="gaussian"),
    "von_mises": partial(CyclicSSPSpace, 1, kernel="von_mises", kappa=3),
}
STAGES = ("formula", "finite", "rate", "spiking", "loihi")
TASKS = ("represent", "bind", "memory")
NEURONS = {"represent": 500, "bind": 3000, "memory": 3000}
N_POINTS, N_OFFSETS = 8, 161
SEAM = 0.05  # rad; half of an angle's points are this close to the wrap-around
WATCHED = 80  # steps at the end of each showing


@experiment
def kernel_trial(
    *,
    kernel: str = "dirichlet",
    stage: str = "spiking",
    task: str = "represent",
    neurons: int | None = None,
    tau: float = 0.01,
    ssp_dim: int = 61,
    seconds: float = 10.0,
    seed: int = 0,
    stress: Stress = SOUND,
) -> Result:
    """Pass SSPs through a network, and measure the kernel at single moments of its output.

    Parameters
    ----------
    kernel, stage, task : str
        Of `KERNELS`, `STAGES` and `TASKS`. The first two stages have no neurons.
    tau : float
        The read-out filter.
    ssp_dim : int
        The SSPs' dimension.
    seconds : float
        How long the memory holds.
    """
    space = KERNELS[checks.one_of("kernel", kernel, KERNELS)](ssp_dim, seed=seed)
    stage = checks.one_of("stage", stage, STAGES)
    task = checks.one_of("task", task, TASKS)
    rng, is_angle = np.random.default_rng(seed), bool(space.cyclic.all())
    reach = np.pi if is_angle else REACH
    points = rng.uniform(-0.9 * reach, 0.9 * reach, (N_POINTS, space.domain_dim))
    if is_angle:
        points[::2] = space.wrap(np.pi + rng.uniform(-SEAM, SEAM, points[::2].shape))
    if task == "memory":
        points = points[seed % 2 :][:1]  # one long hold; at the seam on every other seed
    # Offsets run along the first axis, where the shape is measured, and then the diagonal.
    line = np.linspace(-reach, reach, N_OFFSETS)
    offsets = np.vstack(
        [np.outer(line, np.eye(space.domain_dim)[0]), np.outer(line, np.ones(space.domain_dim))]
    )

    if stage in ("formula", "finite"):
        vectors = space.encode(points)[:, None]
    else:
        with Bench("loihi" if stage == "loihi" else "compiled", seed, stress) as bench:
            if stage == "rate":
                bench.model.config[nengo.Ensemble].neuron_type = nengo.LIFRate()
            hold = WATCHED + STRIDE * int(
                np.ceil(7 * max(checks.positive("tau", tau), 0.01) / 0.01)
            )
            hold += (CUE_STEPS + n_steps(seconds) // STRIDE * STRIDE) * (task == "memory")
            network = _add_task(bench, task, space, points, hold, neurons or NEURONS[task], rng)
            bench.record("output", network.output, synapse=tau)
        vectors = settled(bench.run(len(points) * hold)["output"], hold, hold - WATCHED)

    formula = _formula(space, offsets)
    curves = (
        formula[None, None]
        if stage == "formula"
        else similarity_curves(space, vectors, points, offsets)
    )
    moments = curves.reshape(-1, len(offsets))
    mean = curves.mean(axis=(0, 1))[:N_OFFSETS]
    miss = np.nan_to_num(space.distance(space.decode(vectors), points[:, None]), nan=reach)
    gaps = curves - space.similarity(offsets)
    metrics = {
        "distance": rms(curves - formula),
        "added": 0.0 if stage == "formula" else rms(gaps),
        # Damage mostly shrinks the output, which a reader that normalises does not mind.
        "shape_distance": rms(
            moments / np.maximum(moments[:, N_OFFSETS // 2, None], 1e-9) - formula
        ),
        "peak_width": peak_width(line, mean),
        "side_lobe": side_lobe(mean),
        "angle_error_deg" if is_angle else "position_error": np.degrees(rms(miss))
        if is_angle
        else rms(miss),
    }
    at_seam = np.abs(points[:, 0]) > np.pi - SEAM
    if is_angle and at_seam.any():
        metrics["seam_error_deg"] = np.degrees(rms(miss[at_seam]))
    return Result(
        metrics,
        {"offset": line, "formula": formula[:N_OFFSETS], "measured": moments[-1, :N_OFFSETS]},
    )


def _formula(space: SSPSpace, offsets: np.ndarray) -> np.ndarray:
    """A hexagonal space is drawn from no distribution, but its modules fill the jinc's ball."""
    return jinc(offsets) if isinstance(space, HexagonalSSPSpace) else space.kernel(offsets)


def _add_task(
    bench: Bench,
    task: str,
    space: SSPSpace,
    points: np.ndarray,
    hold: int,
    neurons: int,
    rng: np.random.Generator,
) -> nengo.Network:
    """A network whose output should be the SSPs of `points`, each for `hold` steps."""
    if task == "bind":
        binding = bench.add(networks.Bind, space, neurons, a="point", b="point")
        part = rng.uniform(-3, 3, points.shape)
        bench.feed(binding.input_a, space.encode(part), hold)
        bench.feed(binding.input_b, space.encode(points - part), hold)
        return binding
    if task == "memory":
        memory = bench.add(networks.Memory, space, neurons)
        bench.cue(memory.input, space.encode(points[0]))
        return memory
    population = bench.add(networks.Population, space, neurons, holds="point")
    bench.feed(population.input, space.encode(points), hold)
    return population
