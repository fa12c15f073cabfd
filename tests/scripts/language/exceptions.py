import contextlib

log = []


class ShapeError(ValueError):
    def __init__(self, wanted):
        super().__init__(f"wanted {wanted}")
        self.wanted = wanted


def attempt(action):
    try:
        action()
    except (KeyError, IndexError):
        return "lookup"
    except ValueError as error:
        return error
    else:
        return "fine"
    finally:
        log.append("finally")


def fail():
    try:
        {}["k"]
    except KeyError as error:
        raise ShapeError(3) from error


def fail_again():
    try:
        fail()
    except Exception:
        raise


assert attempt(lambda: [][0]) == "lookup" and attempt(lambda: 0) == "fine"
caught = attempt(fail_again)
assert (caught.wanted, caught.args, str(caught)) == (3, ("wanted 3",), "wanted 3")
assert log == ["finally"] * 3 and repr(ValueError("a", 1)) == "ValueError('a', 1)"
try:
    assert log == [], "not empty"
except AssertionError as error:
    assert str(error) == "not empty"


class Scope:
    def __init__(self, swallows):
        self.swallows = swallows

    def __enter__(self):
        log.clear()
        return 7

    def __exit__(self, kind, error, traceback):
        log.append(kind)
        return self.swallows


with Scope(False) as a, Scope(True) as b:
    raise KeyError(a + b)
assert log == [KeyError, None]


@contextlib.contextmanager
def tagged(name):
    log.append(f"<{name}>")
    try:
        yield name.upper()
    except ZeroDivisionError:
        log.append("caught")
    finally:
        log.append(f"</{name}>")


log.clear()
with tagged("a") as tag:
    log.append(tag)
with tagged("b"):
    1 / 0
assert log == ["<a>", "A", "</a>", "<b>", "caught", "</b>"]

log.clear()
with contextlib.suppress(ZeroDivisionError), contextlib.ExitStack() as stack:
    stack.enter_context(tagged("c"))
    stack.callback(log.append, "callback")
assert log == ["<c>", "callback", "</c>"]
with contextlib.suppress(LookupError), contextlib.nullcontext(1) as one:
    [][one]
