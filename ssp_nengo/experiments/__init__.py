"""Whole jobs: build, run, measure. Each returns a `Result`, and each is also a command."""

from .heading import heading
from .landmarks import bearing, calibrate, cues
from .neurons import cells, decode
from .result import EXPERIMENTS, Result
from .running import watching
from .stability import drift, gain
from .binding import bind
from .kernels import kernels
from .navigate import navigate
from .recall import recall
from .scenes import memory
