import abc
import enum
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, runtime_checkable

events = []


class Recording(dict):
    def __setitem__(self, key, value):
        if not key.startswith("__"):
            events.append(key)
        super().__setitem__(key, value)


class Doubling(type):
    @classmethod
    def __prepare__(mcs, name, bases, **options):
        return Recording()

    def __new__(mcs, name, bases, members, factor=2, **options):
        doubled = {key: factor * it if isinstance(it, int) else it for key, it in members.items()}
        return super().__new__(mcs, name, bases, doubled, **options)

    def __init__(cls, name, bases, members, **options):
        super().__init__(name, bases, members)
        events.append(name)


class Base(metaclass=Doubling):
    width = 1
    width = 2

    def __init_subclass__(cls, label="none"):
        super().__init_subclass__()
        cls.label = label

    def describe(self):
        return self.width


class Derived(Base, factor=3, label="derived"):
    width = 5

    def describe(self):
        return super().describe() + 1


assert events == ["width", "width", "describe", "Base", "width", "describe", "Derived"]
assert (Base.width, Derived().describe(), Derived.label) == (4, 16, "derived")
assert type(Derived) is Doubling and isinstance(Derived, Doubling) and isinstance(Derived, type)
Made = type("Made", (Base,), {"width": 7})
assert (Made.width, Made.label, Made.__bases__) == (14, "none", (Base,))


class Table(type):
    kind = "table"

    def __call__(cls, *args):
        if "only" not in vars(cls):
            cls.only = super().__call__(*args)
        return cls.only

    def __getattr__(cls, name):
        if name.startswith("row"):
            return cls.rows[int(name[3:])]
        raise AttributeError(name)

    def __getitem__(cls, index):
        return cls.rows[index]

    def __iter__(cls):
        return iter(cls.rows)

    def __len__(cls):
        return len(cls.rows)

    def __instancecheck__(cls, value):
        return value in cls.rows

    def __or__(cls, other):
        return cls.rows + other

    @property
    def first(cls):
        return cls.rows[0]

    @first.setter
    def first(cls, value):
        cls.rows[0] = value


class Sizes(metaclass=Table):
    rows = [3, 4]

    def __init__(self, n):
        self.n = n


Sizes.first = 2
assert (Sizes.first, Sizes.row1, Sizes[1], list(Sizes), len(Sizes)) == (2, 4, 4, [2, 4], 2)
assert Sizes(1) is Sizes(2) and Sizes(3).n == 1 and Sizes | [5] == [2, 4, 5] and 4 in Sizes
assert isinstance(4, Sizes) and not isinstance(5, Sizes) and Sizes.kind == "table"
assert not hasattr(Sizes, "column") and not hasattr(Sizes(1), "kind")


class Listed(metaclass=lambda name, bases, members: sorted(members)[-1]):
    zebra: int = 1


assert Listed == "zebra"


class A:
    pass


class B:
    pass


class C(A, B):
    pass


class D(C, A):
    pass


class Alias:
    def __mro_entries__(self, bases):
        return (D,)


class E(Alias(), *[B]):
    size: int


assert [each.__name__ for each in E.__mro__] == ["E", "D", "C", "A", "B", "object"]
assert list(E.__annotations__) == ["size"] and E.mro()[1] is D
try:

    class Impossible(A, C):
        pass
except TypeError:
    Impossible = None
assert Impossible is None


class Shape(abc.ABC):
    @classmethod
    def __subclasshook__(cls, other):
        return True if hasattr(other, "area") else NotImplemented


class Square:
    area = 4


@runtime_checkable
class HasArea(Protocol):
    area: int


Shape.register(A)
Sequence.register(B)
assert isinstance(Square(), Shape) and issubclass(C, Shape) and not isinstance(B(), Shape)
assert isinstance(Square(), HasArea) and not isinstance(A(), HasArea)
assert isinstance(B(), Sequence) and isinstance(B(), Iterable) and not isinstance(A(), Mapping)


class Unit(enum.Enum):
    def __new__(cls, code, size):
        member = object.__new__(cls)
        member._value_, member.size = code, size
        return member

    BYTE = ("b", 1)
    WORD = ("w", 4)


assert Unit("w").size == 4 and Unit["BYTE"].value == "b" and Unit.WORD in Unit
assert isinstance(Unit, enum.EnumMeta) and isinstance(Unit, Iterable) and len(Unit) == 2
