# modes: static
# Text and names that are not known may bind any global.
import os

import numpy as np

width = 2
eval(os.environ.get("EXPRESSION", "0"))
a = np.ones(width)  # shape: [2]
globals()[os.environ.get("KEY", "other")] = 3
b = np.ones((width, 1))  # shape: [?, 1]

width = 2
sizes = alias = [4]
exec(os.environ.get("CODE", ""))
c = np.ones((width, 1))  # shape: [?, 1]
d = np.ones(len(alias))  # shape: [?]

width = 2
exec(os.environ.get("CODE", ""), {})
e = np.ones(width)  # shape: [2]


def hidden():
    exec("width = 5")
    return eval("width")


# It is 5 up to Python 3.12, and 2 after.
f = np.ones((hidden(), 1))  # shape: [?, 1]
