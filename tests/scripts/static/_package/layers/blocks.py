from torch import nn

from .. import config


class Block(nn.Module):
    def __init__(self, settings):
        super().__init__()
        self.linear = nn.Linear(settings.width, settings.width)

    def forward(self, x):
        return x + self.linear(x)


def build(**choices):
    settings = config.Config(**choices)
    return nn.Sequential(*[Block(settings) for _ in range(settings.depth)])
