"""One block of memory that the compiled loop and Nengo's own operators share."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from nengo.builder import Operator, Signal
from nengo.builder.signal import SignalDict
from numpy.typing import ArrayLike

ALIGNMENT = 8  # floats in a cache line


class Memory:
    """Hands out addresses while a model is compiled; `allocate` then makes the block."""

    values: np.ndarray
    indices: np.ndarray

    def __init__(self, operators: list[Operator]) -> None:
        self._uses = Counter(signal.base for op in operators for signal in op.all_signals)
        self._size = 1  # address 0 means "none"
        self._bases: dict[Signal, int] = {}
        self._by_column: set[Signal] = set()
        self._constants: dict[bytes, int] = {}
        self._index_lists = [np.zeros(1, np.uint64)]
        self._n_indices = 1

    def reserve(self, size: int) -> int:
        """The address of `size` fresh floats."""
        address = self._size + (-self._size % ALIGNMENT if size >= ALIGNMENT else 0)
        self._size = address + size
        return address

    def constants(self, *values: ArrayLike) -> int:
        """The address of some fixed numbers."""
        data = np.hstack(values, dtype=float)
        key = data.tobytes()
        if key not in self._constants:
            self._constants[key] = self.reserve(data.size)
        return self._constants[key]

    def index_list(self, values: np.ndarray) -> int:
        """Where a list of whole numbers starts in `indices`."""
        self._index_lists.append(np.ravel(values).astype(np.uint64))
        self._n_indices += values.size
        return self._n_indices - values.size

    def address(self, signal: Signal) -> int:
        """Where a signal starts."""
        if signal.base not in self._bases:
            self._bases[signal.base] = self.reserve(signal.base.size)
        return self._bases[signal.base] + signal.elemoffset

    def pack(self, signals: Iterable[Signal]) -> None:
        """Place signals end to end, apart from those that have a place already."""
        self._size += -self._size % ALIGNMENT
        for signal in signals:
            if signal.base not in self._bases:
                self._bases[signal.base] = self._size
                self._size += signal.base.size

    def addresses(self, signal: Signal) -> np.ndarray:
        """The address of each element of a signal, in its shape."""
        steps = np.tensordot(signal.elemstrides, np.indices(signal.shape), axes=1)
        return self.address(signal) + steps.astype(int)

    def store_by_column(self, signal: Signal) -> bool:
        """Lay a matrix out column by column, if only one operator uses it. True if so."""
        if not signal.is_view and self._uses[signal] == 1:
            self._by_column.add(signal)
        return signal in self._by_column

    def allocate(self) -> SignalDict:
        """Make the block, and return the signals that live in it as views of it."""
        block = np.zeros(self._size + ALIGNMENT)
        self.values = block[-block.ctypes.data // block.itemsize % ALIGNMENT :]
        self.indices = np.concatenate(self._index_lists)
        for data, address in self._constants.items():
            self.values[address : address + len(data) // 8] = np.frombuffer(data)
        signals = SignalDict()
        for signal, address in self._bases.items():
            view = self.values[address : address + signal.size].view(signal.dtype)
            view = view.reshape(signal.shape, order="F" if signal in self._by_column else "C")
            view[...] = signal.initial_value
            view.setflags(write=not signal.readonly)
            dict.__setitem__(signals, signal, view)
        return signals
