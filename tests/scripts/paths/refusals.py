# modes: static
import torch
from torch import nn


class Heads(nn.Module):
    def __init__(self, width, heads, mode="sum"):
        super().__init__()
        assert width % heads == 0  # error: assertion-failed
        if mode not in ("sum", "mean"):
            raise ValueError("no such mode")  # error: uncaught-exception


class Abstract(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = None

    def forward(self, x):
        assert self.table is not None, "set a table first"
        raise NotImplementedError


Heads(768, 12)
Heads(768, 10)


def refuse_mode():
    Heads(768, 12, "max")


def split_evenly():
    width, heads = 768, 10
    assert width % heads == 0  # error: assertion-failed


class Codec(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 8), nn.Linear(9, 2)

    def forward(self, x):
        return self.first(x)

    def encode(self, x):
        return self.second(self.first(x))  # error: inner-size-mismatch


Codec()(torch.ones(2, 4))
