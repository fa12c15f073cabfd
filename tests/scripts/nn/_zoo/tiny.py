"""A builder that is written as those of model zoos are."""

import functools
import inspect

from torch import nn


def with_positional_options(builder):
    parameters = inspect.signature(builder).parameters.values()
    names = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]

    @functools.wraps(builder)
    def wrapper(*args, **kwargs):
        return builder(**dict(zip(names, args, strict=False)), **kwargs)

    return wrapper


@with_positional_options
def tiny(*, depth=2, classes=10):
    layers = []
    for index in range(depth):
        layers += [nn.Conv2d(3 + index, 4 + index, 1), nn.BatchNorm2d(4 + index)]
    return nn.Sequential(*layers, nn.Conv2d(3 + depth, classes, 1))
