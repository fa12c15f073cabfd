# modes: static
# The builtins keep what is certain about partly known values, and claim nothing more.
import copy
import dataclasses
import math
import random

import torch
from jaxtyping import Float
from somewhere import anything

x: Float[torch.Tensor, "B T"]
B, T = x.shape

torch.zeros(len(range(T)), math.prod(x.shape), sum([B, B]))  # shape: [T, B*T, 2*B]
torch.zeros(max(T, 0), min(T, T + 1), abs(B), int(B))  # shape: [T, T, B, B]
torch.zeros([B, T][::-1] + [2] * 2)  # shape: [T, B, 2, 2]
torch.zeros((3, 3, 3)[anything], {"a": 4, "b": 4}[anything])  # shape: [3, 4]
torch.zeros((3, 4)[anything], {"a": 4}.get(anything, 5))  # shape: [?, ?]
torch.zeros(sorted([B, T]))  # shape: [?, ?]
torch.zeros(random.randint(1, 9), random.choice([2, 2]), len(str(B)))  # shape: [?, 2, ?]
torch.zeros(10**30, round(anything), math.ceil(T / 2.5))  # shape: [?, ?, ?]

sizes = [2, 3]
sizes.extend(anything)
torch.zeros(sizes[1], sizes[-1], len(sizes))  # shape: [3, ?, ?]
sizes.insert(anything, 9)
torch.zeros(sizes[0], 1)  # shape: [?, 1]

table = {"width": 8}
table[anything] = 16
torch.zeros(int(table["width"]), int(table["other"]))  # shape: [?, ?]

buckets = [[], []]
buckets[anything].append(torch.zeros(2))
torch.stack(buckets[0])

for width, _ in zip([4, 4], anything):
    torch.zeros(width)  # shape: [4]
for position, row in enumerate(x):
    row  # shape: [T]


@dataclasses.dataclass
class Config:
    width: int = 8
    depth: int = 2


torch.zeros(int(Config(**anything).width), Config(anything).depth)  # shape: [?, 2]
torch.zeros(copy.deepcopy(Config(T)).width)  # shape: [T]
