"""Decoding: global, precise, and never confidently wrong."""

import numpy as np
import pytest
from helpers import points_in

import ssp_nengo as ssp


def test_clean_ssps_decode_exactly(space, rng):
    x = np.vstack([points_in(space, rng, 200), space.bounds.T])
    point, confidence = space.match(3 * space.encode(x))
    scale = np.pi / np.abs(space.phase_matrix).max(axis=0)
    assert np.abs(space.wrap(point - x) / scale).max() < 1e-6
    np.testing.assert_allclose(confidence, 1)
    assert np.all((point >= -space.period / 2) & (point < space.period / 2))
    assert space.decode(space.encode(x[0])).shape == (space.domain_dim,)


@pytest.mark.parametrize("noise", [0.5, 2, 100])
def test_no_point_matches_better_than_the_decoded_one(space, noise, rng):
    vectors = space.encode(points_in(space, rng, 150))
    vectors += noise * rng.normal(size=vectors.shape) / np.sqrt(space.ssp_dim)
    point, confidence = space.match(vectors, threshold=0)
    found = confidence > 0
    assert found.mean() > 0.9
    ours = (space.encode(point[found]) * vectors[found]).sum(axis=1)
    best = (vectors[found] @ space.encode(points_in(space, rng, 30_000)).T).max(axis=1)
    assert np.all(ours >= best - 1e-9)
    np.testing.assert_allclose(confidence[found], ours / np.linalg.norm(vectors[found], axis=1))


def test_vectors_without_a_signal_give_nan(space):
    vectors = np.zeros((5, space.ssp_dim))
    vectors[1, 3] = np.nan
    vectors[2, 0] = np.inf
    vectors[3] = space.spectrum.constant
    vectors[4] = space.encode(space.bounds.mean(axis=1))
    point, confidence = space.match(vectors)
    assert np.isnan(point[:4]).all() and not confidence[:4].any() and confidence[4] > 0.99
    assert np.isnan(space.decode_peaks(vectors[:4], 2).points).all()


@pytest.mark.parametrize("kind", [ssp.RandomSSPSpace, ssp.HexagonalSSPSpace])
@pytest.mark.parametrize("ssp_dim", [55, 256])
def test_points_outside_the_bounds_are_found_or_refused(kind, ssp_dim, rng):
    space = kind(2, ssp_dim, bounds=[(-5, 5)] * 2, seed=0)
    x = rng.uniform(-30, 30, (2000, 2))
    point = space.decode(space.encode(x))
    found = ~np.isnan(point[:, 0])
    assert found[np.abs(x).max(axis=1) < 5].all()
    np.testing.assert_allclose(point[found], x[found], atol=1e-6)


def test_a_small_space_decodes_an_ssp_whose_phases_have_drifted(rng):
    space = ssp.HexagonalSSPSpace(2, 25, bounds=[(-3, 3)] * 2, seed=0)
    x = points_in(space, rng, 100)
    drifted = ssp.make_unitary(space.encode(x) + 0.25 * rng.normal(size=(100, 25)) / 5)
    assert space.distance(space.decode(drifted), x).max() < 0.3


def test_a_space_that_repeats_within_its_bounds_gives_nan(angles):
    repeating = ssp.SSPSpace(angles.phase_matrix, bounds=[(0, 8)])
    point = repeating.decode(repeating.encode([[1.0], [3.0], [7.5]]))
    np.testing.assert_allclose(point.ravel(), [np.nan, 3, np.nan])
    one_turn = ssp.SSPSpace(angles.phase_matrix, bounds=[(-np.pi, np.pi)])
    np.testing.assert_allclose(one_turn.decode(angles.encode([[3.14], [-3.14]])), [[3.14], [-3.14]])


def test_a_space_that_confounds_two_axes_gives_nan(angles):
    ridge = ssp.SSPSpace(angles.phase_matrix * [1, 0.7], bounds=[(-1, 1)] * 2)
    assert np.isnan(ridge.decode(ridge.encode([0.2, 0.3]))).all()


def test_peaks_of_a_superposition(angles):
    plane = ssp.RandomSSPSpace(2, 256, bounds=[(-5, 5)] * 2, seed=0)
    for space, x in [(plane, [[1, 2], [-3, 0.5], [1.2, -1]]), (angles, [[3.1], [-1], [0.7]])]:
        points, weights = space.decode_peaks([2, 1.5, 1] @ space.encode(x), 3)
        np.testing.assert_allclose(points, x, atol=1e-6)
        np.testing.assert_allclose(weights, [2, 1.5, 1], atol=1e-6)
    points, weights = plane.decode_peaks(plane.encode([1, 2]), 2)
    np.testing.assert_allclose(points, [[1, 2], [np.nan, np.nan]])


@pytest.mark.parametrize("apart", [0.1, 0.26, 0.35, 0.6])
def test_overlapping_peaks_are_told_apart(angles, apart, rng):
    x = rng.uniform(-2, 2, (20, 1, 1)) + [[0], [apart]]
    points, weights = angles.decode_peaks([1, 0.8] @ angles.encode(x), 2)
    np.testing.assert_allclose(points, x, atol=1e-5)
    np.testing.assert_allclose(weights, np.tile([1, 0.8], (20, 1)), atol=1e-4)


def test_wide_bounds_are_searched_in_tiles_up_to_a_limit(rng):
    space = ssp.RandomSSPSpace(2, 512, bounds=[(1000, 1200)] * 2, seed=0)
    x = points_in(space, rng, 20)
    np.testing.assert_allclose(space.decode(space.encode(x)), x, atol=1e-6, rtol=0)
    with pytest.raises(ValueError, match="narrow the bounds"):
        ssp.RandomSSPSpace(3, 64, bounds=[(0, 1000)] * 3).decode(np.ones(64))


@pytest.mark.parametrize("kind", [ssp.RandomSSPSpace, ssp.HexagonalSSPSpace])
@pytest.mark.parametrize(("n_axes", "ssp_dim"), [(1, 64), (2, 55), (2, 256)])
def test_chance_is_what_unrelated_vectors_reach(kind, n_axes, ssp_dim, rng):
    space = kind(n_axes, ssp_dim, bounds=[(-3, 3)] * n_axes, seed=0)
    inside = space.encode(points_in(space, rng, 2000))
    random = ssp.normalize(rng.normal(size=(1500, ssp_dim)))
    far = space.encode(rng.uniform(50, 5000, (1500, n_axes)))
    reached = max(np.quantile((v @ inside.T).max(axis=1), 0.99) for v in (random, far))
    assert space.chance() == pytest.approx(reached, rel=0.12)
    assert space.chance(0.1) < space.chance() < space.chance(1e-4)


@pytest.mark.parametrize("kind", [ssp.RandomSSPSpace, ssp.HexagonalSSPSpace])
@pytest.mark.parametrize("ssp_dim", [64, 256])
@pytest.mark.parametrize("noise", [0.3, 0.6, 1])
def test_noisy_ssps_decode_only_from_within_the_bounds(kind, ssp_dim, noise, rng):
    space = kind(2, ssp_dim, bounds=[(-3, 3)] * 2, seed=0)
    jitter = rng.normal(0, noise / np.sqrt(ssp_dim), (500, ssp_dim))
    x, far = points_in(space, rng, 500), rng.uniform(8, 100, (500, 2))
    assert np.mean(space.distance(space.decode(space.encode(x) + jitter), x) < 0.4) > 0.98
    assert np.isnan(space.decode(space.encode(far) + jitter)).mean() > 0.97


def test_a_region_decodes_although_it_matches_weakly():
    space = ssp.RandomSSPSpace(2, 256, kernel="gaussian", bounds=[(-30, 30)] * 2, seed=0)
    region = space.encode_box([-4, -2], [6, 8])
    point, confidence = space.match(region)
    assert confidence < space.chance() and space.distance(point, [1, 3]) < 5


def test_a_large_batch_decodes_as_single_vectors_do(rng):
    space = ssp.RandomSSPSpace(2, 1024, bounds=[(-5, 5)] * 2, seed=0)
    vectors = rng.normal(size=(300, 1024))
    singly = [space.decode(v, threshold=0) for v in vectors]
    np.testing.assert_allclose(space.decode(vectors, threshold=0), singly, atol=1e-5)


def test_a_search_that_would_take_minutes_is_refused():
    with pytest.raises(ValueError, match="narrow the bounds"):
        ssp.RandomSSPSpace(6, 1024, bounds=[(-5, 5)] * 6).decode(np.ones(1024))
