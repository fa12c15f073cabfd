import functools


def signature(a, b=2, /, c=3, *rest, d, e=5, **others):
    return a, b, c, rest, d, e, others


assert signature(1, d=4) == (1, 2, 3, (), 4, 5, {})
assert signature(*[1, 2, 3, 4], **{"d": 0, "a": 9}) == (1, 2, 3, (4,), 0, 5, {"a": 9})


def remember(item, seen=[]):
    seen.append(item)
    return len(seen)


assert (remember(0), remember(0)) == (1, 2)


def make_counter():
    count = 0

    def step(by=1):
        nonlocal count
        count += by
        return count

    return step


step = make_counter()
assert (step(), step(5), make_counter()()) == (1, 6, 1)
assert [f() for f in [lambda: i for i in range(2)]] == [1, 1]
assert [f() for f in [lambda i=i: i for i in range(2)]] == [0, 1]


def times(factor):
    def decorate(function):
        @functools.wraps(function)
        def scaled(*args, **named):
            return factor * function(*args, **named)

        return scaled

    return decorate


@times(2)
@times(3)
def add(a, b):
    """Adds."""
    return a + b


assert add(1, b=1) == 12 and add.__name__ == "add" and callable(add) and not callable(3)


@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


assert fibonacci(60) == 1548008755920
assert functools.partial(signature, 1, d=4)(7, e=0)[:2] == (1, 7)
assert functools.reduce(lambda a, b: a * b, [2, 3, 4]) == 24
assert sorted([1, 3, 2], key=functools.cmp_to_key(lambda a, b: b - a)) == [3, 2, 1]
try:
    signature(1)
except TypeError:
    refused = True
assert refused
