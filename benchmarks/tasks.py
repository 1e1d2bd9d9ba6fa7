"""The accuracy tasks, as one experiment that `sweep` runs for each contender and seed."""

from functools import partial

import numpy as np

import ssp_nengo as ssp
from ssp_nengo.analysis import angle_error, rms
from ssp_nengo.experiments import Result
from ssp_nengo.experiments.representation.binding import HOLD, SKIP, binding_error
from ssp_nengo.experiments.running import LEAD_IN, STRIDE, Bench, as_read, settled
from ssp_nengo.recordings import generate_heading, generate_path

from . import baselines

TWO_TURNS = 4 * np.pi


def kernel(contender, neurons, backend, seed):
    """The RMS gap between the spiking and the noiseless similarity curves of angles."""
    space = ssp.CyclicSSPSpace(1, 100, seed=seed)
    make = {
        "ours": ssp.networks.Population,
        "ssp_encoders": baselines.ensemble,
        "default": partial(baselines.ensemble, ssp_encoders=False),
    }[contender]
    ssps = space.encode(np.random.default_rng(seed).uniform(-np.pi, np.pi, (20, 1)))
    with Bench(backend, seed) as bench:
        network = make(space, neurons)
        bench.feed(network.input, ssps, HOLD)
        bench.record("output", network.output)
    errors = settled(bench.run(len(ssps) * HOLD)["output"], HOLD, SKIP) - ssps[:, None]
    return rms(errors @ ssp.networks.encoders(space, 90).T)


def bind(contender, neurons, backend, seed):
    """The RMS length of the error in binding points of a plane, at d = 64."""
    return binding_error(contender, ssp.RandomSSPSpace(2, 64, seed=seed), neurons, backend, seed)[0]


def bind_angles(contender, neurons, backend, seed):
    """The same for angles, at d = 100."""
    space = ssp.CyclicSSPSpace(1, 100, seed=seed)
    return binding_error(contender, space, neurons, backend, seed)[0]


def _integrate(make, space, start, velocity, backend, seed):
    with Bench(backend, seed) as bench:
        network = make()
        bench.cue(network.cue, space.encode(start))
        bench.feed(network.velocity, np.pad(velocity, [(LEAD_IN, 0), (0, 0)]))
        bench.record("output", network.output)
    return bench.run(LEAD_IN + len(velocity))["output"][LEAD_IN // STRIDE :]


def heading(contender, neurons, backend, seed):
    """RMS degrees over generated turning in darkness: 60 s, or 20 s on the emulator."""
    space = ssp.CyclicSSPSpace(1, 100, seed=seed)
    turns = generate_heading(20 if backend == "loihi" else 60, seed)
    # On a chip, the one stock ensemble must fit a core.
    single = min(neurons, 1000) if backend == "loihi" else neurons
    make = {
        "ours": partial(ssp.networks.HeadDirection, space, neurons, TWO_TURNS),
        "one_oscillator": partial(baselines.oscillators, space, single, TWO_TURNS, first_only=True),
        "oscillator_bank": partial(baselines.oscillators, space, neurons, TWO_TURNS),
    }[contender]
    output = _integrate(make, space, turns.start, turns.velocity[:, None], backend, seed)
    return np.degrees(rms(angle_error(space.decode(output)[:, 0], as_read(turns.heading))))


def position(contender, neurons, backend, seed):
    """The mean distance from 20 s of foraging in a 2 x 2 box; hexagonal, d = 55."""
    space = ssp.HexagonalSSPSpace(2, 55, length_scale=0.2, bounds=[(-1, 1)] * 2, seed=seed)
    path = 1.8 * generate_path(20, seed).position
    velocity = np.diff(path, axis=0) / 0.001
    kind = ssp.networks.PathIntegrator if contender == "ours" else baselines.oscillators
    make = partial(kind, space, neurons, np.linalg.norm(velocity, axis=1).max())
    output = _integrate(make, space, path[0], velocity, backend, seed)[::10]
    # The best node of a grid, so that a baseline whose oscillators disagree still has an estimate.
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 801)] * 2), axis=-1).reshape(-1, 2)
    best = np.argmax(output.astype(np.float32) @ space.encode(grid).T.astype(np.float32), axis=1)
    return space.distance(grid[best], as_read(path[1:])[::10]).mean()


def measure(*, task, contender, neurons, backend, seed):
    """One contender's error on one task."""
    return Result({"error": float(globals()[task](contender, neurons, backend, seed))})
