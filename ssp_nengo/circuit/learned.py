"""What a network has learned, taken from one simulation and given to another."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import BadZipFile

import nengo
import numpy as np
from numpy.typing import ArrayLike

from ..motifs.wiring import SSPNetwork

FORMAT, VERSION = "ssp_nengo.learned", 1
SAME = 1e-6  # relative; tunings that differ by less were only rounded differently


class Plastic(NamedTuple):
    """One matrix that a rule changes, and what it has a meaning under."""

    name: str
    weights: np.ndarray
    tuning: np.ndarray  #: of the cells that it reads, or else of those that it drives
    frequencies: np.ndarray  #: of the space of the network that they are in


@dataclass(frozen=True, eq=False)
class Learned:
    """The weights and encoders of a network's learning connections, at one moment.

    It works for any network and any of Nengo's rules, on `ssp_nengo.Simulator` and
    `nengo.Simulator`. Activity is not kept: cue the position or the heading again.

    Attributes
    ----------
    matrices : tuple of Plastic
    about : mapping of str to ndarray
        Anything else that should be kept with them.

    Examples
    --------
    >>> import ssp_nengo as ssp
    >>> with nengo.Network(seed=0) as model:
    ...     cells, out = nengo.Ensemble(50, 1), nengo.Node(size_in=1)
    ...     learning = nengo.Connection(cells, out, transform=0, learning_rule_type=nengo.PES())
    ...     _ = nengo.Connection(nengo.Node(-1), learning.learning_rule)
    ...     probe = nengo.Probe(out, synapse=0.01)
    >>> with ssp.Simulator(model, progress_bar=False) as first:
    ...     first.run(1)
    ...     Learned.take(first, model).save("lesson.npz")
    >>> with ssp.Simulator(model, progress_bar=False) as second:
    ...     Learned.load("lesson.npz").give(second, model)
    ...     second.run(0.1)
    >>> bool(second.data[probe][-1] > first.data[probe][-1] > 1)
    True
    """

    matrices: tuple[Plastic, ...]
    about: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def take(cls, sim: nengo.Simulator, network: nengo.Network, **about: ArrayLike) -> "Learned":
        """Copy what `network`, a part of an open simulator's model, has learned so far."""
        matrices = (live._replace(weights=live.weights.copy()) for live in _live(sim, network))
        return cls(tuple(matrices), {name: np.asarray(value) for name, value in about.items()})

    def give(self, sim: nengo.Simulator, network: nengo.Network) -> None:
        """Let `network` go on from here. The simulator's ``reset`` undoes it.

        Nothing is changed unless the network is like the one that learned.
        """
        targets = _live(sim, network)
        for what, differs in (
            ("connections", lambda ours, theirs: ours.name != theirs.name),
            ("sizes", lambda ours, theirs: ours.weights.shape != theirs.weights.shape),
            ("spaces", lambda ours, theirs: not _same(ours.frequencies, theirs.frequencies)),
            ("cells", lambda ours, theirs: not _same(ours.tuning, theirs.tuning)),
        ):
            if len(targets) != len(self.matrices) or any(map(differs, self.matrices, targets)):
                raise ValueError(
                    f"the network that learned and this one have different {what}: "
                    f"{_listed(self.matrices)} were saved, and it has {_listed(targets)}; build "
                    "it with the same space, arguments and seed"
                )
        for saved, target in zip(self.matrices, targets):
            target.weights[...] = saved.weights

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write a NumPy ``.npz`` file. An existing file is replaced only with `overwrite`."""
        arrays: dict[str, Any] = {"format": FORMAT, "version": VERSION, "count": len(self.matrices)}
        for k, matrix in enumerate(self.matrices):
            arrays |= {f"{k}/{key}": value for key, value in matrix._asdict().items()}
        arrays |= {f"about/{name}": value for name, value in self.about.items()}
        if any(np.asarray(value).dtype == object for value in arrays.values()):
            raise ValueError("about must hold only arrays of numbers or of text")
        path = Path(path)
        if path.exists() and not overwrite:
            raise FileExistsError(f"path {path} exists; pass overwrite=True to replace it")
        with TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
            draft = Path(folder, "draft.npz")
            np.savez_compressed(draft, **arrays)
            draft.replace(path)

    @classmethod
    def load(cls, path: str | Path) -> "Learned":
        """Read a file that `save` wrote."""
        try:
            with Path(path).open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
                if file["format"] != FORMAT:
                    raise KeyError("format")
                if (version := int(file["version"])) <= VERSION:
                    matrices = (
                        Plastic(str(file[f"{k}/name"]), *(file[f"{k}/{key}"] for key in _ARRAYS))
                        for k in range(int(file["count"]))
                    )
                    names = (name for name in file if name.startswith("about/"))
                    return cls(tuple(matrices), {name[6:]: file[name] for name in names})
        except (BadZipFile, zlib.error, KeyError, ValueError):
            raise ValueError(f"{path} is not a whole file of what a network has learned") from None
        raise ValueError(f"{path} has format version {version}; upgrade ssp_nengo")


_ARRAYS = Plastic._fields[1:]


def learns(network: nengo.Network) -> bool:
    """Whether any connection within a network has a learning rule."""
    return any(_rules(network))


def _rules(network: nengo.Network) -> Iterator[nengo.connection.LearningRule]:
    for connection in network.all_connections:
        rules = connection.learning_rule or []
        if isinstance(rules, dict):
            rules = list(rules.values())
        yield from rules if isinstance(rules, list) else [rules]


def _live(sim: nengo.Simulator, network: nengo.Network) -> list[Plastic]:
    """The simulator's own arrays, which its rules change."""
    if not isinstance(sim, nengo.simulator.Simulator):
        raise ValueError(f"sim must be an ssp.Simulator or a nengo.Simulator, got {sim!r}")
    if sim.closed:
        raise ValueError("the simulator is closed; do this inside its `with` block")
    model = sim.model.toplevel
    if network is not model and network not in model.all_networks:
        raise ValueError(f"network must be the simulator's model or a part of it, got {network!r}")
    if not learns(network):
        raise ValueError(f"{network} has no connection that learns")
    spaces = {
        cells: part.space.spectrum.frequencies
        for part in (model, *model.all_networks)
        if isinstance(part, SSPNetwork)
        for cells in part.all_ensembles
    }
    matrices = []
    for rule in _rules(network):
        connection, moves_encoders = rule.connection, rule.modifies == "encoders"
        cells = connection.post_obj if moves_encoders else connection.pre_obj
        cells = getattr(cells, "ensemble", cells)
        owner, key = (cells, "encoders") if moves_encoders else (connection, "weights")
        weights = sim.signals[sim.model.sig[owner][key]]
        built = sim.model.params[cells]
        mixed = built.encoders @ np.cos(np.arange(cells.dimensions))
        name = f"{type(rule.learning_rule_type).__name__} on {cells.label or 'an ensemble'}"
        tuning = np.array([built.gain, built.bias, mixed])
        matrices.append(Plastic(name, weights, tuning, spaces.get(cells, np.zeros(0))))
    return matrices


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return a.shape == b.shape and np.allclose(a, b, rtol=SAME, atol=SAME**2)


def _listed(matrices: Any, most: int = 3) -> str:
    names = [f"{each.name} {each.weights.shape}" for each in matrices]
    return ", ".join(names[:most] + [f"{len(names) - most} more"] * (len(names) > most))
