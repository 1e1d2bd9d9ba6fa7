"""Groups of neurons with chosen tuning, and decoders that allow for how spikes are noisy."""

from dataclasses import dataclass
from typing import TypeAlias

import nengo
import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from .. import checks

MAX_RATE = 400.0  # Hz; the top of Nengo's default range, as error falls in proportion to rate
# A neuron that fires regularly, seen through a filter of time constant tau, has a sawtooth of
# standard deviation 1 / (tau sqrt(12)) whatever its rate. This is it for tau = 10 ms, in Hz.
SPIKE_NOISE = 29.0
MAX_EVAL_POINTS = 2000  # kept on each ensemble, for connections that users add

Kind: TypeAlias = nengo.neurons.NeuronType


def neuron_type() -> Kind:
    """The neuron type that the enclosing networks' config asks for."""
    kind = nengo.Config.default(nengo.Ensemble, "neuron_type")
    if isinstance(kind, nengo.Direct):
        raise ValueError("neuron_type Direct has no neurons to tune; use nengo.LIFRate() instead")
    return kind


def n_samples(n_neurons: int) -> int:
    """How many samples to fit decoders on: enough to beat spike noise, at linear cost."""
    return int(np.clip(3 * n_neurons, 1500, 4000))


@dataclass(frozen=True, eq=False)
class Cells:
    """The tuning of an ensemble: each neuron's current is ``gain * (encoder @ x) + bias``."""

    encoders: np.ndarray
    gain: np.ndarray
    bias: np.ndarray
    kind: Kind

    @classmethod
    def tuned(
        cls,
        encoders: np.ndarray,
        intercepts: ArrayLike,
        max_rates: ArrayLike,
        kind: Kind,
    ) -> "Cells":
        """Cells that start to fire at their intercept and reach `max_rates` at a drive of 1."""
        rates, intercepts = (np.broadcast_to(x, len(encoders)) for x in (max_rates, intercepts))
        checks.positive("max_rate", rates.min())
        gain, bias = kind.gain_bias(rates, intercepts)
        return cls(encoders, gain, bias, kind)

    @classmethod
    def joined(cls, groups: list["Cells"], order: np.ndarray) -> "Cells":
        """Several groups as one, with their neurons in the given order."""
        encoders, gain, bias = (
            np.concatenate(arrays)[order]
            for arrays in zip(*((g.encoders, g.gain, g.bias) for g in groups))
        )
        return cls(encoders, gain, bias, groups[0].kind)

    def __len__(self) -> int:
        return len(self.encoders)

    @property
    def weights(self) -> np.ndarray:
        """The current that each dimension of the input gives each neuron."""
        return self.encoders * self.gain[:, None]

    def rates(self, x: np.ndarray) -> np.ndarray:
        """Steady firing rates at the inputs `x`, shaped (len(x), n_neurons)."""
        return self.kind.rates(x @ self.encoders.T, self.gain, self.bias)

    def decoders(self, x: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The weights, shaped (outputs, n_neurons), that best read `targets` from spikes at `x`.

        A neuron is noisy only while it fires, so each is penalised by how often that is.
        """
        rates = self.rates(x)
        noise = SPIKE_NOISE * np.sqrt(np.count_nonzero(rates, axis=0) + 1)
        rates /= noise
        gram = rates.T @ rates if len(x) >= len(self) else rates @ rates.T
        gram[np.diag_indices_from(gram)] += 1
        factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
        if len(x) >= len(self):
            return scipy.linalg.cho_solve(factor, rates.T @ targets).T / noise
        return scipy.linalg.cho_solve(factor, targets).T @ rates / noise

    def ensemble(self, x: np.ndarray, label: str) -> nengo.Ensemble:
        """An ensemble of these cells in the open network; `x` are samples of its input."""
        return nengo.Ensemble(
            *self.encoders.shape,
            radius=1.0,
            encoders=self.encoders,
            normalize_encoders=False,
            gain=self.gain,
            bias=self.bias,
            neuron_type=self.kind,
            eval_points=x[:: 1 + len(x) // MAX_EVAL_POINTS],
            # Gain and bias fix these, and Nengo warns if a config sets them too.
            max_rates=nengo.Ensemble.max_rates.default,
            intercepts=nengo.Ensemble.intercepts.default,
            n_eval_points=None,
            label=label,
        )
