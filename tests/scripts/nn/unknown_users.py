# What code that is not seen may do with a layer.
# modes: static
import torch
from somewhere import Trainer
from torch import nn

model = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4))
Trainer().fit(model)
model[0].weight  # shape: [4, 3] ?
model[1].num_batches_tracked  # shape: [] int64
model(torch.ones(2, 3, dtype=torch.float16, device="cuda")).cpu().numpy()
model(torch.ones(2, 5))  # error: inner-size-mismatch


class Extensible(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(3, 4)
        self.steps, self.heads = nn.Sequential(), nn.ModuleDict()
        self.scales = nn.ParameterList()

    def forward(self):
        features = self.stem(torch.ones(2, 3, device="cuda"))  # shape: [2, 4]
        self.steps(features) @ torch.ones(9)
        self.heads["main"](features)
        torch.stack(list(self.scales))
        return features @ torch.ones(9)  # error: inner-size-mismatch
