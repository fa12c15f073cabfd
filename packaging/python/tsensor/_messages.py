"""Adding a line to the message of an exception, whose class and attributes stay as they are."""

import sys
from types import FunctionType
from typing import Any

from tsensor._plain import ancestry_of, dict_of, members_of, module_name_of

ARGUMENTS = members_of(BaseException)["args"]
# The attribute of an exception whose class composes its message.
KEPT = "_tsensor_cause"


def has_cause(error: BaseException) -> bool:
    own = dict_of(error)
    notes = own.get("__notes__")
    texts = [*ARGUMENTS.__get__(error), own.get("_message"), own.get(KEPT)]
    texts += notes if type(notes) is list else []
    return any(type(text) is str and "\nCause: " in "\n" + text for text in texts)


def append_cause(error: BaseException, cause: str) -> None:
    own, arguments = dict_of(error), ARGUMENTS.__get__(error)
    composer = next(cls for cls in ancestry_of(type(error)) if "__str__" in members_of(cls))
    shows_its_argument = not issubclass(composer, (KeyError, UnicodeError))
    if module_name_of(composer).startswith("tensorflow.") and type(own.get("_message")) is str:
        own["_message"] += "\n" + cause
    elif type(members_of(composer)["__str__"]) is FunctionType:
        _teach_to_append(composer)
        own[KEPT] = cause
    elif (
        shows_its_argument and len(arguments) <= 1 and all(type(each) is str for each in arguments)
    ):
        ARGUMENTS.__set__(error, ("\n".join([*arguments, cause]),))
    elif sys.version_info >= (3, 11):
        BaseException.add_note(error, cause)


def _teach_to_append(composer: type) -> None:
    """A class such as NumPy's AxisError makes its message from fields that handlers may read.
    Its other instances are shown as before."""
    compose = members_of(composer)["__str__"]
    if KEPT in dict_of(compose):
        return

    def __str__(error: Any) -> str:
        message, cause = compose(error), dict_of(error).get(KEPT)
        return f"{message}\n{cause}" if cause and cause not in message else str(message)

    vars(__str__)[KEPT] = True
    type.__setattr__(composer, "__str__", __str__)
