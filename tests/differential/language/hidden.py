"""The module that generated programs hand things to. When inputs are hidden, so is this."""

from collections.abc import Iterator
from typing import Any

kept: list[Any] = []


def flag(number: int) -> bool:
    return number % 2 == 1


def same(value: Any) -> Any:
    return value


def fail(number: int) -> None:
    if number % 2 == 1:
        raise ValueError(number)


def use(value: Any) -> None:
    if isinstance(value, list):
        if isinstance(value[0], int):
            value[0] += 1
            value.append(6)
        else:
            for item in value:
                use(item)
    elif isinstance(value, dict):
        value["a"] += 1
        value["c"] = 6
    elif callable(value):
        value()
    elif isinstance(value, Iterator):
        next(value, None)
    else:
        value.step()


def keep(value: Any) -> None:
    kept.append(value)


def fire() -> None:
    while kept:
        use(kept.pop())
