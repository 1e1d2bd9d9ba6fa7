"""Run Nengo's own tests on ``ssp_nengo.Simulator``: ``python tests/conformance/run.py``.

Tests that fail are run again on the reference simulator, and count only if they pass there.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SUBJECTS = (
    "ensemble connection probe node synapses neurons processes learning_rules simulator "
    "transforms copy"
)


def failures(simulator, targets):
    """The tests among `targets` that fail on `simulator`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pytest.ini").touch()
        command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "--disable-warnings"]
        command += ["-p", "no:nengo", "-p", "nengo_plugin", "-o", f"nengo_simulator={simulator}"]
        command += ["--junitxml=report.xml", "--pyargs", *targets]
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.resolve())}
        if subprocess.run(command, cwd=folder, env=environment).returncode not in (0, 1):
            sys.exit("pytest could not run Nengo's tests")
        return {
            f"{case.get('classname')}::{case.get('name')}"
            for case in ElementTree.parse(Path(folder, "report.xml")).iter("testcase")
            if case.find("failure") is not None or case.find("error") is not None
        }


def main():
    modules = [f"nengo.tests.test_{subject}" for subject in SUBJECTS.split()]
    failed = failures("ssp_nengo.Simulator", modules)
    if failed:
        names = {test.split("::")[1].split("[")[0] for test in failed}
        failed -= failures("nengo.Simulator", [*modules, "-k", " or ".join(names)])
    print(f"{len(failed)} of Nengo's tests fail only on ssp_nengo.Simulator", *failed, sep="\n")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
