"""The commands' own results, over seeds."""

import math
import os
from pathlib import Path

from ssp_nengo.analysis import confidence_interval
from ssp_nengo.experiments import run_all

COLUMNS = ("Command", "Measure", "Mean ± 95%", "Seeds")
RECORDINGS = Path(os.environ.get("SSP_NENGO_RECORDINGS", "recordings"))
MOUSE, CELLS = RECORDINGS / "mouse_heading.csv", RECORDINGS / "mouse_adn_spikes.npz"
MANY, FEW = 10, 3  # seeds

RMS = {"rms_error_deg": "RMS error (°)"}
RMS_AND_WORST = RMS | {"max_error_deg": "worst error (°)"}
BIASED = {"seconds": 120, "bias": 2, "cue_every": 5}
DECODERS = {
    f"{key}_mean_error_deg": f"mean error, {name} (°)"
    for key, name in {
        "bayes": "Bayesian",
        "ssp": "SSP map",
        "bayes_filter": "Bayesian filter",
        "attractor": "compass",
    }.items()
}
QUESTIONS = ("object", "place", "missing", "present", "duplicate", "region", "shift")

#: For each subject: an experiment, its settings, its number of seeds, and the metrics to quote.
SUBJECTS = {
    "A minute in darkness": [
        *(("heading", {"neurons": n}, MANY, RMS) for n in (500, 1000, 2000, 4000)),
        ("heading", {"recording": MOUSE, "seconds": 60}, MANY, RMS),
        ("heading", {"recording": MOUSE, "seconds": 60, "dead": 0.2}, MANY, RMS),
    ],
    "A biased gyro, with glimpses": [
        ("heading", BIASED, FEW, RMS_AND_WORST),
        ("heading", BIASED | {"learn_bias": False}, FEW, RMS_AND_WORST),
    ],
    "The compass": [
        (
            "drift",
            {"starts": 12},
            FEW,
            {
                "mean_drift_deg_per_min": "mean drift at rest (°/min)",
                "worst_drift_deg_per_min": "worst drift at rest (°/min)",
            },
        ),
        (
            "gain",
            {},
            FEW,
            {f"gain_error_percent_at_{v}": f"error at {v} °/s (%)" for v in (2, 90, 720)},
        ),
        (
            "cues",
            {},
            MANY,
            {
                "slowest_reset_s": "slowest reset (s)",
                "shift_by_near_rival_deg": "shift by a weaker cue 30° away (°)",
                "shift_by_far_rival_deg": "shift by one 135° away (°)",
            },
        ),
        ("calibrate", {}, FEW, {"gain_before": "gain before", "gain_after": "gain after learning"}),
        ("bearing", {}, MANY, {"rms_error_deg": "RMS error of a landmark's direction (°)"}),
    ],
    "Head-direction cells": [
        (
            "cells",
            {},
            FEW,
            {
                "median_peak_rate_hz": "median peak rate (Hz)",
                "median_width_deg": "median width (°)",
                "median_mean_vector_length": "median mean vector length",
            },
        ),
        ("decode", {"recording": CELLS, "units": "rad"}, FEW, DECODERS),
        ("decode", {"recording": CELLS, "units": "rad", "bin_size": 0.05}, FEW, DECODERS),
    ],
    "The papers' kernels": [
        (
            "kernels",
            {},
            FEW,
            {
                f"{kernel}_{stage}_distance": f"RMS gap to the formula: {name}, {words}"
                for kernel, name in (("sinc_1d", "sinc"), ("dirichlet", "Dirichlet"))
                for stage, words in (("one_draw", "exact"), ("spiking", "in spikes"))
            },
        ),
    ],
    "Memory": [
        (
            "memory",
            {"trials": 5},
            FEW,
            {
                f"{kind}{how}_percent": f"{kind}{words} (% right)"
                for kind in QUESTIONS
                for how, words in (("", ""), ("_noiseless", ", without neurons"))
            }
            | {"object_cleaned_percent": "object, through a Cleanup (% right)"},
        ),
        (
            "recall",
            {"trials": 6},
            FEW,
            {
                f"{kernel.lower()}_rms_error_deg_at_{n}": f"RMS error, {kernel}, {n} held (°)"
                for kernel in ("Dirichlet", "Gaussian")
                for n in (1, 4, 8)
            },
        ),
    ],
    "Navigation": [
        (
            "navigate",
            {"recording": "sargolini", "seconds": 300},
            FEW,
            {"mean_error": "mean error (m)", "median_gridness": "median gridness"},
        ),
    ],
}


def command(name, settings):
    """A run as it is typed."""
    words = [name]
    for key, value in settings.items():
        option = key.replace("_", "-")
        if key == "recording":
            words.append(Path(value).name)
        else:
            words.append(f"--no-{option}" if value is False else f"--{option} {value}")
    return f"`{' '.join(words)}`"


def estimate(values):
    """A mean to three digits, and its interval to as many places."""
    places = max(0, 2 - math.floor(math.log10(abs(values.mean()))))
    return f"{values.mean():.{places}f} ± {confidence_interval(values):.{places}f}"


def rows():
    for subject, cases in SUBJECTS.items():
        yield f"**{subject}**", "", "", ""
        for name, settings, seeds, measures in cases:
            label, recording = command(name, settings), settings.get("recording")
            if isinstance(recording, Path) and not recording.exists():
                yield label, "not run: the recording is absent", "", ""
                continue
            runs = run_all(name, [settings | {"seed": seed} for seed in range(seeds)], "build/runs")
            if runs["failure"].any():
                raise RuntimeError(f"{label} failed: {runs['failure'].max()}")
            for k, (metric, words) in enumerate(measures.items()):
                figure = estimate(runs[metric])
                yield ("", words, figure, "") if k else (label, words, figure, seeds)
