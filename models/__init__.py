"""Nengo GUI scripts and their layouts; installed as ``ssp_nengo.models``."""
