"""The survival study: the RMS error that each stage adds to a kernel, in its worst task."""

from ssp_nengo.experiments import survival
from ssp_nengo.views.survival import KERNEL_NAMES

COLUMNS = ("Kernel", "Sampling", "Decoding", "Spiking", "Emulator")


def rows():
    sources = survival(folder="build/runs").tables["sources"]
    worst = sources.groupby(["kernel", "source"], sort=False)["mean"].max()
    for kernel, name in KERNEL_NAMES.items():
        yield name, *(f"{error:.3f}" for error in worst[kernel])
