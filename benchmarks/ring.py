"""What it costs to move each of the ring's tuned constants: the compass's RMS error in degrees"""

from unittest import mock

import numpy as np

import ssp_nengo as ssp
from ssp_nengo.motifs import gate
from ssp_nengo.motifs.ring import calibration, cue, tuning
from ssp_nengo.networks import head_direction

STRESSES = ("none", "dead20", "noise", "slow")
COLUMNS = ("Constant", "Times", *STRESSES)
SEEDS, SECONDS, FACTORS = range(10), 30, (0.7, 1.4)


def scaled(value, place, factor):
    """`value`, with the number at the path of keys `place` multiplied."""
    if not place:
        return value * factor
    key, *deeper = place
    if isinstance(value, dict):
        return value | {key: scaled(value[key], deeper, factor)}
    parts = [scaled(part, deeper, factor) if k == key else part for k, part in enumerate(value)]
    return getattr(value, "_make", tuple)(parts)


CONSTANTS = {
    "holding width": (tuning, "HALF_WIDTHS", [0]),
    "shifting width": (tuning, "HALF_WIDTHS", [1]),
    "K_q": (tuning, "GAINS", [True, 0]),
    "K_o": (tuning, "GAINS", [True, 1]),
    "H_q": (tuning, "GAINS", [True, 2]),
    "H_o": (tuning, "GAINS", [True, 3]),
    "G_h": (head_direction, "ALONE", [1]),
    "baseline": (tuning, "BASELINES", [False]),
    "margin": (tuning, "MARGINS", [True]),
    "shifter stiffness": (tuning, "SHIFTER_STIFFNESS", []),
    "normaliser stiffness": (tuning, "NORMALISER_STIFFNESS", [True]),
    "forewarning": (tuning, "FOREWARNINGS", [1]),
    "chord": (calibration, "CHORD", []),
    "cue gain": (cue, "GAIN", []),
    "cue adaptation": (cue, "ADAPTATION", []),
    "guard": (gate, "GUARD", []),
}


def errors():
    calibration.calibrated_step.cache_clear()
    for stress in STRESSES:
        runs = (ssp.experiments.heading(seconds=SECONDS, seed=s, stress=stress) for s in SEEDS)
        yield float(np.mean([run.metrics["rms_error_deg"] for run in runs]))


def rows():
    yield "all as they are", 1, *errors()
    for label, (module, name, place) in CONSTANTS.items():
        for factor in FACTORS:
            with mock.patch.object(module, name, scaled(getattr(module, name), place, factor)):
                yield label, factor, *errors()
