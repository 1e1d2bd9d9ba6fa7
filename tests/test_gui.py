"""The live views, and the Nengo GUI models in a real browser."""

import re
import shutil
import socket
import subprocess
import sys
from xml.etree import ElementTree

import nengo
import numpy as np
import pytest
from helpers import wait_for

import ssp_nengo as ssp

PLANE = ssp.RandomSSPSpace(2, 128, bounds=[(-4, 4)] * 2, seed=0)
#: For each model: a slider's label, its index and new value, and the caption that must follow.
MOVES = {
    "head_direction": ("landmark strength", 0, 1, r"decoded (8[5-9]|9[0-5])°"),
    "binding": ("a (deg)", 0, 100, r"sum 14[2-8]°"),
    "spatial_memory": ("object", 0, 2, r"peak (1\.[6-9]|2\.[0-4]), -(0\.[6-9]|1\.[0-4])"),
    "navigation": ("turning (deg/s)", 0, -100, r"heading 2[0-9][0-9]°"),
    "colour_recall": ("item", 0, 1, r"recalled 1[0-3][0-9]°"),
    "kernels": ("angle (deg)", 0, 90, None),
}


def picture(view, *vectors):
    view.output(1.0, np.concatenate(vectors))
    return ElementTree.fromstring(view.output._nengo_html_)


def captions(svg):
    return [text.text for text in svg.iter("text")]


def test_views_show_what_they_are_given(angles):
    with nengo.Network():
        compass = ssp.views.Compass(angles, ["a", "b"])
        wheel = ssp.views.HueWheel(angles)
        heat, ring = ssp.views.HeatMap(PLANE), ssp.views.Ring(angles)
    assert captions(picture(compass, angles.encode(-1.0), np.zeros(100))) == ["a 303°", "b -"]
    assert captions(picture(wheel, angles.encode(2.0))) == ["hue 115°"]
    assert captions(picture(heat, PLANE.encode([-2.9, 1.1]))) == ["peak -2.9, 1.1"]
    outline = np.array(
        picture(ring, angles.encode(np.pi / 2)).find("polygon").get("points").split(), int
    )
    assert [0, -100] in outline.reshape(-1, 2).tolist()


def test_labels_stay_text(angles):
    attack = "<img src=x onerror=alert(1)>"
    with nengo.Network():
        view = ssp.views.Compass(angles, [attack], label=attack)
    assert captions(picture(view, angles.encode(0))) == [f"{attack} 0°"] and "<" not in view.label


def test_a_users_copy_is_never_replaced(tmp_path):
    assert set(ssp.gui.model_names()) == set(MOVES)
    script = ssp.gui.copy_model("binding", tmp_path)
    script.write_text("mine")
    assert ssp.gui.copy_model("binding", tmp_path).read_text() == "mine"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def url(name, backend, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    command = [sys.executable, "-u", "-m", "ssp_nengo", "gui", name, "--backend", backend]
    command += ["--no-browser", "--port", port]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(
                found[0]
                for line in server.stdout
                if (found := re.search(r"http\S+token=\w+", line))
            )
        finally:
            server.kill()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["compiled", "nengo", "loihi"])
@pytest.mark.parametrize("name", MOVES)
def test_play_move_a_slider_and_reset(browser, url, name, tmp_path):
    label, index, value, caption = MOVES[name]
    page = browser.new_page(viewport={"width": 1600, "height": 900})
    errors = []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(url)
    page.wait_for_function("window.sim && sim.ws.readyState == 1")
    page.click("#pause_button")
    page.wait_for_function("sim.time > 0.3 || document.querySelector('#console_error').innerText")
    assert not page.inner_text("#console_error")

    def peak():
        points = np.array(page.get_attribute(".htmlview polyline >> nth=1", "points").split(), int)
        return points[::2][points[1::2].argmin()]

    assert not re.search(caption, page.inner_text("#main")) if caption else abs(peak()) < 8
    page.evaluate(
        """([label, index, value]) => {
            const named = c => c.sliders && c.label.innerText == label;
            Nengo.Component.components.find(named).sliders[index].set_value(value);
        }""",
        [label, index, value],
    )
    if caption:
        page.wait_for_function(
            "p => RegExp(p).test(document.querySelector('#main').textContent)", arg=caption
        )
    else:
        wait_for(lambda: abs(peak() - 60) < 8)
    page.screenshot(path=tmp_path / "running.png")

    # In Nengo GUI, a step that is under way writes its time over a reset's zero. So look for the
    # clock of the next run, and watch every tick, as a poll could miss the early ones.
    page.click("#pause_button")
    page.wait_for_selector("#pause_button_icon.glyphicon-play")
    page.click("#reset_button")
    page.evaluate(
        """() => sim.ws.addEventListener("message", () => {
            window.restarted ||= 0 < sim.time && sim.time < 0.3;
        })"""
    )
    page.click("#pause_button")
    page.wait_for_function("window.restarted && sim.time > 0.3")
    assert not errors and not page.inner_text("#console_error")
    page.close()
