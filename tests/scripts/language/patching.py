import math
from unittest import mock


class Config:
    width = 2
    depth = 3


config, table = Config(), {"a": 1}
with mock.patch.object(Config, "width", 5), mock.patch.object(config, "depth", 7):
    assert (config.width, config.depth, Config.depth) == (5, 7, 3)
assert (config.width, config.depth, vars(config)) == (2, 3, {})
with mock.patch.dict(table, b=2), mock.patch.multiple(Config, width=0, depth=0):
    assert table == {"a": 1, "b": 2} and config.width + config.depth == 0
assert table == {"a": 1}


@mock.patch.object(Config, "depth", 9)
@mock.patch.object(math, "floor")
def patched(first, floor):
    return first + config.depth


assert patched(1) == 10 and math.floor(2.5) == 2
patch = mock.patch.object(Config, "width", 4)
patch.start()
assert config.width == 4
mock.patch.stopall()
assert config.width == 2
