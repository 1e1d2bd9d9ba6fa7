"""Motifs that keep a phasor's length as well as its phase, over a hundredfold range."""
