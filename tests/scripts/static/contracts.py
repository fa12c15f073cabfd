# modes: static
from dataclasses import dataclass
from typing import Optional

import jax.numpy as jnp
import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Array, Bool, Float, Int, Shaped
from torch import Tensor, nn

from company.data import load


def outer(a: Float[Tensor, "n"], b: Float[Tensor, "m"]) -> Float[Tensor, "n m"]:
    return a[:, None] * b[None, :]


def outer_swapped(a: Float[Tensor, "n"], b: Float[Tensor, "m"]) -> Float[Tensor, "n m"]:
    return a[None, :] * b[:, None]  # error: contract-violation


def differences(x: Float[np.ndarray, "n"]) -> Float[np.ndarray, "n-1"]:
    return x[1:] - x[:-1]


def off_by_one(x: Float[np.ndarray, "n"]):
    return x[1:] @ x  # error: inner-size-mismatch


def padded(x: Float[Tensor, "B T"]) -> Float[Tensor, "B T+2"]:
    return F.pad(x, (1, 1))


def shifted(x: Float[Tensor, "B T C"]):
    longer = torch.cat([x, x[:, :1]], dim=1)
    return longer + x  # error: broadcast-mismatch


def any_batch(x: Float[Tensor, "*batch D"], w: Float[Tensor, "D K"]) -> Float[Tensor, "*batch K"]:
    return x @ w


def wrong_last(x: Float[Tensor, "*batch D"], w: Float[Tensor, "D K"]) -> Float[Tensor, "*batch D"]:
    return x @ w  # error: contract-violation


def normalise(x: Float[Tensor, "... D"]) -> Float[Tensor, "... D"]:
    return x / x.norm(dim=-1, keepdim=True)


def add(a: Float[Array, "#n d"], b: Float[Array, "#n d"]):
    return a + b


def anonymous(a: Float[Tensor, "_ 3"], b: Float[Tensor, "_ 3"]):
    return torch.cat([a, b])


def masked(x: Float[Tensor, "B T"], mask: Optional[Bool[Tensor, "B T"]] = None):
    if mask is not None:
        x = x.masked_fill(mask, 0.0)
    return x


def assumes_width(x: Float[Tensor, "B C"]):
    y = nn.Linear(768, 10)(x)  # shape: [B, 10]
    return y, nn.Linear(512, 10)(x)  # error: inner-size-mismatch


def pooled(x: Float[Tensor, "B 3 H W"]) -> Float[Tensor, "B 8 H//2 W//2"]:
    return F.max_pool2d(nn.Conv2d(3, 8, 3, padding=1)(x), 2)


def logits_loss(logits: Float[Tensor, "B T V"], labels: Int[Tensor, "B T"]):
    fine = F.cross_entropy(logits.view(-1, logits.size(-1)), labels.view(-1))
    return fine + F.cross_entropy(logits, labels)  # error: size-mismatch


def pair(x: Shaped[Array, "a b"]) -> tuple[Shaped[Array, "a"], Shaped[Array, "b"]]:
    return x.sum(0), x.sum(1)  # error: contract-violation


def quoted(x: "Float[Tensor, 'B D']"):
    return x @ x  # error: inner-size-mismatch


def annotated_local(x: Float[Tensor, "B T D"]):
    scores: Float[Tensor, "B T T"] = x @ x.mT
    summary: Float[Tensor, "B T"] = x.mean(1)  # error: contract-violation
    return scores, summary


Images = Float[Tensor, "B 3 32 32"]


def aliased(x: Images):
    return nn.Linear(1024, 10)(x.flatten(1))  # error: inner-size-mismatch


@dataclass
class Batch:
    tokens: Int[Tensor, "B T"]
    weights: Float[Tensor, "B T"]


def uses_batch(batch: Batch):
    return batch.weights @ batch.weights  # error: inner-size-mismatch


class Attention(nn.Module):
    def __init__(self, width: int, heads: int):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Float[Tensor, "B T C"]) -> Float[Tensor, "B T C"]:
        B, T, C = x.shape
        q, k, v = (
            each.view(B, T, self.heads, C // self.heads).transpose(1, 2)
            for each in self.qkv(x).split(C, dim=2)
        )
        y = (q @ k.transpose(-2, -1)).softmax(-1) @ v
        return self.out(y.transpose(1, 2).contiguous().view(B, T, C))


good = Batch(torch.zeros(2, 5, dtype=torch.long), torch.ones(2, 5))
bad = Batch(torch.zeros(2, 5, dtype=torch.long), torch.ones(2, 4))  # error: contract-violation
add(jnp.ones((1, 3)), jnp.ones((4, 3)))
add(jnp.ones((2, 3)), jnp.ones((4, 3)))  # error: contract-violation
anonymous(torch.ones(2, 3), torch.ones(5, 3))
outer(torch.ones(3, dtype=torch.long), torch.ones(2))  # error: contract-violation
outer(torch.ones(3, 1), torch.ones(2))  # error: contract-violation
normalise(torch.ones(2, 3, 4))  # shape: [2, 3, 4]

features: Float[Tensor, "N 20"] = load()
features @ torch.ones(20, 3)  # shape: [N, 3]
features @ torch.ones(21, 3)  # error: inner-size-mismatch
