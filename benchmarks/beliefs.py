"""The Bayesian compass beside the exact filter and the best plain compass"""

import os
from pathlib import Path

import numpy as np

import ssp_nengo as ssp
from ssp_nengo.experiments.head_direction.belief import World
from ssp_nengo.experiments.head_direction.compass import add_compass, add_glimpses, run_motion
from ssp_nengo.experiments.running import Bench, as_read
from ssp_nengo.recordings import Turns

COLUMNS = ("Filter", "RMS error (°)", "Over the exact", "90% region covers", "Total variation")
SEEDS, SECONDS, NEURONS = range(3), 120, 8000
NOISE, CUE_EVERY, WORTH = 10.0, 4.0, (1.0, 40.0)
STRENGTHS = (0.03, 0.1, 0.3, 1.0)
CASES = {
    "BayesianCompass": {},
    **{
        f"the same, {name}": {"stress": name}
        for name in ("dead20", "mismatch", "noise", "slow", "tissue")
    },
    "the same, on the emulator": {"backend": "loihi"},
}


def turns(seed):
    """A stretch of the mouse's turns for each seed, or generated ones if it is not at hand."""
    mouse = Path(os.environ.get("SSP_NENGO_RECORDINGS", "recordings"), "mouse_heading.csv")
    if not mouse.exists():
        return ssp.recordings.generate_heading(SECONDS, seed=seed)
    whole = ssp.recordings.read_heading(mouse, seconds=SECONDS * (seed + 1))
    return Turns(whole.velocity[-1000 * SECONDS :], 0.0, None, whole.known[-1000 * SECONDS :])


def plain_error(seed, strength):
    """A `HeadDirection` with as many neurons, which is also told the true heading at the start."""
    world = World.draw(turns(seed), np.radians(NOISE) ** 2, CUE_EVERY, WORTH, 0, seed)
    with Bench("compiled", seed) as bench:
        compass = add_compass(bench, NEURONS, world.gyro, world.truth[0])
        add_glimpses(compass, world.seen, strength * (world.concentration > 0))
    decoded = run_motion(bench, len(world.gyro))["heading"][:, 0]
    return np.degrees(ssp.analysis.rms(ssp.analysis.angle_error(decoded, as_read(world.truth))))


def rows():
    world = {"noise": NOISE, "cue_every": CUE_EVERY, "weakest": WORTH[0], "strongest": WORTH[1]}
    for name, case in CASES.items():
        runs = [
            ssp.experiments.belief(turns(seed), neurons=NEURONS, seed=seed, **world, **case).metrics
            for seed in SEEDS
        ]
        mean = {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}
        error, exact = mean["rms_error_deg"], mean["exact_rms_error_deg"]
        if not case:
            yield "Exact, on a grid", exact, 1.0, mean["exact_coverage"], 0.0
        yield name, error, error / exact, mean["coverage"], mean["total_variation"]
    errors = {s: float(np.mean([plain_error(seed, s) for seed in SEEDS])) for s in STRENGTHS}
    best = min(errors, key=errors.get)
    yield (
        f"HeadDirection, at its best cue strength, {best}",
        errors[best],
        errors[best] / exact,
        "",
        "",
    )
