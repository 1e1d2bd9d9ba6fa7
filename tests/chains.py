"""Networks joined end to end."""

from functools import partial

import nengo

from ssp_nengo import networks


def through(*makers):
    """Networks in a row, as one."""
    with nengo.Network() as row:
        stages = [make() for make in makers]
        for pre, post in zip(stages, stages[1:]):
            networks.connect(pre, post)
    row.input, row.output = stages[0].input, stages[-1].output
    return row


def chain(space, key, n_bind=None, n_memory=None):
    """Encode, bind to `key`, remember, unbind, clean up and decode."""

    def with_key(invert):
        bind = networks.Bind(space, n_bind, invert_b=invert)
        nengo.Connection(nengo.Node(key), bind.input_b, synapse=None)
        bind.input = bind.input_a
        return bind

    return through(
        partial(networks.Encode, space),
        partial(with_key, False),
        partial(networks.Memory, space, n_memory),
        partial(with_key, True),
        partial(networks.Cleanup, space),
        partial(networks.Decode, space),
    )
