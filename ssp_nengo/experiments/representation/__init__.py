"""Kernels and binding."""
