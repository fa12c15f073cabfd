"""Telling the user's code from that of libraries."""

import os
import sys
from typing import Any

from tsensor._plain import dict_of, module_name_of

# These are libraries wherever they lie, as in an editable install.
LIBRARIES = {"IPython", "jax", "jaxlib", "keras", "numpy", "pandas", "tensorflow", "torch"}
STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep


def is_installed(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_standard(path: str) -> bool:
    return (path + os.sep).startswith(STANDARD_FOLDER) and not is_installed(path)


def is_library_namespace(variables: dict[str, Any]) -> bool:
    """Whether these are the globals of a library's module."""
    name, file = variables.get("__name__"), variables.get("__file__")
    package = name.partition(".")[0] if type(name) is str else ""
    if package in LIBRARIES or package == __package__:
        return True
    if type(file) is str:
        return is_installed(file) or is_standard(file)
    return package in sys.stdlib_module_names and package != "__main__"


def is_library_class(cls: type) -> bool:
    name = module_name_of(cls)
    # A native module need not be registered under the name that its classes give.
    module = sys.modules.get(name, sys.modules.get(name.partition(".")[0]))
    return is_library_namespace({"__name__": name} if module is None else dict_of(module))
