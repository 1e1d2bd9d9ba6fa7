"""Spiking Nengo networks. In each, ``n_neurons`` is the budget of the whole network."""

from .bind import Bind
from .head_direction import HeadDirection
from .path_integrator import PathIntegrator
from .population import Population
from .tiling import encoders, eval_points

__all__ = ["Bind", "HeadDirection", "PathIntegrator", "Population", "encoders", "eval_points"]
