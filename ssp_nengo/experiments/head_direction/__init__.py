"""Experiments on head direction."""
