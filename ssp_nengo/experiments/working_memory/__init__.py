"""Experiments on holding scenes and percepts in memory."""
