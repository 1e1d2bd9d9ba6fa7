"""The algebra's laws, as seeded property tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssp_nengo as ssp
from ssp_nengo.spaces import binding_matrix

sizes, seeds = st.integers(1, 70), st.integers(0, 2**32 - 1)


@given(sizes, seeds)
def test_binding_is_circular_convolution(d, seed):
    a, b = np.random.default_rng(seed).normal(size=(2, d))
    want = [sum(a[j] * b[(i - j) % d] for j in range(d)) for i in range(d)]
    np.testing.assert_allclose(ssp.bind(a, b), want, atol=1e-11)
    np.testing.assert_allclose(binding_matrix(a) @ b, want, atol=1e-11)


@pytest.mark.parametrize(
    "shapes", [((900,), (900,)), ((), (2000,)), ((3, 1), (700,)), ((2, 1, 5), (300, 1)), ((0,), ())]
)
def test_binding_broadcasts_over_large_batches(shapes, rng):
    a, b = (rng.normal(size=(*shape, 65)) for shape in shapes)
    want = np.fft.ifft(np.fft.fft(a) * np.fft.fft(b)).real
    np.testing.assert_allclose(ssp.bind(a, b), want, atol=1e-11)


@given(sizes, seeds)
def test_unitary_vectors_unbind_exactly(d, seed):
    v, key = np.random.default_rng(seed).normal(size=(2, 3, d))
    key = ssp.make_unitary(key)
    np.testing.assert_allclose(ssp.unbind(ssp.bind(v, key), key), v, atol=1e-11)


@given(sizes, seeds, st.floats(-3, 3), st.floats(-3, 3))
def test_fractional_powers_are_real_and_add(d, seed, p, q):
    v = ssp.make_unitary(np.random.default_rng(seed).normal(size=d), positive=True)
    powers = ssp.power(v, [p, q, p + q])
    assert powers.dtype == float
    np.testing.assert_allclose(ssp.bind(powers[0], powers[1]), powers[2], atol=1e-11)


def test_powers_of_any_vector(rng):
    v = -np.abs(rng.normal(size=16))
    np.testing.assert_allclose(ssp.power(v, 2), ssp.bind(v, v))
    np.testing.assert_allclose(ssp.power(v, -1), ssp.invert(v))
    with pytest.raises(ValueError, match="positive=True"):
        ssp.power(v, 0.5)


def test_a_batch_is_normalised_vector_by_vector():
    np.testing.assert_allclose(
        ssp.normalize([[3, 4], [0, 0], [0, 2]]), [[0.6, 0.8], [0, 0], [0, 1]]
    )


def test_mismatched_sizes_are_named():
    with pytest.raises(ValueError, match="same ssp_dim, got 4 and 5"):
        ssp.bind(np.ones(4), np.ones(5))
