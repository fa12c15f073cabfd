# modes: static
import os
import random

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel as DDP


def unknown(name):
    return bool(os.environ.get(name))


class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.body = nn.Linear(width, 8)
        self.norm = nn.LayerNorm(8) if unknown("NORM") else None

    def forward(self, x):
        x = self.body(x)  # error: inner-size-mismatch
        return x if self.norm is None else self.norm(x)


ddp = unknown("RANK")
model = Net(4)
if ddp:
    model = DDP(model)
model(torch.ones(2, 4))  # shape: [2, 8]
raw = model.module if ddp else model
raw.body.weight  # shape: [8, 4]
model(torch.ones(2, 5))

# One of two classes, or of two functions.
kind = nn.ReLU if unknown("RELU") else nn.Tanh
kind()(torch.ones(3, 2))  # shape: [3, 2]
reduce = torch.sum if unknown("SUM") else torch.mean
reduce(torch.ones(3, 2), dim=0)  # shape: [2]

# A failure counts only if it happens whichever the object is.
heads = {"a": nn.Linear(4, 2), "b": nn.Linear(6, 2)}
heads[os.environ.get("HEAD", "a")](torch.ones(1, 4))  # shape: [1, 2]
heads[os.environ.get("HEAD", "a")](torch.ones(1, 5))  # error: inner-size-mismatch
blocks = [nn.Linear(4, 4) for _ in range(12)]
random.choice(blocks)(torch.ones(7, 4))  # shape: [7, 4]

mask = torch.ones(3) if unknown("MASK") else None
if mask is not None:
    mask + torch.ones(4)  # error: broadcast-mismatch


class Box:
    def __init__(self):
        self.size = 2
        self.fixed = 5


# A write reaches each of them, and changes nothing else.
first, second = Box(), Box()
(first if unknown("FIRST") else second).size = 3
np.ones((first.size, second.size, first.fixed))  # shape: [?, ?, 5]

# Two names for one list on one path are not two names for it on the other.
if unknown("SHARED"):
    left = right = []
else:
    left, right = [], []
left.append(1)
np.ones((len(left), len(right)))  # shape: [1, ?]

# What a loop of unknown length makes stands for many objects.
boxes = []
for _ in range(int(os.environ.get("COUNT", "2"))):
    boxes.append(Box())
np.ones(boxes[0].fixed)  # shape: [5]
boxes[0].size = 7
np.ones(boxes[1].size)  # shape: [?]

# Past the cap they escape, and a write through any Unknown may reach them.
many = [Box() for _ in range(100)]
many[random.randrange(100)].size = 9
np.ones((many[3].size, many[3].fixed))  # shape: [?, 5]
