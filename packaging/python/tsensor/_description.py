"""Describes variables to the program, as a flat table of objects.

Only what some code names is described, nearest first, and only up to fixed limits. Whatever is left
out is unknown to the program, which then claims nothing about it.
"""

import math
import re
import sys
from abc import ABCMeta
from collections import OrderedDict, deque
from collections.abc import Iterable, Mapping
from itertools import islice
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from tsensor import _libraries
from tsensor._libraries import PublicNames, Recipe, free_variables, recipe
from tsensor._origins import is_library_class, is_library_namespace
from tsensor._plain import (
    MISSING,
    attributes_of,
    bases_of,
    dict_of,
    imported,
    is_a,
    is_exactly,
    members_of,
    name_of,
)
from tsensor._sources import as_sent, is_current, nested_code, source_of
from tsensor._tensors import Facts, tensor_facts

MOST_OBJECTS = 30_000
MOST_VALUES = 300_000
MOST_ITEMS = 1000
MOST_ITEMS_SCANNED = 1_000_000
LONGEST_TEXT = 1000
LONGEST_SOURCE = 1_000_000

UNKNOWN: list[int] = []
OPAQUE: Facts = {"kind": "opaque"}
# Python keeps these for itself.
BOOKKEEPING = {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "_abc_impl"}


class Globals(NamedTuple):
    """A dict in its role as the variables of a module."""

    variables: Mapping[str, Any]


def describe(code: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a request that says what `code` finds in `variables`."""
    return Describer(code).run(variables)


class Describer:
    def __init__(self, code: str) -> None:
        self._mentioned = set(re.findall(r"\w+", code))
        self._objects: list[Facts] = []
        # Holding each object keeps its id from being used again.
        self._numbers: dict[tuple[int, bool], tuple[int, object]] = {}
        self._waiting: deque[tuple[int, Any]] = deque()
        self._namespaces: list[tuple[Mapping[str, Any], dict[str, Any]]] = []
        self._sources: dict[str, tuple[int, str]] = {}
        self._viewed: list[object] = []
        self._names = PublicNames()
        self._values_left = MOST_VALUES

    def run(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        scope = self._value(Globals(variables))
        settings = [self._value(setting) for setting in _libraries.settings()]
        modules: dict[str, Any] = {}
        while self._waiting:
            while self._waiting:
                number, value = self._waiting.popleft()
                self._objects[number] = self._facts_or_nothing(value)
            # The functions that were met have named more variables and modules.
            for namespace, described in self._namespaces:
                for name in sorted(self._mentioned - described.keys()):
                    if (value := namespace.get(name, MISSING)) is not MISSING:
                        described[name] = self._value(value)
            modules |= {name: self._value(module) for name, module in self._users_modules()}
        # A write through a view would change values that the program takes to be apart.
        for base in self._viewed:
            if known := self._numbers.get((id(base), False)):
                self._objects[known[0]].pop("values", None)
        return {
            "scope": scope,
            "objects": self._objects,
            "sources": [as_sent(path, text) for path, (_, text) in self._sources.items()],
            "modules": modules,
            "settings": settings,
        }

    def _users_modules(self) -> Iterable[tuple[str, object]]:
        """An import would give these as they are now, and not as their files have them."""
        for name, module in list(sys.modules.items()):
            is_named = name != "__main__" and self._mentioned.issuperset(name.split("."))
            if is_named and type(module) is ModuleType and not is_library_namespace(vars(module)):
                yield name, module

    def _value(self, value: Any) -> Any:
        """A literal, or a reference to an object that is described in its turn."""
        self._values_left -= 1
        cls = type(value)
        if value is None or cls is bool or (cls is float and math.isfinite(value)):
            return value
        if cls is int:
            return value if value.bit_length() < 63 else UNKNOWN
        if cls is str:
            return value if len(value) <= LONGEST_TEXT else UNKNOWN
        if cls is ModuleType and not is_library_namespace(vars(value)):
            return self._value(Globals(vars(value)))
        key = (id(value.variables), True) if cls is Globals else (id(value), False)
        if key not in self._numbers:
            if value is MISSING or len(self._objects) >= MOST_OBJECTS or self._values_left < 0:
                return UNKNOWN
            self._numbers[key] = (len(self._objects), value)
            self._waiting.append((len(self._objects), value))
            self._objects.append(OPAQUE)
        return [self._numbers[key][0]]

    def _values(self, values: Iterable[object]) -> list[Any]:
        return [self._value(value) for value in values]

    def _named_values(self, pairs: Iterable[tuple[object, object]]) -> dict[str, Any]:
        return {name: self._value(value) for name, value in list(pairs) if type(name) is str}

    def _facts_or_nothing(self, value: Any) -> Facts:
        if self._values_left < 0 and type(value) is not Globals:
            return OPAQUE
        try:
            return self._facts(value)
        except Exception:  # noqa: BLE001
            # A library may refuse to say, as of an array that it has deleted.
            return OPAQUE

    def _facts(self, value: Any) -> Facts:
        if type(value) is Globals:
            return self._module(value.variables)
        if type(value) is Recipe:
            return {
                "kind": "made",
                "maker": value.maker,
                "arguments": self._values(value.arguments),
            }
        if is_exactly(value, list, tuple, dict, set):
            return self._container(value, type(value))
        if (tensor := tensor_facts(value)) is not None:
            return self._tensor(tensor)
        if (made := _libraries.recipe_for(value)) is not None:
            return self._facts(made)
        if type(value) is FunctionType and not is_library_namespace(value.__globals__):
            return self._function(value)
        if is_a(value, type):
            return self._library_part(value) if is_library_class(value) else self._class(value)
        if is_a(value, ModuleType):
            name = dict_of(value).get("__name__")
            is_named = type(name) is str and is_library_namespace(dict_of(value))
            return {"kind": "named", "names": [[name]]} if is_named else OPAQUE
        if not is_library_class(type(value)) or _libraries.has_described_state(type(value)):
            return self._instance(value)
        return self._library_part(value)

    def _module(self, variables: Mapping[str, Any]) -> Facts:
        name = variables.get("__name__")
        described: dict[str, Any] = {}
        self._namespaces.append((variables, described))
        return {
            "kind": "module",
            "name": name if type(name) is str else "",
            "attributes": described,
        }

    def _container(self, value: Any, base: Any) -> Facts:
        """`value` is a `base`, whose own methods are used whatever a subclass has."""
        length = base.__len__(value)
        if base is dict or base is set:
            entries = [self._values(pair) for pair in _first_entries(value, base)]
            return {"kind": base.__name__, "entries": entries, "is_partial": length > MOST_ITEMS}
        if length <= MOST_ITEMS:
            return {"kind": base.__name__, "items": self._values(base.__iter__(value))}
        if type(value) is not list:
            return OPAQUE
        first = type(value[0])
        is_scanned = (first is int or first is str) and length <= MOST_ITEMS_SCANNED
        is_uniform = is_scanned and all(type(item) is first for item in value)
        self._values_left -= length // 20 if is_scanned else 0
        return self._facts(recipe("long_list", length, first if is_uniform else None))

    def _tensor(self, facts: Facts) -> Facts:
        self._viewed.append(facts.pop("base", None))
        for key in facts.keys() & {"values", "class"}:
            facts[key] = self._value(facts[key])
        return {"kind": "tensor"} | facts

    def _library_part(self, value: object) -> Facts:
        if names := self._names.of(value):
            return {"kind": "named", "names": names}
        wrapped = dict_of(value).get("__wrapped__", MISSING)
        return OPAQUE if wrapped is MISSING else OPAQUE | {"holds": [self._value(wrapped)]}

    def _function(self, function: FunctionType) -> Facts:
        code = function.__code__
        text = self._sources.get(code.co_filename, (0, ""))[1] or source_of(code)
        if not 0 < len(text) <= LONGEST_SOURCE or not is_current(code, text):
            return OPAQUE
        # The program gives each function a closure of its own, so none may be written to.
        rebound = re.findall(r"\w+", " ".join(re.findall(r"\bnonlocal\b(.*)", text)))
        if not set(rebound).isdisjoint(code.co_freevars):
            return OPAQUE
        source, _ = self._sources.setdefault(code.co_filename, (len(self._sources), text))
        for inner in nested_code(code):
            self._mentioned.update(inner.co_names)
        return {
            "kind": "function",
            "name": code.co_name,
            "source": source,
            "line": code.co_firstlineno,
            "globals": self._value(Globals(function.__globals__)),
            "defaults": self._named_values(_defaults_of(function).items()),
            "closure": self._named_values(free_variables(function).items()),
            "attributes": self._named_values(function.__dict__.items()),
        }

    def _class(self, cls: type) -> Facts:
        if not is_exactly(cls, type, ABCMeta):
            return OPAQUE
        members = {
            name: member
            for name, member in members_of(cls).items()
            if not is_exactly(member, GetSetDescriptorType, MemberDescriptorType)
        }
        if initializer := _dataclass_initializer(members):
            members["__init__"] = initializer
        if bases_of(cls)[0] is tuple and type(members.get("_fields")) is tuple:
            members |= {name: recipe("field", at) for at, name in enumerate(members["_fields"])}
        members |= dict.fromkeys(BOOKKEEPING & members.keys(), MISSING)
        return {
            "kind": "class",
            "name": name_of(cls),
            "bases": self._values(bases_of(cls)),
            "attributes": self._named_values(members.items()),
        }

    def _instance(self, value: object) -> Facts:
        attributes = attributes_of(value)
        if len(attributes) > MOST_ITEMS:
            return OPAQUE
        pairs = [(name, held) for name, held in list(attributes.items()) if type(name) is str]
        if is_a(value, imported("torch.nn", "Module")):
            # Each layer has a dozen tables of hooks, which are nearly always empty.
            pairs = [(name, held) for name, held in pairs if not _is_empty_table(name, held)]
        facts = {
            "kind": "instance",
            "class": self._value(type(value)),
            "attributes": self._named_values(pairs),
        }
        for base in (dict, list, tuple, set):
            if is_a(value, base):
                payload = self._container(value, base)
                if payload is OPAQUE:
                    return OPAQUE
                facts["payload"] = [len(self._objects)]
                self._objects.append(payload)
        return OPAQUE if any(is_a(value, base) for base in (int, float, str, bytes)) else facts


def _first_entries(value: Any, base: type) -> list[tuple[object, object]]:
    if base is set:
        return [(key, None) for key in islice(set.__iter__(value), MOST_ITEMS)]
    pairs = list(islice(dict.items(value), MOST_ITEMS + 1))
    if not is_a(value, OrderedDict) or len(pairs) > MOST_ITEMS:
        return pairs[:MOST_ITEMS]
    # Its own order may be another, but following that hashes each key.
    if not all(is_exactly(key, str, int) for key, _ in pairs):
        return [(MISSING, MISSING)]
    return [(key, dict.__getitem__(value, key)) for key in OrderedDict.__iter__(value)]


def _is_empty_table(name: str, table: Any) -> bool:
    return (
        name.startswith("_") and "hooks" in name and is_a(table, dict) and not dict.__len__(table)
    )


def _defaults_of(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    positional = reversed(code.co_varnames[: code.co_argcount])
    defaults = dict(zip(positional, reversed(function.__defaults__ or ())))
    return defaults | (function.__kwdefaults__ or {})


def _dataclass_initializer(members: dict[str, Any]) -> Recipe | None:
    """The `__init__` that `dataclass` wrote has no source. One that only sets each field is told."""
    fields, function = members.get("__dataclass_fields__"), members.get("__init__")
    if type(fields) is not dict or type(function) is not FunctionType:
        return None
    code = function.__code__
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    ordinary = imported("dataclasses", "_FIELD")
    is_plain = all(field._field_type is ordinary and field.init for field in fields.values())
    if not is_plain or source_of(code) or set(names) != fields.keys():
        return None
    return recipe("initializer", names, _defaults_of(function))
