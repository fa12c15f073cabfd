"""What the program has to be told of the libraries' objects, other than tensors."""

import gc
import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import PosixPath
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from tsensor._origins import is_library_class, is_library_namespace
from tsensor._plain import (
    MISSING,
    ancestry_of,
    dict_of,
    imported,
    is_a,
    is_exactly,
    module_name_of,
    name_of,
    native_attribute,
)

MOST_COLUMNS = 1000
MOST_NAMES = 4
MOST_KERAS_PARTS = 200_000
LARGEST_KERAS_CONSTANT = 10_000

# The instances of other libraries' classes are not looked into.
DESCRIBED_MODULES = (
    "argparse.",
    "collections.",
    "sklearn.",
    "torch.nn.",
    "torch.utils.data.",
    "torchvision.",
    "transformers.configuration_utils.",
    "transformers.utils.generic.",
    "types.",
)


class Recipe(NamedTuple):
    """An object as the function of the program's that makes it, and that function's arguments."""

    maker: str
    arguments: tuple[Any, ...]


def recipe(maker: str, *arguments: Any) -> Recipe:
    return Recipe(maker, arguments)


def recipe_for(value: Any) -> Recipe | None:
    cls = type(value)
    if is_exactly(value, range, slice):
        return recipe("called", cls, value.start, value.stop, value.step)
    if is_exactly(value, staticmethod, classmethod):
        return recipe("called", cls, value.__func__)
    if cls is property:
        return recipe("called", cls, value.fget, value.fset, value.fdel)
    if cls is MethodType:
        return recipe("bound", value.__func__, value.__self__)
    if cls is partial:
        return recipe("partial", value.func, value.args, value.keywords)
    if cls is PosixPath:
        return recipe("path", str(value))
    if is_exactly(value, float, imported("torch", "device")):
        return recipe("called", cls, str(value))
    if cls is complex:
        return recipe("called", cls, value.real, value.imag)
    if cls is imported("torch", "Size"):
        return recipe("called", cls, tuple(value))
    if is_a(value, dtype := imported("numpy", "dtype")) and value.kind in "biufc":
        return recipe("called", dtype, value.name)
    if is_exactly(value, imported("pandas", "DataFrame"), imported("pandas", "Series")):
        return _table_recipe(value)
    if is_a(value, imported("keras", "Layer")) and _is_all_keras(value):
        configuration = imported("keras.saving", "serialize_keras_object")(value)
        # As a saved model has it, with lists for tuples.
        return recipe("keras_layer", json.loads(json.dumps(configuration)))
    return _wrapper_recipe(value)


def _table_recipe(table: Any) -> Recipe:
    def kind_of(dtype: Any) -> str | None:
        return dtype.name if is_library_class(type(dtype)) else None

    index = table.index
    is_counted = type(index) is imported("pandas", "RangeIndex")
    rows = (len(index), is_counted and (index.start, index.step) == (0, 1))
    if table.ndim == 1:
        return recipe("series", *rows, kind_of(table.dtype), table.name)
    width = len(table.columns)
    if width > MOST_COLUMNS:
        return recipe("frame", *rows, width, None, None)
    return recipe("frame", *rows, width, table.columns.tolist(), [*map(kind_of, table.dtypes)])


def _is_all_keras(layer: Any) -> bool:
    """Whether saving its configuration would call nothing of the user's, and copy no large array."""
    seen, waiting = {id(layer)}, [layer]
    while waiting and len(seen) < MOST_KERAS_PARTS:
        part = waiting.pop()
        if is_a(part, type):
            continue
        if not is_library_class(type(part)):
            return False
        if type(part) is imported("numpy", "ndarray") and part.size > LARGEST_KERAS_CONSTANT:
            return False
        module = module_name_of(type(part))
        is_container = any(is_a(part, base) for base in (dict, list, set, tuple))
        if is_container or module.startswith(("keras.", "tensorflow.python.trackable.")):
            fresh = {id(each): each for each in gc.get_referents(part) if id(each) not in seen}
            seen.update(fresh)
            waiting += fresh.values()
    return not waiting


def _wrapper_recipe(value: Any) -> Recipe | None:
    """For a function of the user's under a decorator that leaves its shapes as they are."""
    wrapped = dict_of(value).get("__wrapped__", MISSING)
    if wrapped is MISSING:
        return None
    if name_of(type(value)) == "PjitFunction" and type(wrapped) is FunctionType:
        return None if is_library_namespace(wrapped.__globals__) else recipe("itself", wrapped)
    if type(value) is FunctionType and value.__code__.co_name == "decorate_context":
        factory = free_variables(value).get("ctx_factory")
        manager = factory.__self__ if type(factory) is MethodType else None
        if is_exactly(manager, imported("torch", "no_grad"), imported("torch", "inference_mode")):
            return recipe("without_gradients", wrapped)
    return None


def free_variables(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    return {name: _contents_of(cell) for name, cell in cells}


def _contents_of(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def has_described_state(cls: type) -> bool:
    modules = (module_name_of(ancestor) + "." for ancestor in ancestry_of(cls))
    return any(module.startswith(DESCRIBED_MODULES) for module in modules)


def settings() -> Iterator[Recipe]:
    """The switches of the imported libraries that bear on dtypes, devices and gradients."""
    if (default_dtype := imported("torch", "get_default_dtype")) is not MISSING:
        placing = imported("torch", "_GLOBAL_DEVICE_CONTEXT")
        context = None if placing is MISSING else getattr(placing, "device_context", None)
        device = "cpu" if context is None else context.device.type
        records = imported("torch", "is_grad_enabled")()
        yield recipe("set_up_torch", default_dtype(), device, records)
    if (config := imported("jax", "config")) is not MISSING:
        yield recipe("set_up_jax", bool(config.jax_enable_x64))
    promotes = imported("tensorflow.python.framework.ops", "is_auto_dtype_conversion_enabled")
    is_legacy = imported("tensorflow.python.framework.ops", "is_numpy_style_type_promotion")
    if any(switch is not MISSING and switch() for switch in (promotes, is_legacy)):
        yield recipe("set_up_tensorflow_as_numpy")
    if (floatx := imported("keras.config", "floatx")) is not MISSING:
        layout = imported("keras.config", "image_data_format")()
        yield recipe("set_up_keras", floatx(), layout)


class PublicNames:
    """Finds the names under which the libraries offer a function, a class or a constant."""

    def __init__(self) -> None:
        self._modules = [
            (name, dict_of(module))
            for name, module in list(sys.modules.items())
            if "._" not in "." + name and ".src." not in name and is_a(module, ModuleType)
        ]

    def of(self, value: Any) -> list[list[str]]:
        """Each a module and a member, likeliest first."""
        # Attention layers hold this one, which only differs in its name.
        if value is imported("torch.nn.modules.linear", "NonDynamicallyQuantizableLinear"):
            return [["torch.nn", "Linear"]]
        home, name = _defined_as(value)
        if not name:
            return []
        package = home.partition(".")[0]
        modules = [module for module, members in self._modules if members.get(name) is value]
        modules.sort(key=lambda each: (each.partition(".")[0] != package, each.count(".")))
        modules = [each for each in modules if is_library_namespace(dict_of(sys.modules[each]))]
        if imported(home, name) is value and home not in modules[:MOST_NAMES]:
            modules.insert(MOST_NAMES - 1, home)
        return [[module, name] for module in modules[:MOST_NAMES]]


def _defined_as(value: Any) -> tuple[str, str]:
    if is_a(value, type):
        return module_name_of(value), name_of(value)
    if type(value) is imported("torch", "dtype"):
        return "torch", str(value).removeprefix("torch.")
    if type(value) is imported("tensorflow", "DType"):
        return "tensorflow", value.name

    def text(attribute: str) -> str:
        found = dict_of(value).get(attribute, native_attribute(value, attribute))
        return found if type(found) is str else ""

    return text("__module__") or module_name_of(type(value)), text("__name__")
