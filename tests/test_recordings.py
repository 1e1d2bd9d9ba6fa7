"""Files as people really save them give what a clean file gives, or a message that says why not."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.spatial.transform import Rotation

from ssp_nengo.analysis import to_pynapple, write_nwb
from ssp_nengo.recordings import (
    generate_heading,
    generate_path,
    read_heading,
    read_path,
    read_spikes,
)

TIME = np.arange(401) / 100
TRUE = 5 + 2 * TIME  # rad; it crosses both seams
WRAPPED = TRUE % (2 * np.pi)


def rows(*columns, separator=",", decimal="."):
    lines = (separator.join(f"{cell}" for cell in row) for row in zip(*columns))
    return "\n".join(lines).replace(".", decimal) + "\n"


CLEAN = "time (s),heading (rad)\n" + rows(TIME, WRAPPED)


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, reader=read_heading, **options):
        path = tmp_path / "track.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return reader(path, **options)

    return write_and_read


def assert_is_the_turn(turns, start=5):
    assert len(turns.velocity) == 4000
    np.testing.assert_allclose(turns.velocity, 2, atol=1e-3)
    assert np.exp(1j * turns.start) == pytest.approx(np.exp(1j * start), abs=1e-5)


STAMPS = pd.Timestamp("2024-12-31 23:59:58") + pd.to_timedelta(np.arange(401) * 10, "ms")
FORMS = {
    "clean": (CLEAN, {}),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
    "semicolons": (
        "Time [s];HEADING [RAD]\n" + rows(TIME, WRAPPED, separator=";", decimal=","),
        {},
    ),
    "tabs": ("t\tyaw_deg\n" + rows(TIME, np.degrees(WRAPPED), separator="\t", decimal=","), {}),
    "spaces": ("# time (s)  head direction (rad)\n" + rows(TIME, WRAPPED, separator="   "), {}),
    "title": (
        "Mouse 12, day 3\nrate,100\n\n# tracked\n" + CLEAN.replace("\n2.0,", "\n\n,\n# note\n2.0,"),
        {},
    ),
    "units row": ("time,angle\nms,deg\n" + rows(1000 * TIME, np.degrees(TRUE)), {}),
    "other columns": (
        "id,Timestamp,HeadAngle (°),note\n"
        + rows(["a"] * 401, TIME, np.degrees(WRAPPED), [""] * 401),
        {},
    ),
    "no header": (rows(WRAPPED, TIME), {"time": 2, "heading": "1", "units": "rad"}),
    "other seam": (
        "time,heading\n" + rows(TIME, (TRUE + np.pi) % (2 * np.pi) - np.pi),
        {"units": "rad"},
    ),
    "microseconds": ("time,heading\n" + rows(1e6 * TIME, WRAPPED), {"units": "us,rad"}),
    "nanoseconds": (
        "time_ns,hd_rad\n" + rows(1_700_000_000 * 10**9 + 10**7 * np.arange(401), WRAPPED),
        {},
    ),
    "date-times": ("timestamp,heading (rad)\n" + rows(STAMPS, WRAPPED), {}),
    "no time": ("heading (rad)\n" + rows(WRAPPED), {"rate": 100}),
    "repeated": ("time,heading (rad)\n" + rows(TIME.repeat(2), WRAPPED.repeat(2)), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_text(read, form):
    text, options = FORMS[form]
    assert_is_the_turn(read(text, **options))


@pytest.mark.parametrize("name", ["angular velocity (deg/s)", "yaw_rate_dps", "Gyro Z [deg/s]"])
def test_turn_rates_have_no_truth(read, name):
    turns = read(f"time,{name}\n" + rows(TIME, np.full(401, np.degrees(2))))
    assert_is_the_turn(turns, start=0)
    assert turns.heading is None


def test_binary_formats(tmp_path):
    np.save(tmp_path / "a.npy", [TIME, WRAPPED])
    assert_is_the_turn(read_heading(tmp_path / "a.npy", time=1, heading=2, units="rad"))
    np.savez(tmp_path / "a.npz", time=TIME, heading_rad=WRAPPED, counts=np.ones((401, 3)))
    assert_is_the_turn(read_heading(tmp_path / "a.npz"))
    assert read_spikes(tmp_path / "a.npz").counts.shape == (401, 3)
    scipy.io.savemat(tmp_path / "a.mat", {"session": {"heading": WRAPPED}, "fs": 100, "who": "m1"})
    assert_is_the_turn(read_heading(tmp_path / "a.mat", units="rad"))
    write_nwb(tmp_path / "a.nwb", *to_pynapple(TIME, np.ones((401, 2)), WRAPPED))
    assert_is_the_turn(read_heading(tmp_path / "a.nwb"))


def test_deeplabcut(read):
    head = "scorer,m,m,m,m,m,m\nbodyparts,nose,nose,nose,neck,neck,neck\n"
    head += "coords,x,y,likelihood,x,y,likelihood\n"
    x = 50 + 9 * np.cos(TRUE)
    sure = np.ones(401)
    centre = np.full(401, 50.0)
    x[100:110], sure[100:110] = 0, 0.1
    text = head + rows(range(401), x, 50 + 9 * np.sin(TRUE), sure, centre, centre, np.ones(401))
    turns = read(text, parts="neck,nose", rate=100)
    assert_is_the_turn(turns)
    assert turns.counts["gaps"] == 1
    with pytest.raises(ValueError, match=r"\['nose', 'neck'\].*--parts"):
        read(text, rate=100)


def test_a_tilted_imu_gives_the_turn_about_gravity(read):
    up = Rotation.from_euler("xy", [50, -25], degrees=True).apply([0, 0, 1])
    columns = [np.full(401, value) for value in (*up, *np.degrees(2 * up))]
    assert_is_the_turn(
        read("n,ax,ay,az,gx,gy,gz\n" + rows(range(401), *columns), rate=100, units="deg/s"), start=0
    )


def test_gaps_are_bridged_across_the_seam_and_counted(read):
    cells = WRAPPED.astype(object)
    cells[60:70], cells[200:280] = "", "NaN"  # the first gap holds the seam
    turns = read("time,heading (rad)\n" + rows(TIME, cells))
    assert_is_the_turn(turns)
    assert turns.counts == {"repeated_times": 0, "gaps": 2, "long_gaps": 1, "wraps": 2}
    assert (~turns.known).sum() == pytest.approx(810, abs=1) and "gaps bridged: 2" in turns.notes[0]


def test_each_column_has_its_own_gaps(read):
    lost = np.where((TIME > 1) & (TIME < 3), np.nan, TRUE)
    rate = 2 + np.sin(2 * np.pi * TIME) ** 2
    whole, holed = (
        read("time,hd (rad),ahv (rad/s)\n" + rows(TIME, angles, rate)) for angles in (TRUE, lost)
    )
    np.testing.assert_array_equal(holed.velocity, whole.velocity)
    assert holed.counts["gaps"] == 1 and (~holed.known).sum() == pytest.approx(2000, abs=1)
    for angles in (lost, [""] * 401):
        path = read("time,x,y,hd (rad)\n" + rows(TIME, rate, TIME, angles), read_path, smooth=0)
        np.testing.assert_allclose(path.position[::10, 0], rate)
        assert path.known.all()


def test_sensors_that_take_turns_in_the_rows(read):
    camera = np.arange(401) % 4 == 1
    columns = np.where(camera, WRAPPED, np.nan), np.where(camera, np.nan, 2)
    turns = read("time,hd (rad),ahv (rad/s)\n" + rows(TIME, *columns))
    np.testing.assert_allclose(turns.integral(), turns.heading)
    assert len(turns.velocity) == 3960 and turns.known.all()


def test_gaps_at_the_ends_are_counted(read):
    turns = read("time,hd (rad)\n" + rows(TIME, np.where(abs(TIME - 1.9) < 1.805, TRUE, np.nan)))
    assert turns.counts["gaps"] == 2 and len(turns.velocity) == 3600
    assert "the first 0.10 s are a gap" in turns.notes[0] and "last 0.30 s" in turns.notes[1]


def test_lost_codes_in_turn_rates_and_paths(read):
    lost = (TIME > 1) & (TIME < 2)
    assert_is_the_turn(read("time,ahv (rad/s)\n" + rows(TIME, np.where(lost, -999, 2))), start=0)
    steps = read("time,ahv (rad/s)\n" + rows(TIME, np.where(lost, -1, 2)))
    assert steps.velocity.min() == pytest.approx(-1)
    for code, scale in [(1023, 100), (0, 100), (0, 0.1)]:
        x = np.where(lost, code, scale * (1 + TIME))
        path = read("time,x,y\n" + rows(TIME, x, x), read_path)
        np.testing.assert_allclose(path.position[::10, 0], scale * (1 + TIME))
        assert path.counts["gaps"] == 1


def test_overriding_a_stated_unit_is_noted(read):
    notes = read("time (s),ahv (rpm)\n" + rows(TIME, TIME), units="ms,deg/s").notes
    assert notes == [
        "read 'time (s)' in ms, as --units says",
        "read 'ahv (rpm)' in deg/s, as --units says",
    ]


def test_an_unwrapped_angle_keeps_its_turns_through_a_gap(read):
    kept = (TIME < 1) | (TIME > 3)
    assert_is_the_turn(read("time,heading (rad)\n" + rows(TIME[kept], TRUE[kept])))


@pytest.mark.parametrize("lost", ["NaN,NaN", ",", "-999,1", "-1,1"])
def test_lost_rows_keep_their_time(read, lost):
    lines = rows(np.degrees(WRAPPED), 0 * TIME).splitlines()
    lines[100:140] = [lost] * 40
    turns = read("hd (deg),led\n" + "\n".join([*lines[:9], "", *lines[9:]]), rate=100)
    assert_is_the_turn(turns)
    assert turns.counts["gaps"] == 1


def test_skipped_frames_keep_their_time(read):
    kept = np.r_[:100, 140:401]
    assert_is_the_turn(read("frame,hd (rad)\n" + rows(kept, WRAPPED[kept]), rate=100))


def test_minutes_and_twelve_hour_clocks(read):
    assert_is_the_turn(read("time (mins),hd (rad)\n" + rows(TIME / 60, WRAPPED)))
    stamps = [f"1/2/2024 10:00:{t:06.3f} AM" for t in TIME]
    assert_is_the_turn(read("Time,hd (rad)\n" + rows(stamps, WRAPPED)))


def test_lengths_must_share_a_unit(read):
    assert read("time,x_cm,y_cm\n" + rows(TIME, TIME, TIME), read_path).position.shape == (4001, 2)
    with pytest.raises(ValueError, match="different units"):
        read("time,x (cm),y (m)\n" + rows(TIME, TIME, TIME), read_path)


def test_a_pause_does_not_widen_spike_bins(read):
    text = "time,hd (rad),cell 1\n" + rows(TIME + 100 * (TIME > 2), WRAPPED, 0 * TIME)
    assert read(text, read_spikes).step == pytest.approx(0.01)


def test_paths(read):
    path = read(
        "Time;X (cm);Y (cm)\n" + rows(TIME, 3 * TIME, -TIME, separator=";"), read_path, seconds=2
    )
    np.testing.assert_allclose(path.position[[0, -1]], [[0, 0], [6, -2]], atol=1e-9)
    assert path.heading is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("time,heading\n" + rows(TIME, WRAPPED), {}, "does not say its unit; pass --units deg"),
        ("time,yaw (rad),heading (rad)\n" + rows(TIME, TRUE, TRUE), {}, "name one with --heading"),
        (rows(TIME, WRAPPED), {}, "name one with --time"),
        (CLEAN, {"heading": "hd"}, "--heading 'hd' is not one of the columns"),
        (CLEAN, {"units": "furlongs"}, "--units takes"),
        (CLEAN.replace("\n1.0,", "\n\n0.5,"), {}, "backwards at row 103"),
        (CLEAN.replace("\n0.0,", "\nabout 0,"), {}, "row 2 .* holds 'about 0'"),
        ("time,heading (rad)\n" + rows(1000 * TIME, WRAPPED), {"seconds": 1}, "--units ms"),
        ("time,heading (rad)\n" + rows(TIME, np.degrees(WRAPPED)), {}, "not in radians"),
        ("time,heading (rad)\n" + rows([*TIME, 9e5], [*WRAPPED, 0]), {}, "past the limit"),
        ("time,gx,gy,gz\n" + rows(TIME, TIME, TIME, TIME), {"units": "deg/s"}, "--velocity 'gz'"),
        (CLEAN.replace("(s)", "(days)"), {}, "unit of column .* is unknown"),
        ("time,ahv (rpm)\n" + rows(TIME, TIME), {}, "is unknown; convert it"),
        ("time,hd (rad),ahv (rad/s)\n" + rows(TIME, -TRUE, 0 * TIME + 2), {}, "has no sign"),
        ("time,hd (rad),ahv (rad/s)\n" + rows(TIME, TRUE, 0 * TIME - 2), {}, "is opposed"),
        ("hd (deg)\tled\n998\t1\n999\t1\n1,000\t1\n", {"rate": 50}, "decimals or thousands"),
        (CLEAN.encode("utf-16"), {}, "save it as CSV UTF-8"),
        ("time,heading (rad)\n", {}, "no row of numbers"),
        ("time,heading (rad)\n0,1\n", {}, "at least two"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_what_is_ambiguous_or_wrong_is_named(read, text, options, message):
    with pytest.raises(ValueError, match=f"track.csv: .*{message}"):
        read(text, **options)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "a.nwb", "a.xlsx"])
def test_unreadable_files_are_named(tmp_path, name):
    with pytest.raises(ValueError, match="no such file"):
        read_heading(tmp_path / name)
    (tmp_path / name).write_bytes(b"not that kind of file" * 20)
    with pytest.raises(ValueError, match=f"recording .*{name}"):
        read_heading(tmp_path / name)


def test_generated_motion_is_seeded_and_plausible():
    assert np.array_equal(generate_heading(2, 1).velocity, generate_heading(2, 1).velocity)
    assert 50 < np.degrees(np.median(np.abs(generate_heading(300, 0).velocity))) < 110
    assert 0.4 < np.abs(generate_path(120, 0).position).max() < 0.55
