"""This package's networks as nengo-spa modules."""

from typing import Any, ClassVar

import nengo_spa

from .. import networks
from .vocabulary import Vocabulary


class Module(nengo_spa.Network):
    """Wraps a network, and declares its ports so that SPA's operators can use them.

    The first argument is a `Vocabulary`; the others are those of the network of the same name.

    Attributes
    ----------
    network : nengo.Network
    vocab : Vocabulary
    """

    wraps: ClassVar[type]
    inputs: ClassVar[tuple[str, ...]] = ("input",)  # ports that take pointers
    outputs: ClassVar[tuple[str, ...]] = ("output",)
    plain: ClassVar[tuple[str, ...]] = ()  # ports of numbers; SPA takes those of size 1 as scalars

    def __init__(
        self,
        vocab: Vocabulary,
        *args: Any,
        label: str | None = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(vocab, Vocabulary):
            raise ValueError(f"vocab must be an ssp_nengo.spa.Vocabulary(space), got {vocab!r}")
        super().__init__(label=label or type(self).__name__, seed=seed)
        self.vocab = vocab
        with self:
            self.network = self.wraps(vocab.space, *args, **kwargs)
        for name in (*self.inputs, *self.outputs, *self.plain):
            port = getattr(self.network, name)
            setattr(self, name, port)
            if name in self.outputs:
                self.declare_output(port, vocab)
            elif name in self.inputs:
                self.declare_input(port, vocab)
            elif port.size_in == 1:
                (self.declare_output if name == "output" else self.declare_input)(port, None)


class Population(Module):
    """Holds sums of SSPs of the vocabulary's space; for symbols, use `nengo_spa.State`."""

    wraps = networks.Population


class Bind(Module):
    """Binds ``input_a`` and ``input_b``: any vectors, unless `a` and `b` promise more."""

    wraps, inputs = networks.Bind, ("input_a", "input_b")


class Cleanup(Module):
    """Puts out the SSP of the input's strongest peak."""

    wraps = networks.Cleanup


class Memory(Module):
    """Holds the last SSP that it was given while ``gate`` was 0."""

    wraps, plain = networks.Memory, ("gate",)


class Encode(Module):
    """Turns a point into a pointer."""

    wraps, inputs, plain = networks.Encode, (), ("input",)


class Decode(Module):
    """Turns a pointer into a point."""

    wraps, outputs, plain = networks.Decode, (), ("output",)


class HeadDirection(Module):
    """A compass, with a pointer as its ``cue``."""

    wraps, inputs, plain = networks.HeadDirection, ("cue",), ("velocity",)


class PathIntegrator(Module):
    """A path integrator, with a pointer as its ``cue``."""

    wraps, inputs, plain = networks.PathIntegrator, ("cue",), ("velocity",)
