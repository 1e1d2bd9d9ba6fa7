"""Accuracy and speed beside the strongest baselines: ``python -m benchmarks``."""
