log = []


def batches():
    try:
        yield 1
        yield 2
    finally:
        log.append("closed")


for batch in batches():
    break
assert log == ["closed"]
held = batches()
next(held)
assert log == ["closed"]
del held
assert log == ["closed"] * 2

fresh = batches()
fresh.close()
assert list(fresh) == [] and len(log) == 2
try:
    batches().throw(KeyError("early"))
except KeyError as error:
    assert error.args == ("early",) and len(log) == 2


def summing():
    total = 0
    try:
        while True:
            more = yield total
            total += more
    except ValueError:
        return total


def delegating():
    total = yield from summing()
    yield -total
    return "done"


outer = delegating()
assert (next(outer), outer.send(2), outer.send(3), outer.throw(ValueError())) == (0, 2, 5, -5)
try:
    next(outer)
except StopIteration as stop:
    assert stop.value == "done"
