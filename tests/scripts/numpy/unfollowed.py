# modes: static
# What the models do not follow must draw no error and leave no stale values.
import numpy as np
import torch

ragged = np.empty(2, dtype=object)
ragged[0], ragged[1] = [1, 2, 3], np.ones((2, 2))
assert len(ragged[0]) == 3
ragged[1][0, 1]

point = np.dtype([("x", float), ("y", float), ("tag", "i4")])
points = np.array([(1, 2, 0), (3, 4, 1)], dtype=point)
assert points.shape == (2,)
points[["x", "y"]][0][1]
assert np.zeros(3, "2f8").shape == (3, 2)


def initials(labels):
    return [(len(name), name[0]) for name in np.unique(labels)]


names = np.array(["ab", "cde"])
assert len(names[1]) == 3 and names[0][1:].upper() == "B"
np.random.choice(names)[0]


class Tagged(np.ndarray):
    pass


assert isinstance(np.ones(3).view(Tagged) * 2, Tagged)

target = np.zeros(2)
np.add(np.ones(2), 1, target, subok=False)
assert target[0] == 2
filled = np.zeros((2, 2))
filled.flat = [1, 2, 3, 4]
assert filled[1, 0] == 3

cube = np.ones((3, 4, 5))
np.matmul(cube, cube, axes=[(-2, -1), (-1, -2), (1, 2)])
np.testing.assert_raises(ZeroDivisionError, np.arange, 0, 1, 0)

# NumPy hands these back as PyTorch's tensors.
torch.relu(np.exp(torch.ones(2, 3)))
torch.relu(np.clip(torch.ones(2, 3), 0, 1))
torch.relu(np.asarray(torch.ones(2, 3)))  # error: invalid-type
