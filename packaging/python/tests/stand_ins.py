"""Classes that show the module as much of NumPy and PyTorch as it looks at, and a way to run cells."""

import contextlib
import linecache
import sys
import unittest
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any
from unittest import mock


def _stored(name: str) -> property:
    return property(lambda self: object.__getattribute__(self, "facts")[name])


class Dense:
    shape, dtype, base, flags, device = map(_stored, ("shape", "dtype", "base", "flags", "device"))
    facts: dict[str, Any]

    def __matmul__(self, other: Any) -> Any:
        if self.shape[-1] != other.shape[0]:
            raise ValueError("the sizes differ")
        return type(self)(*self.shape[:-1], *other.shape[1:])

    def __setitem__(self, index: object, value: object) -> None:
        raise IndexError("out of range")

    def refuse(self, error: Exception) -> None:
        raise error

    def tolist(self) -> Any:
        return self.facts["values"]


class ndarray(Dense):
    def __init__(self, *shape: int, values: Any = None, base: Any = None) -> None:
        kind, name = ("f", "float64") if values is None else ("i", "int64")
        dtype, flags = SimpleNamespace(kind=kind, name=name), SimpleNamespace(c_contiguous=True)
        self.facts = {
            "shape": shape,
            "dtype": dtype,
            "flags": flags,
            "base": base,
            "values": values,
        }


class Tensor(Dense):
    is_nested = requires_grad = property(lambda self: False)
    is_leaf = property(lambda self: True)
    layout = _base = property(lambda self: None)

    def __init__(self, *shape: int, device: str = "cpu", dtype: str = "float32") -> None:
        self.facts = {
            "shape": shape,
            "dtype": f"torch.{dtype}",
            "device": SimpleNamespace(type=device),
        }

    def is_contiguous(self) -> bool:
        return True


class Parameter(Tensor):
    pass


class Module:
    def __init__(self, **members: Any) -> None:
        self.training = True
        self._forward_hooks: dict[int, Any] = {}
        self._parameters = {name: it for name, it in members.items() if isinstance(it, Parameter)}
        self._modules = {name: it for name, it in members.items() if isinstance(it, Module)}


class Linear(Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(weight=Parameter(outputs, inputs), bias=Parameter(outputs))


class Sequential(Module):
    def __init__(self, *layers: Module) -> None:
        super().__init__(**{str(number): layer for number, layer in enumerate(layers)})


def _library(name: str, *classes: type, **members: object) -> ModuleType:
    module = ModuleType(name)
    for cls in classes:
        cls.__module__ = name
    vars(module).update({cls.__name__: cls for cls in classes}, **members)
    return module


NN = _library("torch.nn", Module, Parameter, Linear, Sequential)
LIBRARIES = {
    "numpy": _library("numpy", ndarray),
    "torch": _library("torch", Tensor, strided=None, nn=NN),
    "torch._C": _library("torch._C", DisableTorchFunction=contextlib.nullcontext),
    "torch.nn": NN,
}
# These methods are to pass for a library's.
for _method in (Dense.__matmul__, Dense.__setitem__, Dense.refuse):
    setattr(Dense, _method.__name__, FunctionType(_method.__code__, vars(LIBRARIES["numpy"])))


class NotebookTest(unittest.TestCase):
    """Runs text as a notebook's cells, with the stand-ins imported."""

    def setUp(self) -> None:
        notebook = ModuleType("notebook")
        patch = mock.patch.dict(sys.modules, LIBRARIES | {"notebook": notebook})
        patch.start()
        self.addCleanup(patch.stop)
        self.variables = vars(notebook)
        self.run_cell("import numpy as np, torch, tsensor\nfrom numpy import ndarray as array")

    def run_cell(self, text: str) -> None:
        name = f"cell-{len(linecache.cache)}"
        linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
        exec(compile(text, name, "exec"), self.variables)  # noqa: S102
