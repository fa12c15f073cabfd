import functools
import types


def fails(action):
    try:
        action()
    except AttributeError:
        return True
    return False


class Doubled:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return self if instance is None else 2 * instance.__dict__[self.name]

    def __set__(self, instance, value):
        instance.__dict__[self.name] = value

    def __delete__(self, instance):
        instance.__dict__[self.name] = 0


class Default:
    def __get__(self, instance, owner):
        return 7


class classproperty(property):
    def __get__(self, instance, owner):
        return self.fget(owner)


class Layer:
    width = Doubled()
    depth = Default()
    calls = 0

    @classproperty
    def title(cls):
        return cls.__name__

    @property
    def rate(self):
        return self._rate

    @rate.setter
    def rate(self, value):
        self._rate = value

    @rate.deleter
    def rate(self):
        self._rate = -1

    @functools.cached_property
    def total(self):
        self.calls += 1
        return self.calls


class Wide(Layer):
    @Layer.rate.getter
    def rate(self):
        return 10 * super().rate


layer = Wide()
layer.width, layer.rate = 3, 2
assert (layer.width, layer.depth, layer.rate, Wide.title, layer.title) == (6, 7, 20, "Wide", "Wide")
layer.depth = 1
del layer.width, layer.rate
assert (layer.width, layer.depth, layer.rate, layer.total, layer.total) == (0, 1, -10, 1, 1)
del layer.total
assert layer.total == 2 and isinstance(Layer.width, Doubled) and not hasattr(Layer(), "rate")
assert fails(lambda: setattr(layer, "title", "x")) and fails(lambda: delattr(layer, "other"))


def scaled(self, factor):
    return self.depth * factor


layer.first, layer.second = scaled.__get__(layer), types.MethodType(scaled, layer)
assert layer.first(3) + layer.second(4) == 7 and layer.second.__self__ is layer


class Config:
    aliases = {"hidden": "width"}

    def __getattribute__(self, name):
        return super().__getattribute__(type(self).aliases.get(name, name))

    def __getattr__(self, name):
        if name == "heads":
            return 8
        raise AttributeError(f"no {name} here")


config = Config()
config.width = 64
assert (config.hidden, config.heads, getattr(config, "other", 1)) == (64, 8, 1)
try:
    config.other
except AttributeError as error:
    assert str(error) == "no other here"


class Point:
    __slots__ = ("x",)


point = Point()
point.x = 1
assert fails(lambda: setattr(point, "y", 1)) and not hasattr(Point(), "x")


class Entries(dict):
    def __init__(self, **entries):
        super().__init__(**entries)
        self.__dict__ = self


entries = Entries(a=1)
entries.b, entries["c"] = 2, 3
assert (entries.a, entries["b"], entries.c, vars(entries) is entries) == (1, 2, 3, True)

plain = Default()
attributes = vars(plain)
plain.n = 5
attributes.update(m=6)
assert attributes == {"n": 5, "m": 6} and plain.m == 6 and type(attributes) is dict
plain.__class__ = Layer
assert plain.title == "Layer" and type(plain) is Layer


class Left:
    def __add__(self, other):
        return "left"

    def __eq__(self, other):
        return "left"


class Right(Left):
    def __radd__(self, other):
        return "right"

    def __eq__(self, other):
        return "right"


assert (Left() + Right(), Right() + Right(), Left() == Right()) == ("right", "left", "right")
