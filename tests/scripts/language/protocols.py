import bisect
import enum
import functools
import string
from collections import ChainMap


class Settings(dict):
    __getattr__ = dict.get
    __setattr__ = dict.__setitem__


class Doubling(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, 2 * value)


settings, doubling = Settings(width=1), Doubling()
settings.depth = doubling["depth"] = 3
assert (settings["depth"], settings.width, settings.other, doubling["depth"]) == (3, 1, None, 6)


class Named:
    def __set_name__(self, owner, name):
        self.name = name

    def __divmod__(self, other):
        return self.name, other


class Owner:
    field = Named()


assert divmod(Owner.field, 2) == ("field", 2)
assert type("Made", (Owner,), {"size": 3})().size == 3


def guarded(log):
    try:
        yield 1
    finally:
        log.append("closed")


log = []
generator = guarded(log)
next(generator)
generator.close()
numbers = iter(range(5))
assert log == ["closed"] and 2 in numbers and list(numbers) == [3, 4]

try:
    {}["key"]
except KeyError as error:
    assert error.args == ("key",) and str(error) == "'key'"


class Mode(enum.Flag):
    READ = enum.auto()
    WRITE = enum.auto()


both = Mode.READ | Mode.WRITE
assert both.value == 3 and Mode.READ in both and both is Mode(3) and not Mode.READ & Mode.WRITE


@functools.singledispatch
def describe(value):
    return "any"


describe.register(int, lambda value: "int")
assert (describe(1), describe("a")) == ("int", "any")
assert sum([0.1] * 10) == 1.0 and bisect.bisect([1, 3], 2) == 1 and len(string.printable) == 100
assert ChainMap({"a": 1}, {"a": 2, "b": 3})["a"] == 1
