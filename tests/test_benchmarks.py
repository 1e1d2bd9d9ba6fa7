"""The benchmarks' fairness and bookkeeping. The figures themselves are not tested."""

import sys
from pathlib import Path

import nengo
import numpy as np
import pytest

import ssp_nengo as ssp

sys.path.append(str(Path(__file__).parents[1]))  # the benchmarks are not installed
from benchmarks import scores
from benchmarks.tasks import CONTENDERS, TASKS, Trial


@pytest.mark.parametrize("contender", CONTENDERS)
@pytest.mark.parametrize(
    ("task", "args"), [("kernel", ()), ("bind_angles", ()), ("heading", (10.0,))]
)
def test_contenders_get_the_same_budget_and_peak_rate(task, args, contender, monkeypatch):
    monkeypatch.setitem(TASKS, task, TASKS[task]._replace(neurons=720))
    with Trial(task, contender, "compiled", ssp.Stress(max_rate=100), seed=0) as trial:
        network = trial.write(ssp.CyclicSSPSpace(1, 16, seed=0), *args)
    assert 700 <= trial.n_neurons <= 720
    with nengo.Simulator(trial.model, optimize=False, progress_bar=False) as sim:
        peak = max(sim.data[ensemble].max_rates.max() for ensemble in network.all_ensembles)
    assert peak == pytest.approx(100, rel=0.02)


@pytest.fixture
def measured(monkeypatch):
    """The trials that are run, of a `kernel` task with set errors, of which Nengo loses three."""
    trials = []

    def error(trial):
        trials.append(trial.contender)
        trial.network = nengo.Network()
        lost = trial.contender == "nengo" and trial.seed < scores.SEEDS[3]
        return 0.3 if lost else {"ours": 0.01, "expert": 0.025, "nengo": 0.1}[trial.contender]

    monkeypatch.setitem(TASKS, "kernel", TASKS["kernel"]._replace(error=error))
    return trials


def test_a_lost_baseline_gets_no_ratio(measured, tmp_path):
    cells = scores.Scores(path=tmp_path / "errors.csv").cells("kernel", "none")
    assert cells[2:] == ["0.16 ± 0.069 (3 lost)", "2.5x", ""]


def test_only_the_chosen_rows_are_measured_again(measured, tmp_path):
    first = scores.Scores(path=tmp_path / "errors.csv").cells("kernel", "dead20")
    measured.clear()
    again = scores.Scores(["kernel"], ["ours"], tmp_path / "errors.csv")
    assert again.cells("kernel", "dead20") == again.cells("kernel", "dead20") == first
    np.testing.assert_array_equal(measured, ["ours"] * len(scores.SEEDS))
