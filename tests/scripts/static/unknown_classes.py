# modes: static
import numpy as np
from _not_installed import Base, Meta, flag, name


class Members(Base):
    size = 2


class Made(metaclass=Meta):
    size = 2


class Known:
    def size(self):
        return 2


class Other:
    def size(self):
        return 3


class Behind(Base, Known):
    pass


class Before(Known, Base):
    pass


a = np.ones((Members.size, Made.size, Behind().size(), Before().size()))  # shape: [?, ?, ?, 2]

swapped, shadowed = Known(), Known()
if flag:
    swapped.__class__ = Other
    shadowed.size = lambda: 4
b = np.ones((swapped.size(), shadowed.size()))  # shape: [?, ?]


class Parent:
    size = 2


class Child(Parent):
    pass


if flag:
    Child.size = 3
c = np.ones((Child.size,))  # shape: [?]
setattr(Parent, name, 5)
d = np.ones((Parent.size,))  # shape: [?]


class Counter:
    def __init__(self):
        self.count = 1

    def grow(self):
        self.count += 1


counter = Counter()
getattr(counter, name)()
e = np.ones((counter.count,))  # shape: [?]

progress = {"turns": 1}


def produce():
    yield from range(flag)
    progress["turns"] = 2


next(produce(), None)
f = np.ones((progress["turns"],))  # shape: [?]


def _pair(first, second):
    return first, second


class Configured:
    combine: object = _pair


# Only machinery that was not followed can have made this a field, so it is not bound as a method.
left, right = Configured().combine(np.ones(2), np.ones(3))
