# modes: static
# What einops makes of a failed value is of the file's own library, so one mistake gives one report.
import torch
import torch.nn.functional as F
from einops.layers.torch import Rearrange

split = Rearrange("b n (h d) -> b h n d", h=2)
failed = torch.ones(2, 3, 4) @ torch.ones(5, 6)  # error: inner-size-mismatch
query, key = map(split, (failed, failed))
F.normalize(query, dim=-1)
