def classify(n):
    if n < 0:
        return "negative"
    elif n == 0:
        return "zero"
    return "odd" if n % 2 else "even"


assert [classify(n) for n in (-1, 0, 1, 2)] == ["negative", "zero", "odd", "even"]

seen = []
for n in range(10):
    if n % 2:
        continue
    if n > 4:
        break
    seen.append(n)
else:
    seen.append("never")
while n > 4:
    n -= 1
else:
    seen.append("done")
assert seen == [0, 2, 4, "done"] and n == 4

assert [(i, j) for i in range(3) for j in range(i) if i != 1] == [(2, 0), (2, 1)]
assert {n % 2 for n in range(4)} == {0, 1} and n == 4
assert [[row[i] for row in ((1, 2), (3, 4))] for i in range(2)] == [[1, 3], [2, 4]]


class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(value):
    match value:
        case None | False:
            return "nothing"
        case int(n) if n > 9:
            return "big"
        case str() as text:
            return text
        case [first, *rest]:
            return first + len(rest)
        case {"kind": kind, **others}:
            return kind, others
        case Point(0, y=y):
            return y
        case _:
            return "other"


assert [describe(it) for it in (None, 10, 3, "s", (5, 0, 0))] == ["nothing", "big", "other", "s", 7]
assert describe({"kind": 1, "a": 2}) == (1, {"a": 2})
assert describe(Point(0, 4)) == 4 and describe(Point(1, 4)) == "other"

ran = False
if __name__ == "__main__":
    ran = True
assert ran
