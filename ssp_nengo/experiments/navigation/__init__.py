"""Experiments on following a path."""
