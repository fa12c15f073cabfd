import copy
from collections import OrderedDict


class Cached:
    def __init__(self):
        self.rows, self.cache = [1], 5

    def __getstate__(self):
        return {**self.__dict__, "cache": 0}

    def __setstate__(self, state):
        self.__dict__.update(state, restored=True)


cached = Cached()
deep, shallow = copy.deepcopy(cached), copy.copy(cached)
assert (deep.cache, deep.restored, shallow.cache, cached.cache) == (0, True, 0, 5)
assert deep.rows is not cached.rows and shallow.rows is cached.rows


class Counter:
    def __init__(self, count):
        self.count, self.hook = count, self.grow

    def grow(self):
        self.count += 1


class Reduced(Counter):
    def __reduce__(self):
        return Counter, (10 * self.count,)


counter = Counter(1)
other = copy.deepcopy(counter)
other.hook()
assert (counter.count, other.count, copy.copy(Reduced(2)).count) == (1, 2, 20)


class Linked:
    def __deepcopy__(self, memo):
        made = memo[id(self)] = Linked()
        for name, value in vars(self).items():
            setattr(made, name, copy.deepcopy(value, memo))
        return made


linked = Linked()
linked.itself, linked.first = linked, [1]
linked.second = linked.first
made = copy.deepcopy(linked)
assert made.itself is made and made.first is made.second and made.first is not linked.first
del linked.itself
linked.itself = None
assert list(vars(linked)) == ["first", "second", "itself"]


class Doubling(OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, 2 * value)


class Scaling(list):
    def __iadd__(self, items):
        return super().__iadd__([2 * item for item in items])


class Squares:
    def __len__(self):
        return 3

    def __getitem__(self, position):
        return position**2

    def __next__(self):
        raise StopIteration

    def __index__(self):
        return 2


scaling = Scaling([1])
scaling += [2]
assert scaling == [1, 4] and type(scaling) is Scaling and list(Doubling(a=1).values()) == [2]
assert list(reversed(Squares())) == [4, 1, 0] and next(Squares(), 7) == 7 and [0] * Squares() == [0, 0]
