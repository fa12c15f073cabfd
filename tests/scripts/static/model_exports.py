# modes: static
# A model's own imports and helpers are no part of the library.
import jax
import numpy as np
import torch
from jax import numpy as jnp

a = jax.numpy.ones(3)  # shape: [3] float32
b = jnp.ones(3).at[0].set(1.0)  # shape: [3] float32
c = jax.lax.acos(b)  # shape: [3] float32
d = torch.ones(torch.nn.init._calculate_correct_fan(torch.ones(2, 5), "fan_in"))  # shape: [5]

if hasattr(torch.nn, "F"):
    rows = 2
else:
    rows = 3
e = np.ones(rows)  # shape: [?]
f = np.ones(2 if hasattr(torch, "_blank") else 3)  # shape: [?]
g = np.ones(2 if hasattr(torch, "_methods") else 3)  # shape: [?]
h = np.ones(2 if hasattr(np, "builtins") else 3)  # shape: [?]
