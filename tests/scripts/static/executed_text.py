# Text that is known is run, and variables can be read and set by name.
import os.path
import sys
from pathlib import Path

import numpy as np

width = 2
exec("width += 1")
assert width == 3 and eval(" width * 2") == 6 and eval("'text'") == "text"
assert eval("a + b", {"a": 1}, {"b": 2}) == 3
assert eval(compile("width", "name", "eval")) == 3

names = {"a": 1}
exec("b = a + 1\ndef triple(x):\n    return 3 * x", names)
assert names["b"] == 2 and names["triple"](2) == 6 and "b" not in globals()

globals()["depth"] = 5
globals().update(height=6)
assert depth == 5 and height == 6 and globals().get("missing", 7) == 7
assert vars()["depth"] == 5 and locals()["depth"] == 5
del globals()["height"]
assert "height" not in globals()
setattr(sys.modules[__name__], "depth", 8)
assert depth == 8


def arguments(a, b=2):
    return dict(locals())


def scaled(factor):
    exec("depth = 0")
    return [eval(text) for text in ["factor * width"]]


assert arguments(1) == {"a": 1, "b": 2}
assert scaled(2) == [6] and depth == 8

assert os.path.normpath("a/./b/../../../c//") == "../c" and os.path.abspath("/a/../..") == "/"
assert str(Path("./a//b/") / "c") == "a/b/c" and str(Path("/a/b/c").parents[1]) == "/a"
assert Path(__file__).name == "executed_text.py" and Path(__file__).is_absolute()
x = eval("np.ones((width, depth))")  # shape: [3, 8]
