"""Shows what the tsensor program makes of a running program's tensors.

`clarify` names the operands of a failure, `explain` shows the shapes of each statement, and
`%load_ext tsensor` checks each cell of a notebook before it runs.
"""

from tsensor._blocks import clarify, explain
from tsensor._extension import load_ipython_extension, unload_ipython_extension

__all__ = ["clarify", "explain", "load_ipython_extension", "unload_ipython_extension"]
