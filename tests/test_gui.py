"""The live views, and the Nengo GUI models in a real browser."""

import base64
import io
import re
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import nengo
import numpy as np
import pytest
from helpers import wait_for
from PIL import Image
from typer.testing import CliRunner

import ssp_nengo as ssp
from ssp_nengo.cli.commands import app

PLANE = ssp.RandomSSPSpace(2, 128, bounds=[(-4, 4)] * 2, seed=0)
MODELS = Path(__file__).parents[1] / "models"
#: For each model: sliders to set before Play, and the captions that must follow; then the same
#: while it runs.
MOVES = {
    "bayesian_compass": [
        ({"twins": 30}, r"90% in [4-9]\d°"),
        ({"lone landmark": 100}, r"90% in [12]\d°.*peak (5[5-9]|6[0-5])°"),
    ],
    "binding": [
        ({"a (deg)": 100, "b (deg)": 130}, r"sum -1(2[7-9]|3[0-3])°\strue -130°"),
        ({"a (deg)": -160}, r"sum -(2[7-9]|3[0-3])°"),
    ],
    "colour_recall": [
        ({"item": 1}, r"recalled 1[0-3]\d°\strue 120°"),
        ({"item": 2}, r"recalled -1[0-3]\d°\strue -120°"),
    ],
    "head_direction": [
        ({"landmark strength": 1}, r"decoded (8[5-9]|9[0-5])°"),
        ({"landmark (deg)": -30}, r"decoded -(2[5-9]|3[0-5])°"),
    ],
    "kernels": [
        ({"angle (deg)": 90}, r"(off by 0\.0[0-4].*){2}"),
        ({"angle (deg)": -90}, "formula"),
    ],
    "navigation": [
        ({"turning (deg/s)": 0, "speed (m/s)": 0.4}, r"at \(0\.[89]\d, .*true \(0\.90, 0\.00\)"),
        ({"turning (deg/s)": -100}, r"heading -\d\d°"),
    ],
    "spatial_memory": [
        ({"object": 1}, r"at \(-[12]\.\d, -[23]\.\d\) and \([23]\.\d, [23]\.\d\)"),
        ({"object": 3}, "not here"),
    ],
}


def picture(view, *vectors):
    view.output(1.0, np.concatenate(vectors))
    return ElementTree.fromstring(view.output._nengo_html_)


def captions(svg):
    return [span.text for span in svg.iter("tspan")]


def test_views_show_what_they_are_given(angles):
    with nengo.Network():
        compass = ssp.views.Compass(angles, ["a", "b"])
        wheel, ring = ssp.views.HueWheel(angles), ssp.views.Ring(angles)
        exact = ssp.CyclicSSPSpace(1, 11, band=5)  # each harmonic once, so its kernel is exact
        plot = ssp.views.KernelPlot(exact)
    assert captions(picture(compass, angles.encode(-1.0), np.zeros(100))) == ["a -57°", "b -"]
    assert captions(picture(wheel, angles.encode(2.0))) == ["hue 115°"]
    outline = picture(ring, angles.encode(np.pi / 2)).find("polygon").get("points").split()
    assert ["0", "-92"] in np.reshape(outline, (-1, 2)).tolist()
    shown = picture(plot, exact.encode(1.0), exact.encode(1.0))
    assert captions(shown) == ["formula", "spikes, off by 0.00"]
    formula, spikes = (np.array(c.get("points").split(), int) for c in shown.iter("polyline"))
    assert np.abs(formula - spikes).max() <= 1


def test_a_truth_is_drawn_as_it_is_and_in_its_own_colour(angles):
    with nengo.Network():
        heat = ssp.views.HeatMap(PLANE, known=["true"])
        dials = [
            ssp.views.Compass(angles, ["true", "x"]),
            ssp.views.Ring(angles, ["x"], known=["true"]),
        ]
    assert captions(picture(heat, PLANE.encode([-2.9, 1.1]), [9, 0])) == [
        "peak (-2.90, 1.10)",
        "true (9.00, 0.00)",
    ]
    shown = [picture(view, np.zeros(view.size_in)) for view in dials]
    first, second = ({s.text.split()[0]: s.get("fill") for s in svg.iter("tspan")} for svg in shown)
    assert first == second and first["true"] != first["x"]


def test_views_report_only_what_beats_chance(angles, rng):
    def shown(kind, space, vector):
        with nengo.Network():
            return captions(picture(kind(space, ["at"]), vector))[0]

    two = PLANE.encode([[-2, 2], [3, 0]]).sum(axis=0)
    peaks = re.findall(r"-?\d\.\d+", shown(ssp.views.HeatMap, PLANE, two))
    np.testing.assert_allclose(np.array(peaks, float), [-2, 2, 3, 0], atol=0.15)
    for size in (0.05, 5):
        assert shown(ssp.views.HeatMap, PLANE, size * rng.normal(size=128)) == "not here"
        assert shown(ssp.views.Compass, angles, size * rng.normal(size=100)) == "at -"


def test_a_raster_sorts_its_rows_and_forgets_an_old_run():
    def rows():
        source = ElementTree.fromstring(raster.output._nengo_html_).find("g/image").get("href")
        return np.array(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))))[::-1]

    with nengo.Network():
        raster = ssp.views.Raster([30, 10, 20], "size")
    raster.output(1.0, np.array([1, 0, 0]))
    assert np.argwhere(rows()).tolist() == [[2, 199]]
    raster.output(0.5, np.array([0, 1, 0]))
    assert np.argwhere(rows()).tolist() == [[0, 199]]


def test_labels_stay_text(angles):
    words = "<b>a & b</b>"
    with nengo.Network():
        view = ssp.views.Compass(angles, [words], label=words)
        note, menu = ssp.views.Note(words), ssp.views.Menu([words])
    assert captions(picture(view, angles.encode(0))) == [f"{words} 0°"] and "<" not in view.label
    for node in (note, menu):
        assert words in "".join(ElementTree.fromstring(node.output._nengo_html_).itertext())


@pytest.mark.parametrize("simulator", [ssp.Simulator, nengo.Simulator])
def test_damage_follows_its_nodes(simulator):
    with nengo.Network(seed=0) as model:
        cells = nengo.Ensemble(200, 1, intercepts=nengo.dists.Choice([-0.5]))
        dead, noise = nengo.Node(lambda t: 0.3 * (0.1 < t < 0.2)), nengo.Node(lambda t: t > 0.3)
        ssp.gui.damage(model, dead=dead, noise=noise)
        spikes, currents = nengo.Probe(cells.neurons), nengo.Probe(cells.neurons, "input")
    with simulator(model, progress_bar=False) as sim:
        sim.run(0.4)
    silent = ~sim.data[spikes].reshape(4, 100, -1)[:, 10:].any(axis=1)
    assert silent.sum(axis=1)[:3].tolist() == [0, 60, 0]
    drive = nengo.LIF().gain_bias(np.array([400.0]), np.zeros(1))[0]
    assert sim.data[currents][310:].std(axis=0).mean() == pytest.approx(drive, rel=0.05)


@pytest.mark.parametrize(
    ("name", "old", "new"), [("colour_recall", 80, 64), ("navigation", 55, 37)]
)
def test_a_dimension_is_written_once_and_boxes_hold_few_parts(name, old, new):
    code, names = (MODELS / f"{name}.py").read_text(encoding="utf-8"), {}
    exec(code.replace(f", {old},", f", {new},", 1), names)
    assert (names.get("hues") or names["plane"]).ssp_dim == new
    for network in names["model"].networks:
        assert len(network.nodes + network.ensembles + network.networks) <= 10


def test_models_are_ascii_as_the_editor_cannot_save_anything_else():
    assert all(script.read_bytes().isascii() for script in MODELS.glob("*.py"))


def test_a_users_copy_is_never_replaced(tmp_path):
    assert {layout.name.split(".")[0] for layout in MODELS.glob("*.cfg")} == set(MOVES)
    script = ssp.gui.copy_model("binding", tmp_path)
    script.write_text("mine")
    assert ssp.gui.copy_model("binding", tmp_path).read_text() == "mine"


@pytest.fixture
def busy():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


@pytest.mark.parametrize("port", [None, 0, -1, 70_000])
def test_a_busy_or_impossible_port_is_one_message(port, busy, tmp_path):
    port = str(busy if port is None else port)
    result = CliRunner().invoke(app, ["gui", "binding", "--port", port, "--out", str(tmp_path)])
    assert result.exit_code == 2 and result.output.count("\n") == 1 and port in result.output
    assert not list(tmp_path.iterdir())


def test_it_starts_on_a_free_port_without_a_browser_or_a_warning(busy, tmp_path, monkeypatch):
    def start(gui):
        assert gui.server.server_port > busy
        for thread in threading.enumerate():
            if thread.name.endswith("(_open)"):
                thread.join()
        for binding in gui.server.bindings:
            binding.socket.close()

    monkeypatch.setattr("ssp_nengo.cli.gui.FIRST_PORT", busy)
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    monkeypatch.setattr("nengo_gui.gui.InteractiveGUI.start", start)
    result = CliRunner().invoke(app, ["gui", "binding", "--out", str(tmp_path)])
    assert result.exit_code == 0 and "no browser" in result.stdout and not result.stderr


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, name, backend, tmp_path):
    """A model in a small window. It must end with no error in the page, model or terminal."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    for file in MODELS.glob(f"{name}.py*"):
        shutil.copy(file, tmp_path)
    command = [sys.executable, "-u", "-m", "ssp_nengo", "gui", name, "--backend", backend]
    command += ["--no-browser", "--port", port]
    with (
        (tmp_path / "stderr").open("w+") as stderr,
        subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=stderr, text=True
        ) as server,
    ):
        try:
            url = next(line.strip() for line in server.stdout if "token=" in line)
            page, errors = browser.new_page(viewport={"width": 1280, "height": 650}), []
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(url)
            wait_for_text(page, "Try this")
            page.wait_for_function("Nengo.Component.components.every(c => c.ws.readyState == 1)")
            yield page
            page.screenshot(path=tmp_path / "last.png")
            assert not errors and not page.text_content("#console_error")
            assert not (tmp_path / "stderr").read_text()
            page.close()
        finally:
            server.kill()


def wait_until(page, condition, arg=None):
    error = "document.querySelector('#console_error').textContent"
    page.wait_for_function(f"arg => ({condition}) || {error}", arg=arg, polling=50)
    assert not page.text_content("#console_error")


def wait_for_text(page, pattern):
    wait_until(page, "RegExp(arg).test(document.querySelector('#main').textContent)", pattern)


def slide(page, values):
    page.evaluate(
        """values => Object.entries(values).forEach(([label, value]) => {
            const named = c => c.sliders && c.label.innerText == label;
            Nengo.Component.components.find(named).sliders[0].set_value(value);
        })""",
        values,
    )


def play_for(page, seconds):
    wait_until(page, "sim.time > arg", page.evaluate("sim.time") + seconds)


def numbers(page, pattern):
    return np.array(re.findall(pattern, page.text_content("#main")), float)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["compiled", "nengo", "loihi"])
@pytest.mark.parametrize("name", MOVES)
def test_sliders_count_before_play_while_running_and_after_reset(page, name):
    def pictures():
        return page.locator(".htmlview").evaluate_all("views => views.map(v => v.innerHTML)")

    (before, first), (during, second) = MOVES[name]
    wait_until(page, "[...document.querySelectorAll('.htmlview')].every(v => v.innerHTML)")
    at_rest = pictures()
    assert page.locator(".htmlview > div").evaluate(
        "n => n.offsetHeight <= n.parentNode.offsetHeight"
    )
    for _ in range(2):
        slide(page, before)
        page.click("#pause_button")
        wait_for_text(page, first)
        slide(page, during)
        wait_for_text(page, second)
        page.click("#reset_button")
        wait_until(page, "sim.time == 0 && sim.time_slider.last_time == 0")
        wait_for(lambda: pictures() == at_rest)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "backend"), [("head_direction", "compiled")])
def test_the_compass_holds_under_damage_and_sends_few_pictures(page):
    slide(page, {"turning (deg/s)": 90})
    page.click("#pause_button")
    play_for(page, 0.5)
    slide(page, {"dead cells": 0.2, "noise": 0.05})
    page.evaluate(
        """() => {
            window.sent = [];
            const view = Nengo.Component.components.find(c => c.label.innerText == "heading");
            view.ws.addEventListener("message", () => sent.push(performance.now() / 1000));
        }"""
    )
    play_for(page, 4)
    slide(page, {"turning (deg/s)": 0})
    play_for(page, 0.5)
    ((decoded, true),) = numbers(page, r"decoded (-?\d+)°\strue (-?\d+)°")
    assert abs(ssp.analysis.angle_error(decoded, true, 360)) < 10
    sent = page.evaluate("sent")
    assert len(sent) > 10 and len(sent) / np.ptp(sent) < 32


@pytest.mark.slow
@pytest.mark.parametrize(("name", "backend"), [("kernels", "compiled")])
def test_noise_shows_over_its_range(page):
    page.click("#pause_button")
    distances = []
    for noise in (0, 0.6, 1.2):
        slide(page, {"noise": noise})
        samples = []
        for _ in range(5):
            play_for(page, 0.2)
            samples.append(numbers(page, r"off by (\d\.\d\d)"))
        distances.append(np.mean(samples[1:], axis=0))
    assert np.all(np.diff(distances, axis=0) > 0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "backend"), [("colour_recall", "compiled")])
def test_stored_hues_stay_on_show(page):
    slide(page, {"hues (deg)": 40})
    page.click("#pause_button")
    play_for(page, 0.5)
    slide(page, {"shut the gate": 1})
    play_for(page, 0.3)
    slide(page, {"hues (deg)": -90})
    play_for(page, 0.5)
    wait_for_text(page, r"0: -90°.*0: 40°.*recalled [2-5]\d°\strue 40°")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "backend"), [("binding", "compiled")])
def test_sliders_count_after_an_edit(page):
    slide(page, {"a (deg)": 100})
    page.click("#Toggle_ace")
    assert page.is_visible("#editor")
    page.evaluate("Nengo.ace.editor.setValue(Nengo.ace.editor.getValue().replace('[45]', '[20]'))")
    wait_for_text(page, r"20\.00")
    page.click("#pause_button")
    wait_for_text(page, "a 100°.b 20°")
