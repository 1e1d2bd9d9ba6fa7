"""Help for Nengo GUI scripts."""

from .damage import damage
from .grouping import group_parts
from .scripts import copy_model, model_names, network

__all__ = ["copy_model", "damage", "group_parts", "model_names", "network"]
