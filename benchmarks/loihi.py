"""Error at equal neurons, on the Loihi emulator"""

from . import accuracy

COLUMNS = accuracy.COLUMNS


def rows():
    return accuracy.rows("loihi", accuracy.SEEDS[:3])
