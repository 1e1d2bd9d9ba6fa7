import os
from pathlib import Path

import nengo
import numpy as np
import pytest
from hypothesis import settings

import ssp_nengo as ssp

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

nengo.rc["decoder_cache"]["enabled"] = "False"  # parallel tests would queue for its lock

BOX = [(-4, 4)] * 2
SPACES = {
    "line": lambda: ssp.RandomSSPSpace(1, 65, bounds=[(-20, 30)], seed=0),
    "plane": lambda: ssp.RandomSSPSpace(2, 256, length_scale=[0.5, 2], bounds=BOX, seed=1),
    "gaussian": lambda: ssp.RandomSSPSpace(2, 101, kernel="gaussian", bounds=BOX, seed=2),
    "jinc": lambda: ssp.RandomSSPSpace(3, 200, kernel="jinc", bounds=[(-3, 3)] * 3, seed=3),
    "hexagonal": lambda: ssp.HexagonalSSPSpace(2, 55, bounds=BOX, seed=4),
    "angle": lambda: ssp.CyclicSSPSpace(1, 100, seed=5),
    "wide band": lambda: ssp.CyclicSSPSpace(1, 512, band=60, period=360, sampling="iid", seed=6),
    "torus": lambda: ssp.CyclicSSPSpace(2, 128, kernel="von_mises", period=[360, 1], seed=7),
    "pose": lambda: ssp.ProductSSPSpace(
        ssp.RandomSSPSpace(2, 256, bounds=BOX, seed=8), ssp.CyclicSSPSpace(1, 256, band=3, seed=8)
    ),
    "matrix": lambda: ssp.SSPSpace(ssp.RandomSSPSpace(2, 64, seed=9).phase_matrix, BOX),
}


@pytest.fixture(params=SPACES)
def space(request):
    """One space of each kind."""
    return SPACES[request.param]()


@pytest.fixture
def angles():
    return SPACES["angle"]()


@pytest.fixture
def real_recording():
    """The path of a real recording, from the folder that ``SSP_NENGO_RECORDINGS`` names."""

    def find(name):
        path = Path(os.environ.get("SSP_NENGO_RECORDINGS", "recordings"), name)
        if not path.exists():
            pytest.skip(f"the recording {name} is not distributed with the project")
        return path

    return find


@pytest.fixture
def rng():
    return np.random.default_rng(0)
