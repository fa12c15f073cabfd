# modes: static
import contextlib
import json
import os

import numpy as np
import pytest
import torch

from company import checks, register


def project(x):
    if x.sum() > 0:
        return x @ torch.ones(4, 2)  # error: inner-size-mismatch
    return x


def project_in_mode(x):
    if os.environ.get("PROJECT"):
        return x @ torch.ones(4, 2)  # error: inner-size-mismatch
    return x


# A correct call does not excuse a wrong one.
for each in (project, project_in_mode):
    each(torch.rand(3, 4))
    each(torch.rand(3, 5))


def restore(text, template):
    # This test of one argument may be what keeps the other away.
    if isinstance(json.loads(text), dict):
        return template @ np.ones(4)
    return template


restore("[]", np.ones(3))
for name, array in (("a", np.ones(3)), ("b", np.ones(4))):
    if os.environ.get(name):
        array + np.ones(4)


def flatten(x):
    # An import that nothing uses does not make this any less PyTorch's.
    return x.view(2, 3) @ torch.ones(4, 5)  # error: inner-size-mismatch


@register("skipgram")
def named_like_a_skip():
    """Raises ValueError, except when it does not."""

    def step():
        return np.ones(2) + np.ones(3)  # error: broadcast-mismatch

    return np.ones(2) + np.ones(4), step  # error: broadcast-mismatch


@pytest.mark.xfail(reason="not yet")
def test_known_to_fail():
    np.ones(2) + np.ones(3)


def test_expecting(self):
    def step():
        return np.ones(2) + np.ones(3)

    with checks.refuses(ValueError):
        np.ones(2) + np.ones(3)
    with self.assertRaisesRegex(ValueError, "shapes"):
        checks.compiled(step)()
    with checks.timing("Error rate"):
        np.ones(2) + np.ones(3)  # error: broadcast-mismatch


# A handler sees what was written before something undecided raised.
state = {"size": 2}
try:
    limit = int(os.environ["LIMIT"])
    state["size"] = 3
except (KeyError, ValueError):
    np.ones(state["size"])  # shape: [2]
np.ones(state["size"])  # shape: [?]

# And so does the code after a block that swallows the exception.
sizes, turns = [2], iter([3, 4])
with contextlib.suppress(LookupError):
    if os.environ.get("GROW"):
        sizes.append(5)
        raise IndexError
    next(turns)
np.ones((sizes[-1], next(turns)))  # shape: [?, ?]

stage = 1
with contextlib.suppress(KeyError):
    try:
        os.environ["STAGE"]
        stage = 2
    finally:
        np.ones(stage)  # shape: [?]


class Reflected:
    def __radd__(self, other):
        return np.ones(3)


# An unknown left operand may answer for itself.
(checks.first() + Reflected()) @ np.ones(4)
