# modes: static
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from company.data import load


def asserted(x):
    assert x.shape == (4, 3)
    return x @ torch.ones(4, 2)  # error: inner-size-mismatch


def asserted_numpy(x):
    assert x.ndim == 2 and x.shape[1] == 3
    return np.dot(x, np.ones((4, 2)))  # error: inner-size-mismatch


def asserted_last(x):
    assert x.size(-1) == 16
    return nn.Linear(32, 2)(x)  # error: inner-size-mismatch


def unpacked(x):
    batch, steps, width = x.shape
    return x.permute(0, 2, 1, 3)  # error: rank-mismatch


def unpacked_twice(x):
    batch, steps, width = x.size()
    batch, width = x.shape  # error: unpack-mismatch


def guarded_by_raise(x):
    if x.shape[-1] != 8:
        raise ValueError("expected 8 features")
    return x @ torch.ones(9, 2)  # error: inner-size-mismatch


def used_twice(x):
    return nn.Linear(8, 2)(x) + nn.Linear(9, 2)(x)  # error: inner-size-mismatch


def narrowed(x):
    if x.shape[-1] == 8:
        return x @ torch.ones(8, 2)
    return x @ torch.ones(9, 2)


def wrong_in_arm(x):
    if x.shape[-1] == 8:
        return x @ torch.ones(9, 2)  # error: inner-size-mismatch
    return x


def lifted(x):
    if x.ndim == 1:
        x = x[None]
    rows, columns = x.shape
    return x.reshape(rows * columns)


def joined(flag):
    x = torch.ones(2, 4) if flag else torch.ones(3, 4)
    y = x @ torch.ones(4, 5)  # shape: [?, 5]
    return y @ torch.ones(4, 5)  # error: inner-size-mismatch


def fallback(x):
    try:
        return x.view(-1, 7) @ torch.ones(7, 2)
    except RuntimeError:
        return x.view(-1, 5) @ torch.ones(5, 2)


def reassigned(x, y):
    x = F.linear(x, torch.ones(3, 4))
    x = y
    return F.linear(x, torch.ones(3, 9))


def selected(x):
    kept = torch.ones(10, 3)[x > 0]
    return kept.sum(), kept.reshape(-1, 3) @ torch.ones(4)  # error: inner-size-mismatch


def data_dependent():
    x = np.random.rand(10)
    return x[x > 0.5] + x[x < 0.5], np.unique(x) + np.ones(4)


def grows(items):
    total = np.zeros((0, 3))
    for _ in items:
        total = np.vstack([total, np.ones((1, 3))])
    fine = total + np.ones((7, 3))
    return fine, total @ np.ones(4)  # error: inner-size-mismatch


def collected(items):
    rows = []
    for _ in items:
        rows.append(torch.ones(3))
    return torch.stack(rows) + torch.ones(5, 3)


def first_turn_differs(items):
    state = None
    for _ in items:
        state = torch.ones(1, 4) if state is None else torch.cat([state, torch.ones(1, 4)])
    return state


def until_converged(x):
    w = np.zeros(3)
    while np.abs(x).sum() > 1e-3:
        w = w + np.ones(4)  # error: broadcast-mismatch
    return w


def second_turn(steps):
    h = torch.zeros(2, 8)
    for _ in range(steps):
        h = h @ torch.ones(8, 4)  # error: inner-size-mismatch
    return h


def short_last_batch():
    data = np.zeros((100_003, 4))
    for start in range(0, len(data), 10):
        data[start : start + 10].reshape(10, 4)  # error: reshape-mismatch


def early_exit(x, stop):
    y = torch.ones(2, 3)
    for size in (3, 4):
        if stop(size):
            break
        y = torch.ones(2, size)
    return y + torch.ones(2, 3), x


def correlated(x, bidirectional):
    rnn = nn.GRU(4, 8, bidirectional=bidirectional)
    return nn.Linear(16 if bidirectional else 8, 2)(rnn(x)[0])


def by_name(kind):
    x = torch.ones(2, 3) if kind == "small" else torch.ones(2, 6)
    if kind == "small":
        return x @ torch.ones(3)
    return x @ torch.ones(6)


def project(x, kind):
    if kind == "narrow":
        return x @ torch.ones(3)
    return x @ torch.ones(6)


project(torch.ones(2, 3), load("kind"))
project(torch.ones(2, 6), load("other kind"))
