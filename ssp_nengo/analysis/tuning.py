"""Head-direction tuning curves and their statistics, by way of pynapple."""

from typing import Any

import numpy as np
import pandas as pd

from ..extras import require
from .kernel_shape import peak_width


def tuning_curves(spikes: Any, heading: Any, n_bins: int = 36, epochs: Any = None) -> Any:
    """Each cell's rate against heading, as pynapple's ``DataArray`` shaped (cells, bins)."""
    nap = require("pynapple", "computing tuning curves")
    return nap.compute_tuning_curves(
        spikes,
        heading,
        bins=n_bins,
        range=[(0, 2 * np.pi)],
        epochs=epochs,
        feature_names=["heading"],
    )


def tuning_statistics(curves: Any) -> pd.DataFrame:
    """For each cell: preferred direction, peak rate, width, mean vector length and information.

    The width is the full width at half height. The information is Skaggs's, in bits a spike.
    """
    nap = require("pynapple", "computing tuning statistics")
    angles = curves["heading"].to_numpy()
    rates = np.nan_to_num(curves.to_numpy())
    with np.errstate(invalid="ignore"):  # a silent cell has no direction
        vector = rates @ np.exp(1j * angles) / rates.sum(axis=1)
    centred = [np.roll(curve, len(angles) // 2 - np.argmax(curve)) for curve in rates]
    return pd.DataFrame(
        {
            "preferred_deg": np.degrees(np.angle(vector)),
            "peak_rate_hz": rates.max(axis=1),
            "width_deg": [np.degrees(peak_width(angles, curve)) for curve in centred],
            "mean_vector_length": np.abs(vector),
            "bits_per_spike": nap.compute_mutual_information(curves)["bits/spike"].to_numpy(),
        }
    )
