"""Nengo's pytest plugin, less the one hook that current pytest refuses."""

import pytest_nengo

del pytest_nengo.pytest_report_collectionfinish

from pytest_nengo import *  # noqa: E402, F403
