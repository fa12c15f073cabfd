# modes: static
# Each arm binds its own globals, in its own order.
import os

import numpy as np

a0 = a1 = a2 = a3 = a4 = a5 = a6 = a7 = a8 = a9 = a10 = a11 = a12 = a13 = np.ones(1)
kept = changed = np.ones(2)
if os.environ.get("WIDE"):
    first = np.ones((3, 4))
    if os.environ.get("DEEP"):
        only_here = np.ones(7)
        second = np.ones((5, 6))
    else:
        second = np.ones((5, 8))
    changed = np.ones(3)
else:
    changed  # shape: [2]
    second = np.ones((5, 9))
    only_there = np.ones(6)
    first = np.ones((3, 2))

kept  # shape: [2]
changed  # shape: [?]
first  # shape: [3, ?]
second  # shape: [5, ?]
only_here  # shape: [7]
only_there  # shape: [6]
