"""The manual's samples, its links and the notebooks."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(samples(page, "sh")).splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("ssp-nengo")]


def each(paths):
    return pytest.mark.parametrize("path", list(paths), ids=lambda path: path.name)


def run(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@each(page for page in PAGES if samples(page, "python"))
def test_samples_run(path, tmp_path):
    run(tmp_path, "-c", "\n".join(samples(path, "python")))
    for arguments in commands(path):
        run(tmp_path, "-m", "ssp_nengo", *arguments)


@each(PAGES)
def test_links_lead_somewhere(path):
    for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text("utf-8")):
        assert (path.parent / target).exists()


@pytest.mark.slow
@each(sorted((ROOT / "notebooks").glob("*.ipynb")))
def test_notebooks_run_and_are_stored_with_their_figures(path, tmp_path):
    nbclient = pytest.importorskip("nbclient")
    nbformat = pytest.importorskip("nbformat")

    def outputs():
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    def n_figures():
        return sum("image/png" in output.get("data", {}) for output in outputs())

    notebook = nbformat.read(path, as_version=4)
    stored = n_figures()
    nbclient.execute(notebook, cwd=str(tmp_path))
    assert n_figures() == stored > 0
