"""Experiments on kernels and binding, and how they survive in neurons."""
