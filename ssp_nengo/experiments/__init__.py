"""Whole jobs: build, run, measure. Each returns a `Result`, and is also a command."""

from .binding import bind
from .heading import heading
from .kernel_trial import kernel_trial
from .kernels import kernels
from .landmarks import bearing, calibrate, cues
from .navigate import navigate
from .neurons import cells, decode
from .recall import recall
from .result import EXPERIMENTS, Result
from .running import watching
from .scenes import memory
from .stability import drift, gain
from .survival import neurons_for, survival
from .sweeping import run_all, sweep

__all__ = [
    "EXPERIMENTS",
    "Result",
    "bearing",
    "bind",
    "calibrate",
    "cells",
    "cues",
    "decode",
    "drift",
    "gain",
    "heading",
    "kernel_trial",
    "kernels",
    "memory",
    "navigate",
    "neurons_for",
    "recall",
    "run_all",
    "survival",
    "sweep",
    "watching",
]
