# modes: static
# Calls that run on some releases of NumPy 2 and not on others. All of them run on 2.0.
import numpy as np

np.cross(np.ones((4, 2)), np.ones((4, 2)))  # shape: [4]
np.cross(np.ones(2), np.ones(3))  # shape: [3] # note: undecided
totals = np.zeros(3)
totals[0] = np.ones((1, 4)) @ np.ones((4, 1))  # note: undecided
float(totals[:1])  # note: undecided
np.fromiter([np.ones(1), np.ones(1)], float)  # shape: [2]
np.where(np.array(True))[0]  # shape: [1]
np.bincount([1, 2], minlength=None)  # shape: [3]
np.convolve([1, 2, 3], [1, 1], mode="s")  # shape: [3]
np.full(2, -1, np.uint8)  # shape: [2] uint8
totals += np.linalg.eig(np.eye(3))[0]

# These fail on every one.
np.cross(np.ones(4), np.ones(4))  # error: size-mismatch
totals[0] = [1.0]  # error: store-mismatch
np.convolve([1, 2, 3], [1, 1], mode="wide")  # error: invalid-argument
np.array(totals, np.float32, copy=False)  # error: invalid-argument
np.asarray([1, 2], copy=False)  # error: invalid-argument
