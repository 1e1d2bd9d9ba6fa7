"""Making a written network more like tissue: Dale's law, delays, and sparse, uneven synapses."""
