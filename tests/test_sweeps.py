"""Sweeps: the same results on any workers, and no finished run lost."""

import os
import signal
import subprocess
import sys
import threading
from functools import partial

import pandas as pd
import psutil
import pytest
from helpers import wait_for

import ssp_nengo as ssp
from ssp_nengo.experiments import sweep
from ssp_nengo.sweeps.summary import summarise

GRID = {"neurons": [200, 400], "seconds": [1]}
LOCAL = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
COMMAND = [
    sys.executable,
    "-m",
    "ssp_nengo",
    "sweep",
    "heading",
    "--seconds",
    "100",
    "--seeds",
    "6",
]


def stored(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("runs/*.json")}


def test_results_are_kept_reused_and_the_same_on_any_workers(tmp_path):
    first = sweep("heading", GRID, seeds=2, folder=tmp_path, workers=2)
    runs, files = first.tables["runs"], stored(tmp_path)
    assert len(files) == 4 and runs["rms_error_deg"].nunique() == 4
    pd.testing.assert_frame_equal(sweep("heading", GRID, seeds=2, workers=1).tables["runs"], runs)
    pd.testing.assert_frame_equal(
        sweep("heading", GRID, seeds=2, folder=tmp_path).tables["runs"], runs
    )
    assert stored(tmp_path) == files
    row = first.tables["summary"].query("metric == 'rms_error_deg' and neurons == 400").iloc[0]
    assert row["mean"] == pytest.approx(runs["rms_error_deg"][2:].mean()) and row["ci95"] > 0
    assert ssp.views.figure(first).axes[0].get_xlabel() == "neurons"


def test_a_sweep_passes_on_notes_and_plots_a_none(tmp_path):
    path = tmp_path / "south.csv"
    path.write_text("time,hd (deg)\n" + "".join(f"{k / 10},180\n" for k in range(6)))
    grid = {"recording": [path], "cue_every": [0.3, None], "seconds": [1], "neurons": [500]}
    result = sweep("heading", grid, seeds=2, workers=1)
    assert "in 4 of 4 runs: used 0.50 s of the recording's 0.50 s (100%)" in result.notes
    ticks = ssp.views.figure(result).axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["0.3", "none"]


def test_summaries_cross_the_seam_and_count_no_run_twice():
    runs = pd.DataFrame({"final_heading_deg": [178, -178, -177], "other": [178, -178, -177]})
    assert summarise(runs, [], list(runs))["mean"].tolist() == pytest.approx([181, -59])
    with pytest.raises(ValueError, match="neurons lists a value twice"):
        sweep("heading", {"neurons": [500, 500]})


def test_a_changed_recording_is_run_again(tmp_path):
    path, finals = tmp_path / "turn.csv", []
    for rate in (10, 50):
        path.write_text(
            "time,turn rate (deg/s)\n" + "".join(f"{k / 10},{rate}\n" for k in range(11))
        )
        result = sweep("heading", {"recording": [path]}, seeds=1, folder=tmp_path)
        finals.append(result.tables["runs"]["final_heading_deg"][0])
    assert finals == pytest.approx([10, 50], abs=2)


def test_a_failing_run_is_reported_and_stays_text(tmp_path):
    line = ["sweep", "heading", "--seconds", "1", "--seeds", "1", "--set", "backend==1+1,compiled"]
    done = subprocess.run([*COMMAND[:3], *line, "--out", tmp_path], capture_output=True, text=True)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert done.returncode == 1 and "backend must be one of" in done.stdout
    assert runs["backend"].tolist() == ["'=1+1", "compiled"] and runs[
        "rms_error_deg"
    ].notna().tolist() == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("blow", ["interrupt", "kill parent", "kill workers"])
def test_no_finished_run_is_lost(tmp_path, blow):
    command = [*COMMAND, "--workers", "2", "--out", tmp_path]
    # A job in the background would pass on its deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, start_new_session=True, preexec_fn=listen
    ) as process:
        wait_for(lambda: stored(tmp_path))
        workers = [
            child
            for child in psutil.Process(process.pid).children()
            if "LokyProcess" in str(child.cmdline())
        ]
        finished = stored(tmp_path)
        assert len(workers) == 2 and len(finished) < 6
        if blow == "interrupt":
            os.killpg(process.pid, signal.SIGINT)
        for victim in {"kill parent": [process], "kill workers": workers}.get(blow, []):
            victim.kill()
    assert process.returncode == {"interrupt": 130, "kill parent": -9, "kill workers": 0}[blow]
    wait_for(
        lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers), 10
    )
    subprocess.run(command, check=True, capture_output=True)
    assert finished.items() <= stored(tmp_path).items()
    assert pd.read_csv(tmp_path / "runs.csv")["rms_error_deg"].notna().sum() == 6


def test_what_cannot_be_pickled_is_not_blamed_on_a_worker():
    lock = threading.Lock()

    def locked(seed):
        return lock

    (note,) = sweep(locked, {}, seeds=1).notes
    assert "could not be pickled" in note and "_thread.lock" in note


@pytest.mark.slow
def test_a_scheduler_without_workers_is_said_so():
    from distributed import LocalCluster

    with (
        LocalCluster(n_workers=0, **LOCAL) as cluster,
        pytest.raises(UserWarning, match="has no workers"),
    ):
        sweep("heading", GRID, scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_local_results():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster:
        remote = sweep(
            "heading", GRID | {"neurons": [5, 300]}, seeds=2, scheduler=cluster.scheduler_address
        )
    local = sweep("heading", GRID | {"neurons": [5, 300]}, seeds=2)
    assert remote.metrics == {"runs": 4, "failed": 2}
    pd.testing.assert_frame_equal(remote.tables["runs"], local.tables["runs"])
