"""Looking into objects without running any of their code.

`isinstance`, `getattr`, `vars`, hashing and comparing can all reach a hook of an object's class or
metaclass, so these go to the interpreter's own descriptors.
"""

import sys
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

MISSING: Any = object()


def _of_class(cls: type, name: str) -> Any:
    return type.__dict__[name].__get__(cls)


def ancestry_of(cls: type) -> tuple[type, ...]:
    order: tuple[type, ...] = _of_class(cls, "__mro__")
    return order


def bases_of(cls: type) -> tuple[type, ...]:
    bases: tuple[type, ...] = _of_class(cls, "__bases__")
    return bases


def members_of(cls: type) -> Any:
    return _of_class(cls, "__dict__")


def name_of(cls: type) -> str:
    return str(_of_class(cls, "__name__"))


def module_name_of(cls: type) -> str:
    try:
        name = _of_class(cls, "__module__")
    except AttributeError:
        return ""
    return name if type(name) is str else ""


def is_a(value: object, cls: object) -> bool:
    return any(ancestor is cls for ancestor in ancestry_of(type(value)))


def is_exactly(value: object, *classes: object) -> bool:
    return any(type(value) is cls for cls in classes)


def class_member(cls: type, name: str) -> Any:
    for ancestor in ancestry_of(cls):
        if name in members_of(ancestor):
            return members_of(ancestor)[name]
    return MISSING


def native_attribute(value: object, name: str) -> Any:
    """An attribute that a slot or native code holds, or MISSING."""
    for ancestor in ancestry_of(type(value)):
        member = members_of(ancestor).get(name)
        if is_exactly(member, GetSetDescriptorType, MemberDescriptorType):
            try:
                return member.__get__(value)
            except AttributeError:
                break
    return MISSING


def dict_of(value: object) -> dict[str, Any]:
    found = native_attribute(value, "__dict__")
    if type(found) is dict:
        return found
    return dict(dict.items(found)) if is_a(found, dict) else {}


def attributes_of(value: object) -> dict[str, Any]:
    """What an instance holds, in its dict and in its slots."""
    slots = {
        name: held
        for ancestor in ancestry_of(type(value))
        for name, member in members_of(ancestor).items()
        if type(member) is MemberDescriptorType and not name.startswith("__")
        if (held := native_attribute(value, name)) is not MISSING
    }
    return dict_of(value) | slots if slots else dict_of(value)


def imported(module: str, name: str) -> Any:
    """A member of a module that the program has imported, or MISSING."""
    return dict_of(sys.modules.get(module)).get(name, MISSING)


def running_shell() -> Any:
    """IPython's, or None."""
    shell = imported("IPython.core.interactiveshell", "InteractiveShell")
    return shell.instance() if shell is not MISSING and shell.initialized() else None
