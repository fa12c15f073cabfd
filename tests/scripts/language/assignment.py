a = b = 3
a += 2
assert (a, b) == (5, 3)
a, b = b, a
first, *middle, last = range(5)
assert (a, b, first, middle, last) == (3, 5, 0, [1, 2, 3], 4)
[p, (q, r)], s = [1, "xy"], None
assert (p, q, r) == (1, "x", "y") and s is None
width: int = 8
assert (n := width // 2) == 4 and n == 4

items = alias = [0, 1, 2, 3]
items += [4]
items[0] -= 1
items[1:3] = "abc"
del items[-1]
assert alias == [-1, "a", "b", "c", 3]
items[::2] = 7, 8, 9
del items[1::2]
assert alias == [7, 8, 9]

frozen = other = (1,)
frozen += (2,)
assert other == (1,) and frozen == (1, 2)

counter = 0


def bump():
    global counter
    counter += 1


bump()
assert counter == 1
del counter
counter = -1
assert counter == -1
assert [*"ab", *(1, 2)] == ["a", "b", 1, 2]
assert {**{"a": 1, "b": 2}, "a": 3} == {"a": 3, "b": 2}
