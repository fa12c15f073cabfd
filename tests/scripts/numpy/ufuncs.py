import numpy as np

# `dtype` is that of the result, which need not be that of the operand.
spectrum = np.fft.rfft(np.ones(16))
np.abs(spectrum, dtype=np.float64)  # shape: [9] float64
np.isnan(np.ones(2), dtype=bool)  # shape: [2] bool
np.logical_not(np.ones(2), dtype=bool)  # shape: [2] bool
np.less(np.ones(2), 1, dtype=bool)  # shape: [2] bool
np.add(np.ones(2, bool), True, dtype=int)  # shape: [2] int64

# A store through `flat` repeats its values, and reaches an array of any layout.
grid = np.zeros((2, 3))
grid.flat[:] = [1, 2]
grid.T.flat[1] = 7
grid.flat[[0, 5]] += 2
assert grid.tolist() == [[3, 2, 1], [7, 1, 4]]
assert list(grid.flat)[3] == grid.flat[3] == 7 and len(grid.flat) == 6
assert (grid.flat == 1).sum() == 2
assert np.array(grid, copy=False).shape == (2, 3)

np.sqrt(np.ones(2, int), dtype=int)  # error: dtype-mismatch
