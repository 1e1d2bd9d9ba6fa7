"""Each experiment's main claim, at a small size, and its figure."""

import io

import numpy as np
import pytest

import ssp_nengo as ssp
from ssp_nengo import experiments


def metrics(result):
    """The result's metrics, once its figure has been drawn."""
    ssp.views.figure(result).savefig(io.BytesIO(), dpi=30)
    return result.metrics


def test_the_real_mouse(real_recording):
    got = metrics(experiments.heading(real_recording("mouse_heading.csv"), seconds=60))
    assert got["rms_error_deg"] < 2 and got["repeated_times"] and got["gaps"] and got["wraps"]


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("broad_10.mat", {"units": "rad/s"}),
        ("rat_head_imu.csv", {"units": "deg/s", "rate": 100}),
        ("xio_imu.csv", {}),
    ],
)
def test_real_gyros(real_recording, name, reading):
    result = experiments.heading(real_recording(name), **reading)
    assert "rms_error_deg" not in metrics(result) and np.abs(result.trace["error_deg"]).max() < 2


def test_glimpses_bound_the_error_from_a_bias():
    dark, glimpsed = (
        experiments.heading(seconds=40, bias=2, cue_every=every, learn_bias=False)
        for every in (None, 5)
    )
    assert dark.metrics["max_error_deg"] > 70 and glimpsed.metrics["rms_error_deg"] < 6.5


@pytest.mark.parametrize(("seed", "bias"), [(0, 2), (1, -2), (2, 2)])
def test_a_bias_is_learned_from_glimpses(seed, bias):
    error = experiments.heading(seconds=50, bias=bias, cue_every=5, seed=seed).trace["error_deg"]
    worst = np.abs(error).reshape(10, -1).max(axis=1)
    # Until the first glimpse the bias is unknown: the first cue's jump must teach nothing.
    assert worst[0] == pytest.approx(9.6, abs=1.5) and worst[1] < 7 and worst[5:].max() < 3


def test_a_noisy_gyro_and_lesions_cost_precision():
    intact, noisy, lesioned = (
        experiments.heading(seconds=10, **settings).metrics["rms_error_deg"]
        for settings in ({}, {"noise": 3}, {"lesion": 0.4})
    )
    assert noisy > 3 * intact and lesioned > 3 * intact


def test_drift():
    assert metrics(experiments.drift(starts=6))["worst_drift_deg_per_min"] < 0.3


def test_gain():
    got = metrics(experiments.gain())
    assert got.pop("gain_error_percent_at_2") < 5 and max(got.values()) < 0.5


@pytest.mark.parametrize("seed", range(2))
def test_cues(seed):
    result = experiments.cues(seed=seed)
    got = metrics(result)
    pull = result.trace["pull_per_s"] / result.trace["strength"]
    assert np.ptp(pull[1:]) < 0.25 * pull.mean() and got["slowest_reset_s"] < 0.2
    assert got["shift_by_near_rival_deg"] == pytest.approx(13.3, abs=2)
    assert abs(got["shift_by_far_rival_deg"]) < 2


@pytest.mark.parametrize("gain", [0.8, 1.2])
def test_a_wrong_gain_is_learned_away(gain):
    got = metrics(experiments.calibrate(velocity_gain=gain))
    assert got["gain_before"] == pytest.approx(gain, abs=0.01) and got[
        "gain_after"
    ] == pytest.approx(1, abs=0.03)


def test_bearing():
    assert metrics(experiments.bearing(seconds=10))["rms_error_deg"] < 1.5


def test_cells_are_tuned_like_thalamic_ones():
    got = metrics(experiments.cells(seconds=100, n_cells=12, peak_rate=40))
    assert got["median_peak_rate_hz"] == pytest.approx(40, rel=0.12)
    assert got["median_width_deg"] == pytest.approx(60, abs=7)
    assert got["median_mean_vector_length"] == pytest.approx(0.75, abs=0.03)


def test_anticipation_leads_the_head():
    turning = ssp.recordings.Turns(np.full(20_000, 6.0), 0.0, None, np.ones(20_000, bool))
    now, ahead = (
        experiments.cells(turning, n_cells=6, peak_rate=100, anticipation=lead).tables["cells"][
            "preferred_deg"
        ]
        for lead in (0, 0.03)
    )
    assert ssp.analysis.angle_error(now, ahead, 360).mean() == pytest.approx(
        np.degrees(0.18), abs=3
    )


def test_spikes_add_little_to_the_papers_kernels():
    got = metrics(experiments.kernels(backend="compiled"))
    for name in ("sinc_1d", "sinc_2d", "dirichlet", "gaussian"):
        assert got[f"{name}_spiking_distance"] == pytest.approx(
            got[f"{name}_one_draw_distance"], abs=0.005
        )
    assert got["dirichlet_mean_of_draws_distance"] < 0.025


def test_bind():
    assert metrics(experiments.bind(ssp_dim=32, neurons=3400))["times_better_than_nengo"] > 3.5


def test_spiking_memory_answers_as_the_algebra_does():
    got = metrics(experiments.memory(trials=3))
    for kind in ("object", "place", "missing", "duplicate", "shift"):
        assert got[f"{kind}_percent"] > max(90, got[f"{kind}_noiseless_percent"] - 3)


def test_recall_worsens_with_set_size():
    got = metrics(experiments.recall(feature="orientation", trials=2, seconds=0.3))
    assert got["dirichlet_rms_error_deg_at_1"] < 1 < got["dirichlet_rms_error_deg_at_4"] < 20
