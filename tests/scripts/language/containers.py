items = [3, 1, 2]
items.append(5)
items.insert(0, 4)
items.extend((1, 1))
items.remove(1)
assert items == [4, 3, 2, 5, 1, 1] and items.pop() == 1 and items.pop(0) == 4
assert (items.index(5), items.count(1), items[::-2], items[10:]) == (2, 1, [1, 2], [])
items.sort(reverse=True)
copy = items.copy()
items.reverse()
assert items == [1, 2, 3, 5] and copy == [5, 3, 2, 1] and copy is not items
assert sorted(["bb", "a", "cc"], key=len, reverse=True) == ["bb", "cc", "a"]
assert [0] * 2 + [1] == [0, 0, 1] and (1, 2) < (1, 3) and [1] != (1,) and 2 not in (1, 3)

sizes = {"in": 4, "out": 2}
sizes["hidden"] = 8
sizes.update({"in": 3}, depth=1)
assert list(sizes) == ["in", "out", "hidden", "depth"] and sizes.pop("depth") == 1
assert sizes.get("bias") is None and sizes.setdefault("out", 9) == 2 and sum(sizes.values()) == 13
assert sizes.popitem() == ("hidden", 8) and list(sizes.items()) == [("in", 3), ("out", 2)]
assert sizes.keys() & {"in", "x"} == {"in"} and sizes.keys() == {"out", "in"} and len(sizes.items()) == 2
assert sizes | {"in": 0} == {"out": 2, "in": 0} and dict.fromkeys("ab", 0) == dict(a=0, b=0)
assert {1: "a", 1.0: "b", True: "c"} == {1: "c"} and {(1, "x"): 2}[1, "x"] == 2
squares = {n: n * n for n in range(50)}
for n in range(0, 50, 2):
    del squares[n]
assert len(squares) == 25 and squares[49] == 2401 and 48 not in squares

axes = set(range(4)) - {1}
assert list(axes) == [0, 2, 3] and list({3, 1, 2}) == [1, 2, 3]
assert axes & {0, 1} == {0} and axes ^ {0, 9} == {2, 3, 9} and {0} < axes <= axes
axes.add(7)
axes.discard(0)
axes |= {8}
assert axes == {2, 3, 7, 8} and axes.isdisjoint([1]) and {frozenset("ab"): 1}[frozenset("ba")] == 1

evens = range(0, 10, 2)
assert (len(evens), evens[-1], list(evens[1:3]), 4 in evens, 5 in evens) == (5, 8, [2, 4], True, False)
assert list(reversed(evens)) == [8, 6, 4, 2, 0] and slice(None, -1).indices(5) == (0, 4, 1)
assert list(zip("ab", range(5))) == [("a", 0), ("b", 1)] and list(zip(*[(1, 2), (3, 4)])) == [(1, 3), (2, 4)]
assert list(enumerate("ab", 1)) == [(1, "a"), (2, "b")] and list(map(pow, (2, 3), (2, 2))) == [4, 9]
assert list(filter(None, [0, 1, 2])) == [1, 2] and any([0, 1]) and not all([0, 1]) and all([])
steps = iter([1, 2])
assert (next(steps), list(steps), next(steps, None)) == (1, [2], None)
