import itertools as it

log = []


def countdown(n):
    while n > 0:
        log.append(n)
        yield n
        n -= 1
    return "end"


numbers = countdown(2)
assert log == [] and next(numbers) == 2 and log == [2]
assert list(numbers) == [1] and list(numbers) == []


def delegate():
    result = yield from countdown(1)
    yield result


assert list(delegate()) == [1, "end"]


def averager():
    total = count = 0
    while True:
        value = yield total / count if count else None
        total, count = total + value, count + 1


mean = averager()
next(mean)
assert (mean.send(2), mean.send(4)) == (2, 3)


def guarded():
    try:
        yield 1
    finally:
        log.append("closed")


held = guarded()
next(held)
held.close()
assert log[-1] == "closed"
assert sum(n * n for n in range(4)) == 14 and next(n for n in it.count(5) if n % 4 == 0) == 8


class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n


assert list(Countdown(3)) == [2, 1, 0] and next(Countdown(0), "empty") == "empty"

assert list(it.chain([1], (2,))) == list(it.chain.from_iterable([[1], [2]])) == [1, 2]
assert list(it.islice(it.cycle("ab"), 1, 6, 2)) == ["b", "b", "b"] and tuple(it.repeat(3, 2)) == (3, 3)
assert list(it.accumulate([1, 2, 3])) == [1, 3, 6] and list(it.pairwise("abc")) == [("a", "b"), ("b", "c")]
assert list(it.product("ab", range(2))) == [("a", 0), ("a", 1), ("b", 0), ("b", 1)]
assert list(it.combinations(range(3), 2)) == [(0, 1), (0, 2), (1, 2)] and len(list(it.permutations("abc"))) == 6
assert list(it.zip_longest("ab", "c")) == [("a", "c"), ("b", None)]
assert [(key, len(list(group))) for key, group in it.groupby("aab")] == [("a", 2), ("b", 1)]
assert list(it.takewhile(bool, [1, 0, 2])) == [1] and list(it.dropwhile(bool, [1, 0, 2])) == [0, 2]
assert list(it.starmap(pow, [(2, 3)])) == [8] and list(it.batched("abc", 2)) == [("a", "b"), ("c",)]
