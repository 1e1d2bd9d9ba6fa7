"""The distinct frequencies of a phase matrix: the coordinates in which SSPs are simple."""

from functools import cached_property

import numpy as np

from .batches import chunks, cis

SAME = 1e-13  # frequencies closer than this, relative to the axis's largest, are one
MAX_DENSE = 48  # with more distinct frequencies, an FFT beats a matrix product


class Spectrum:
    """Maps between vectors and one complex *phasor* for each distinct frequency.

    The SSP of ``x`` has the phasors ``exp(1j * frequencies @ x)``. Rows of the phase matrix
    that are equal up to sign share one phasor, so a cyclic space has only `band` of them.

    Parameters
    ----------
    phase_matrix : (ssp_dim, domain_dim) ndarray
    fastest : float or (domain_dim,) ndarray
        Rows above this frequency get no phasor.

    Attributes
    ----------
    frequencies : (n_frequencies, domain_dim) ndarray
        The distinct non-zero rows, each with its first non-zero entry positive.
    shares : (n_frequencies,) ndarray
        The part of an SSP's squared length that each carries.
    constant : (ssp_dim,) ndarray
        The part that all SSPs have in common, from the zero rows.
    """

    def __init__(self, phase_matrix: np.ndarray, fastest: np.ndarray | float = np.inf) -> None:
        self.ssp_dim = len(phase_matrix)
        half = phase_matrix[: self.ssp_dim // 2 + 1]
        keys = np.round(half / np.abs(half).max(axis=0) / SAME)
        signs = np.sign(keys[np.arange(len(keys)), np.argmax(keys != 0, axis=1)])
        self._bins = np.flatnonzero(signs * np.all(np.abs(half) <= fastest, axis=1))
        self._signs = signs[self._bins]
        _, first, members, counts = np.unique(
            keys[self._bins] * self._signs[:, None] + 0.0, True, True, True, axis=0
        )
        self._members = members.ravel()  # NumPy 2.0.0 gives it a second axis
        self._half = np.ascontiguousarray(half.T)
        self.frequencies = (half[self._bins] * self._signs[:, None])[first] + 0.0
        self.shares = 2 * counts / self.ssp_dim
        self.constant = np.fft.irfft(signs == 0, self.ssp_dim)
        for array in (self.frequencies, self.shares, self.constant):
            array.setflags(write=False)

    def __len__(self) -> int:
        return len(self.frequencies)

    @cached_property
    def synthesis(self) -> np.ndarray:
        """(2 * n_frequencies, ssp_dim): the vector of each phasor's real and imaginary part."""
        spectra = np.zeros((len(self), 2, self.ssp_dim // 2 + 1), complex)
        spectra[self._members, 0, self._bins] = 1
        spectra[self._members, 1, self._bins] = 1j * self._signs
        return np.fft.irfft(spectra, self.ssp_dim).reshape(-1, self.ssp_dim)

    @cached_property
    def analysis(self) -> np.ndarray:
        """(2 * n_frequencies, ssp_dim): reads those real and imaginary parts from a vector."""
        return self.synthesis / np.repeat(self.shares, 2)[:, None]

    def phasors(self, vectors: np.ndarray) -> np.ndarray:
        """The phasors of vectors shaped (n, ssp_dim), averaged over repeated rows."""
        if len(self) <= MAX_DENSE:
            return (vectors @ self.analysis.T).view(complex)
        order, starts, counts = self._groups
        spectra = np.fft.rfft(vectors).take(self._bins[order], axis=1)
        spectra.imag *= self._signs[order]
        if len(self) == len(order):
            return spectra
        return np.add.reduceat(spectra, starts, axis=1) / counts

    def vector(self, phasors: np.ndarray) -> np.ndarray:
        """The vector that has these phasors, shaped (n_frequencies,), and the SSPs' constant."""
        half = np.ones(self.ssp_dim // 2 + 1, complex)
        half[self._bins] = phasors[self._members]
        half.imag[self._bins] *= self._signs
        return np.fft.irfft(half, self.ssp_dim)

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        counts = np.bincount(self._members)
        return np.argsort(self._members), np.cumsum(counts) - counts, counts

    @cached_property
    def _dense(self) -> tuple[np.ndarray, np.ndarray]:
        """Frequencies and synthesis matrix, with the constant as a phasor of frequency zero."""
        frequencies = np.vstack([self.frequencies, 0 * self.frequencies[:1]])
        return frequencies.T.copy(), np.vstack([self.synthesis, self.constant, 0 * self.constant])

    def encode(self, points: np.ndarray) -> np.ndarray:
        """The SSPs of points shaped (..., domain_dim)."""
        dense = len(self) <= MAX_DENSE
        frequencies = self._dense[0] if dense else self._half
        if points.ndim == 1:
            phasors = cis(points.dot(frequencies))
            if dense:
                return phasors.view(float).dot(self._dense[1])
            return np.fft.irfft(phasors, self.ssp_dim)
        out = np.empty((*points.shape[:-1], self.ssp_dim))
        points = points.reshape(-1, points.shape[-1])
        flat = out.reshape(-1, self.ssp_dim)
        for rows in chunks(len(points), 2 * frequencies.shape[1]):
            phasors = cis(points[rows].dot(frequencies))
            if dense:
                np.matmul(phasors.view(float), self._dense[1], out=flat[rows])
            else:
                np.fft.irfft(phasors, self.ssp_dim, out=flat[rows])
        return out

    def similarity(self, offsets: np.ndarray) -> np.ndarray:
        """The dot product of SSPs that lie `offsets`, shaped (..., domain_dim), apart."""
        flat = offsets.reshape(-1, offsets.shape[-1])
        out = np.empty(len(flat))
        for rows in chunks(len(flat), len(self)):
            out[rows] = 1 + (cis(flat[rows] @ self.frequencies.T).real - 1) @ self.shares
        return out.reshape(offsets.shape[:-1])
