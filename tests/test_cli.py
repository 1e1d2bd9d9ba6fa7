"""The command line, and what importing the package leaves alone."""

import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from ssp_nengo.cli.commands import app
from ssp_nengo.experiments import EXPERIMENTS
from ssp_nengo.experiments.sweeping import check_names


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def python(code):
    return subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", code],
        check=True,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("backend", ["compiled", "nengo", "loihi"])
def test_heading_writes_its_results(cli, tmp_path, backend):
    (tmp_path / "turn.csv").write_text("t;Yaw [deg]\n0;350\n0,25;0\n0,5;10\n0,75;20\n1;30\n")
    result = cli(f"heading turn.csv --backend {backend} --out run --json")
    printed = json.loads(result.stdout)
    assert printed == json.loads((tmp_path / "run/metrics.json").read_text()) and not result.stderr
    assert printed["final_heading_deg"] == pytest.approx(30, abs=4) and printed["rms_error_deg"] < 4
    assert printed["settings"]["backend"] == backend and "nengo" in printed["versions"]
    assert ("loihi_cores" in printed) == (backend == "loihi")
    assert np.load(tmp_path / "run/trace.npz")["format_version"] == 1
    assert (tmp_path / "run/heading.png").stat().st_size > 10_000


def test_earlier_results_are_kept(cli, tmp_path):
    assert "results/heading\n" in cli("heading --seconds 1").stdout
    assert "results/heading-2" in cli("heading --seconds 1 --seed 1").stdout
    before = (tmp_path / "results/heading/metrics.json").read_text()
    refused = cli("gain --out results/heading")
    assert refused.exit_code == 2 and "--overwrite" in refused.stderr
    assert cli("sweep gain --out results/heading").exit_code == 2
    assert (tmp_path / "results/heading/metrics.json").read_text() == before
    assert cli("heading --seconds 2 --out results/heading --overwrite").exit_code == 0
    assert (tmp_path / "results/heading/metrics.json").read_text() != before


def test_only_the_same_sweep_rewrites_its_tables(cli, tmp_path):
    line = "sweep heading --seconds 1 --neurons 200 --workers 1 --out a --seeds"
    assert cli(f"{line} 1").exit_code == cli(f"{line} 1").exit_code == 0
    before = (tmp_path / "a/runs.csv").read_text()
    refused = cli(f"{line} 2")
    assert refused.exit_code == 2 and "--overwrite" in refused.stderr
    assert (tmp_path / "a/runs.csv").read_text() == before
    assert cli(f"{line} 2 --overwrite").exit_code == 0
    assert (tmp_path / "a/runs.csv").read_text().count("\n") == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("heading absent.csv", "recording absent.csv: there is no such file"),
        ("heading --neurons 5", "n_neurons must be at least"),
        ("recall --neurons 100", "try at least 6400"),
        ("heading --seconds nan", "seconds must be a positive"),
        ("heading --seconds 1e9", "past the limit"),
        ("heading --backend gpu", "backend must be one of"),
        ("heading --units deg", "needs a recording file"),
        ("calibrate --backend loihi", "Loihi cannot learn"),
        ("sweep heading --set nuerons=1,2", "has no setting nuerons"),
        ("gui compass", "name must be one of"),
    ],
)
def test_bad_input_is_one_message_and_status_2(cli, tmp_path, line, message):
    result = cli(line)
    assert result.exit_code == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_every_option_is_a_setting_of_its_experiment():
    for command in app.registered_commands:
        name = command.callback.__name__
        options = set(command.callback.__annotations__)
        if name in EXPERIMENTS:
            check_names(
                EXPERIMENTS[name],
                options - {"out", "overwrite", "json", "nwb", "animate", "return"},
            )


def test_extra_outputs(cli, tmp_path):
    assert cli("cells --seconds 20 --n-cells 4 --nwb --out a").exit_code == 0
    assert json.loads(cli("heading a/spikes.nwb --json").stdout)["rms_error_deg"] < 2
    assert cli("navigate --seconds 3 --neurons 2000 --animate --out b").exit_code == 0
    assert (tmp_path / "b/navigate.gif").read_bytes().startswith(b"GIF")


def test_help_and_the_maths_import_nothing_heavy():
    loaded = python("import sys, ssp_nengo.cli; print(*sys.modules)").stdout.split()
    assert not {"numpy", "nengo", "matplotlib"} & set(loaded)
    loaded = python("import sys, ssp_nengo.spaces; print(*sys.modules)").stdout.split()
    assert not {"numba", "nengo", "matplotlib"} & set(loaded)


def test_importing_changes_no_global_state():
    python("""
import matplotlib, nengo, numpy as np
def state():
    ens = nengo.Ensemble
    settings = {k: dict.__getitem__(matplotlib.rcParams, k) for k in matplotlib.rcParams}
    return repr((settings, ens.max_rates.default, ens.intercepts.default, nengo.LIF.state,
                 np.geterr(), np.random.get_state(), np.array))
before = state()
import ssp_nengo as ssp
for module in (ssp, ssp.views):
    for name in module.__all__:
        getattr(module, name)
with ssp.loihi.Network():
    pass
assert state() == before
""")
