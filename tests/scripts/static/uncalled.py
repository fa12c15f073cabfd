# modes: static
import torch
import torch.nn.functional as F
from torch import nn

from company.layers import Backbone, register

WIDTH = 8
TABLE = torch.ones(4)


def reconfigure():
    global TABLE
    TABLE = torch.ones(5)


def reads_changing_global():
    return TABLE + torch.ones(5)


def reads_constant():
    return torch.ones(WIDTH) + torch.ones(9)  # error: broadcast-mismatch


def outer():
    def inner():
        return torch.ones(2) @ torch.ones(3)  # error: inner-size-mismatch

    return inner


class Residual(nn.Module):
    def __init__(self, channels=16):
        super().__init__()
        self.conv = nn.Conv2d(channels, 2 * channels, 3, padding=1)

    def forward(self, x):
        return x + self.conv(x)  # error: broadcast-mismatch


class Symbolic(nn.Module):
    def __init__(self, inputs, hidden, outputs):
        super().__init__()
        self.first = nn.Linear(inputs, hidden)
        self.second = nn.Linear(hidden, outputs)

    def forward(self, x):
        return x + self.second(self.first(x))


class Doubled(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.rnn = nn.LSTM(10, hidden, bidirectional=True)
        self.out = nn.Linear(hidden, 2)

    def forward(self, x):
        return self.out(self.rnn(x)[0])  # error: inner-size-mismatch


class Stack(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.Conv2d(16, 8, 3))

    def forward(self, x):
        return self.layers(x)  # error: size-mismatch


class AnyImageSize(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 6, 5)
        self.out = nn.Linear(6 * 12 * 12, 10)

    def forward(self, x):
        x = F.max_pool2d(self.conv(x), 2)
        return self.out(x.view(x.size(0), -1))


class GloballyPooled(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 32, 3)
        self.pool = nn.AdaptiveAvgPool2d(2)
        self.out = nn.Linear(32, 10)

    def forward(self, x):
        return self.out(torch.flatten(self.pool(self.conv(x)), 1))  # error: inner-size-mismatch


class NeedsAChoice(nn.Module):
    def __init__(self, size=None, scale=None):
        super().__init__()
        self.size, self.scale = size, scale

    def forward(self, x):
        return F.interpolate(x, self.size, self.scale)


class Misspelt(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding="sane")  # error: invalid-argument

    def forward(self, x):
        return self.conv(x)


class Template(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(4, 8)
        self.head = nn.Linear(6, 2)

    def adapt(self, x):
        raise NotImplementedError

    def forward(self, x):
        return self.head(self.adapt(self.body(x)))


class Resized(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(4, 8)
        self.head = nn.Linear(1, 2)

    def reset_head(self, width):
        self.head = nn.Linear(width, 2)

    def forward(self, x):
        return self.head(self.body(x))


class OnUnknownBase(Backbone):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(4, 8)
        self.head = nn.Linear(6, 2)
        self.post_init()

    def forward(self, x):
        return self.head(self.body(x))  # error: inner-size-mismatch


@register("checked")
class Decorated(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(4, 8)
        self.norm = nn.LayerNorm(4)

    def forward(self, x, targets=None):
        if targets is None:
            torch._assert(False, "targets are needed")
        return self.norm(self.body(x))  # error: size-mismatch


class Embedder(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, 64)
        self.places = nn.Parameter(torch.zeros(1, 100, 32))

    def forward(self, tokens):
        return self.tokens(tokens) + self.places[:, : tokens.size(1)]  # error: broadcast-mismatch


class Devices(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(4, 4)

    def forward(self, x):
        return self.body(x.cuda()), self.body(x.half())


class Configured(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.up = nn.Linear(config.width, 4 * config.width)
        self.down = nn.Linear(config.width, config.width)

    def forward(self, x):
        return self.down(self.up(x))  # error: inner-size-mismatch


class Reconfigured(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.up = nn.Linear(config.width, 4 * config.width)
        config.width = 4 * config.width
        self.down = nn.Linear(config.width, 2)

    def forward(self, x):
        return self.down(self.up(x))
