import abc
import copy
import functools


class Base(abc.ABC):
    made = 0

    def __init__(self, width):
        self.width = width
        Base.made += 1

    @abc.abstractmethod
    def kind(self): ...

    def chain(self):
        return ["base"]

    @classmethod
    def square(cls):
        return cls(4)

    @staticmethod
    def double(n):
        return 2 * n


class Left(Base):
    def kind(self):
        return "left"

    def chain(self):
        return ["left", *super().chain()]


class Right(Base):
    def chain(self):
        return ["right", *super(Right, self).chain()]


class Both(Left, Right):
    def __init__(self, width):
        super().__init__(width)
        self.__secret = 1

    @property
    def area(self):
        return self.width**2

    @area.setter
    def area(self, value):
        self.width = int(value**0.5)

    @functools.cached_property
    def parts(self):
        return [self.width]

    def __call__(self, n):
        return n + self.__secret


both = Both.square()
assert both.chain() == ["left", "right", "base"] and both.area == 16 and Base.made == 1
both.area = 9
assert (both.width, both(1), both.double(2), both._Both__secret) == (3, 2, 4, 1)
assert both.parts is both.parts
assert isinstance(both, (int, Right)) and issubclass(Both, Base) and not isinstance(Left(1), Right)
assert type(both) is both.__class__ is Both and Both.__name__ == "Both" and Both.__mro__[1] is Left
setattr(both, "depth", 2)
assert getattr(both, "depth") == 2 and getattr(both, "bias", None) is None and "depth" in vars(both)
delattr(both, "depth")
assert not hasattr(both, "depth")
both.__dict__.update(rate=3)
assert both.rate == 3

twin, clone = copy.copy(both), copy.deepcopy(both)
both.parts.append(0)
assert twin.parts == [3, 0] and clone.parts == [3] and type(clone) is Both


@functools.total_ordering
class Vector:
    def __init__(self, *parts):
        self.parts = list(parts)

    def __add__(self, other):
        return Vector(*[a + b for a, b in zip(self, other)])

    def __rmul__(self, factor):
        return Vector(*[factor * a for a in self])

    def __neg__(self):
        return -1 * self

    def __eq__(self, other):
        return self.parts == other.parts

    def __lt__(self, other):
        return self.parts < other.parts

    def __len__(self):
        return len(self.parts)

    def __getitem__(self, position):
        return self.parts[position]

    def __setitem__(self, position, value):
        self.parts[position] = value

    def __getattr__(self, name):
        if name in ("x", "y"):
            return self["xy".index(name)]
        raise AttributeError(name)

    def __repr__(self):
        return f"Vector{tuple(self)}"


v = Vector(1, 2)
v += -(2 * v)
v[0] = 5
assert v == Vector(5, -2) and v != Vector(0) and v >= Vector(5) and 5 in v and v.y == -2
assert str([v]) == "[Vector(5, -2)]" and not Vector() and not hasattr(v, "z")


class Registered:
    names = []

    def __init_subclass__(cls, name, **options):
        super().__init_subclass__(**options)
        Registered.names.append(name)


class Plugin(Registered, name="plugin"):
    pass


class Config(dict):
    __getattr__ = dict.__getitem__

    def __missing__(self, key):
        return 0


class Positive:
    def __set_name__(self, owner, name):
        self.slot = "_" + name

    def __get__(self, instance, owner):
        return getattr(instance, self.slot)

    def __set__(self, instance, value):
        setattr(instance, self.slot, abs(value))


class Layer:
    width = Positive()


layer = Layer()
layer.width = -3
assert Registered.names == ["plugin"] and Config(depth=2).depth == 2 and Config()["x"] == 0
assert layer.width == 3
