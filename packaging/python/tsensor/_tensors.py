"""The shapes, dtypes and devices of the libraries' tensors. Their data stays where it is."""

import math
from typing import Any

from tsensor._origins import is_library_class
from tsensor._plain import (
    ancestry_of,
    class_member,
    imported,
    is_a,
    is_exactly,
    module_name_of,
    name_of,
)

# Integers that serve as indices, axes or sizes come in small tensors.
MOST_VALUES = 64

Facts = dict[str, Any]


def tensor_facts(value: object) -> Facts | None:
    """None for anything but a dense tensor. `values`, `class`, `attributes` and `base`, the tensor
    that this is a view of, are Python's own objects."""
    if is_a(value, array := imported("numpy", "ndarray")):
        return _array_facts(value, array)
    if is_a(value, scalar := imported("numpy", "generic")):
        return _array_facts(value, scalar)
    if is_a(value, imported("torch", "Tensor")):
        # Otherwise a subclass's or a mode's `__torch_function__` would hear of each read.
        with imported("torch._C", "DisableTorchFunction")():
            return _torch_facts(value)
    classes = {
        (module_name_of(cls).partition(".")[0], name_of(cls)) for cls in ancestry_of(type(value))
    }
    if classes & {("jax", "Tracer"), ("jax", "ArrayImpl"), ("jaxlib", "ArrayImpl")}:
        return _jax_facts(value) if is_library_class(type(value)) else None
    if classes & {("tensorflow", "Tensor"), ("tensorflow", "Variable")}:
        return _tensorflow_facts(value) if is_library_class(type(value)) else None
    return None


def _read(base: type, value: object, name: str) -> Any:
    """The attribute as the library defines it, whatever a subclass does."""
    return class_member(base, name).__get__(value)


def _has_few_values(shape: list[int]) -> bool:
    return 0 < math.prod(shape) <= MOST_VALUES


def _array_facts(value: object, base: type) -> Facts:
    shape, dtype = list(_read(base, value, "shape")), _read(base, value, "dtype")
    is_scalar = base is imported("numpy", "generic")
    is_plain = is_exactly(value, base, imported("numpy", "memmap"))
    facts = {
        "library": "numpy",
        "shape": shape,
        "dtype": "string" if dtype.kind == "U" else dtype.name,
        "is_contiguous": _read(base, value, "flags").c_contiguous,
        "is_subclass": not (is_library_class(type(value)) if is_scalar else is_plain),
        "base": _read(base, value, "base"),
    }
    if dtype.kind in "biu" and _has_few_values(shape) and facts["base"] is None:
        facts["values"] = _read(base, value, "tolist")()
    return facts


def _torch_facts(value: object) -> Facts | None:
    base, parameter = imported("torch", "Tensor"), imported("torch.nn", "Parameter")
    is_lazy = is_a(value, imported("torch.nn.parameter", "UninitializedTensorMixin"))
    if is_lazy or _read(base, value, "is_nested"):
        return None
    if _read(base, value, "layout") is not imported("torch", "strided"):
        return None
    # Under a compiler a size may be a symbol.
    shape = [size if type(size) is int else None for size in _read(base, value, "shape")]
    facts = {
        "library": "torch",
        "shape": shape,
        "dtype": str(_read(base, value, "dtype")).removeprefix("torch."),
        "device": _read(base, value, "device").type,
        "is_subclass": not is_exactly(value, base, parameter),
        "attributes": {name: _read(base, value, name) for name in ("requires_grad", "is_leaf")},
        "base": _read(base, value, "_base"),
    }
    if facts["is_subclass"] or None in shape:
        return facts
    if type(value) is parameter:
        facts["class"] = parameter
    is_integral = facts["dtype"].startswith(("bool", "int", "uint"))
    is_at_hand = facts["device"] == "cpu" and facts["base"] is None
    if not _read(base, value, "is_contiguous")():
        facts["strides"] = list(_read(base, value, "stride")())
    elif is_integral and is_at_hand and _has_few_values(facts["shape"]):
        facts["values"] = _read(base, value, "tolist")()
    return facts


def _jax_facts(value: Any) -> Facts:
    return {
        "library": "jax",
        "shape": [size if type(size) is int else None for size in value.shape],
        "dtype": value.dtype.name,
        "is_weak": bool(value.weak_type),
    }


def _tensorflow_facts(value: Any) -> Facts:
    shape = value.shape
    facts = {
        "library": "tensorflow",
        "shape": None if getattr(shape, "rank", 0) is None else list(shape),
        # Keras's variables give theirs as text.
        "dtype": getattr(value.dtype, "name", value.dtype),
    }
    if is_a(value, variable := imported("tensorflow", "Variable")):
        facts["class"] = variable
    return facts
