"""Learning a function of what a network represents, from the spikes of all its ensembles."""

from typing import Any

import nengo
import numpy as np
from nengo.params import Default


class LearnedConnection(nengo.Network):
    """What `connect` makes of a network and a PES rule. It acts as one learning connection.

    With ``a`` the filtered spikes of all the network's ``n`` neurons, the decoders start at zero
    and follow ``dD/dt = -learning_rate error a / n``, as if the neurons were one ensemble.

    Parameters
    ----------
    pre : nengo.Network
    post : nengo.Node or nengo.Ensemble
    learning_rule_type : nengo.PES
    synapse : float or nengo.synapses.Synapse, optional
    transform : array_like, optional
        The function to start from, as a transform of ``pre.output``.

    Attributes
    ----------
    learning_rule : nengo.Node
        Connect the error, actual minus wanted, to it.
    connections : list of nengo.Connection
        One learning connection for each ensemble of `pre` comes first.
    """

    def __init__(
        self,
        pre: Any,
        post: Any,
        learning_rule_type: nengo.PES,
        synapse: Any = Default,
        transform: Any = None,
        function: None = None,
        label: str = "learned connection",
    ) -> None:
        if not isinstance(learning_rule_type, nengo.PES):
            raise ValueError(
                f"a whole network learns only by nengo.PES, got {learning_rule_type}; connect "
                "from one of its `ensembles` for other rules"
            )
        if function is not None:
            raise ValueError("learning from a network starts at zero; leave out `function`")
        super().__init__(label=label)
        with self:
            self.learning_rule = nengo.Node(size_in=post.size_in, label="error")
            decoded = nengo.Node(size_in=post.size_in, label="decoded")
            learners = [
                nengo.Connection(
                    ensemble,
                    decoded,
                    transform=np.zeros((post.size_in, ensemble.dimensions)),
                    solver=nengo.solvers.NoSolver(),
                    synapse=None,
                    # Nengo divides each rate by the ensemble's own number of neurons.
                    learning_rule_type=nengo.PES(
                        learning_rule_type.learning_rate * ensemble.n_neurons / pre.n_neurons,
                        learning_rule_type.pre_synapse,
                    ),
                )
                for ensemble in pre.all_ensembles
            ]
            for learner in learners:
                nengo.Connection(self.learning_rule, learner.learning_rule, synapse=None)
            if transform is not None and np.any(transform):
                nengo.Connection(pre.output, decoded, transform=transform, synapse=None)
            nengo.Connection(decoded, post, synapse=synapse)
