# modes: static
import numpy as np


class Quantity:
    def __array_function__(self, function, types, args, kwargs):
        return np.ones(2)

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        return np.ones(2)


np.histogram2d(Quantity(), [1, 2])[1] + np.ones(3)
np.multiply.reduce(Quantity(), "axis")
