# modes: static
import random

import torch
from torch import nn

narrow, wide = nn.Linear(40, 50), nn.Linear(40, 60)
net = nn.Sequential(nn.Linear(30, 40))
net.head = narrow if random.random() < 0.5 else wide
net.double()
certain = net[0].weight  # shape: [40, 30] float64
perhaps = narrow.weight  # shape: [50, 40] ?
net.eval()
net[0](torch.ones(2, 30))  # error: dtype-mismatch

# A long range among the indices is an array of its numbers.
scores = torch.ones(1000, 10)
picked = scores[range(999, 0, -2), 3]  # shape: [500] float32
scores[range(1001), 3] = 0  # error: index-out-of-range
