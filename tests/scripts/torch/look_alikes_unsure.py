# Values that may be of any class draw no complaint about their members.
# modes: static
import numpy as np
import torch
from somewhere import Picture, anything, maybe_frozen
from torch import nn

np.exp(anything()).unsqueeze(0)
np.argmax(anything(), 1).cpu()
(anything() + np.ones(3)).cpu()
anything().view(2, 3).astype(float)
np.array([anything()], dtype=object)[0].cuda()


def width(image):
    if isinstance(image, Picture):
        return image.size[0]
    return image.shape[-1]


width(torch.ones(3, 4))
layer = nn.Linear(3, 4)
with maybe_frozen():
    layer(torch.ones(3)).numpy()
frozen = nn.Linear(3, 4)
maybe_frozen(frozen.weight, frozen.bias)
frozen(torch.ones(3)).numpy()
layer.weight = anything().contiguous()
chosen = nn.Parameter(torch.ones(4)) if anything() else torch.ones(4)
layer.bias = chosen


class Renamed(nn.Module):
    def __init__(self):
        super(anything(), self).__init__()
        self.layer = nn.ReLU()


Renamed()
np.array(anything(), dtype=np.float32).ravel().unsqueeze(0)  # error: invalid-type
torch.from_numpy(anything()).view(-1).astype(float)  # error: invalid-type
