import contextlib
import unittest

import numpy as np
import pytest

row, column = np.ones(3), np.ones(4)
with pytest.raises(ValueError) as caught:
    row + column
assert isinstance(caught.value, ValueError)
pytest.raises(ValueError, np.dot, row, column)
with contextlib.suppress(ValueError):
    row @ column


class Case(unittest.TestCase):
    def test_mismatch(self):
        with self.assertRaises(ValueError):
            row + column
        self.assertEqual(row.shape, (3,))


Case().test_mismatch()
row + column  # error: broadcast-mismatch
