"""The programs that compare.py times. Each is valid for both Python and tsensor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kernel:
    """A statement to repeat, after some set-up that is not timed."""

    name: str
    setup: str
    statement: str
    repeats: int


def arrays(dtype: str = "float32", **shapes: tuple[int, ...]) -> str:
    lines = [
        f"{name} = np.random.randn(*{shape}).astype(np.{dtype})\n" for name, shape in shapes.items()
    ]
    return "import numpy as np\n" + "".join(lines)


def tensors(**shapes: tuple[int, ...]) -> str:
    lines = [f"{name} = torch.randn({shape})\n" for name, shape in shapes.items()]
    return "import torch\nimport torch.nn.functional as F\n" + "".join(lines)


SQUARES = arrays(a=(1024, 1024), b=(1024, 1024), row=(1024,), column=(1024, 1))
DOUBLES = arrays("float64", a=(1024, 1024), b=(1024, 1024))
STACKS = arrays(a=(64, 128, 64), b=(64, 64, 128), c=(64, 128, 64))

MATMUL = Kernel("matmul, 1024 x 1024 float32", SQUARES, "y = a @ b", 20)
NUMPY_KERNELS = [
    MATMUL,
    Kernel("matmul, float64", DOUBLES, "y = a @ b", 10),
    Kernel("batched matmul", STACKS, "y = a @ b", 100),
    Kernel("einsum", STACKS, "y = np.einsum('bqd,bkd->bqk', a, c, optimize=True)", 100),
    Kernel("broadcast arithmetic", SQUARES, "y = a * row + column", 300),
    Kernel("exp", SQUARES, "y = np.exp(a)", 500),
    Kernel("exp, float64", DOUBLES, "y = np.exp(a)", 200),
    Kernel("tanh", SQUARES, "y = np.tanh(a)", 500),
    Kernel("tanh, float64", DOUBLES, "y = np.tanh(a)", 200),
    Kernel("sum along axis 0", SQUARES, "y = a.sum(axis=0)", 1000),
    Kernel("sum along axis 1", SQUARES, "y = a.sum(axis=1)", 1000),
    Kernel("max along axis 0", SQUARES, "y = a.max(axis=0)", 1000),
    Kernel("max along axis 1", SQUARES, "y = a.max(axis=1)", 1000),
    Kernel("transposed copy", SQUARES, "y = np.ascontiguousarray(a.T)", 100),
    Kernel(
        "softmax",
        SQUARES,
        "e = np.exp(a - a.max(axis=1, keepdims=True)); y = e / e.sum(axis=1, keepdims=True)",
        100,
    ),
    Kernel("sort, one line", SQUARES, "y = np.sort(a, axis=None)", 30),
    Kernel("sort, 1024 lines", SQUARES, "y = np.sort(a, axis=1)", 80),
]
TORCH_KERNELS = [
    Kernel(
        "conv2d", tensors(x=(8, 64, 56, 56), w=(64, 64, 3, 3)), "y = F.conv2d(x, w, padding=1)", 10
    ),
    Kernel(
        "attention",
        tensors(q=(4, 8, 512, 64), k=(4, 8, 512, 64), v=(4, 8, 512, 64)),
        "y = F.scaled_dot_product_attention(q, k, v)",
        10,
    ),
]
SMALL_OPS = Kernel(
    "loop of small ops",
    """import numpy as np
X = np.stack([np.linspace(-1, 1, 64), np.linspace(-1, 1, 64) ** 2], axis=1)
y = X @ np.array([2.0, -3.0])
w = np.zeros(2)
""",
    "w -= 0.5 * X.T @ (X @ w - y) / len(X)",
    50_000,
)

SHORT_SCRIPT = """import numpy as np

batch, features, hidden = 32, 100, 64
X = np.random.randn(batch, features)
W1, b1 = np.random.randn(features, hidden), np.zeros(hidden)
W2, b2 = np.random.randn(hidden, 10), np.zeros(10)
H = np.maximum(X @ W1 + b1, 0)
scores = np.exp(H @ W2 + b2)
P = scores / scores.sum(axis=1, keepdims=True)
print(P.shape)
"""

TORCH_IMPORTS = "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F\n"


def block(name: str) -> str:
    return f"""

class {name}(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.before, self.after = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x):
        B, T, C = x.shape
        q, k, v = self.qkv(self.before(x)).split(C, dim=2)
        q = q.view(B, T, self.heads, C // self.heads).transpose(1, 2)
        k = k.view(B, T, self.heads, C // self.heads).transpose(1, 2)
        v = v.view(B, T, self.heads, C // self.heads).transpose(1, 2)
        weights = F.softmax(q @ k.transpose(-2, -1) / k.size(-1) ** 0.5, dim=-1)
        x = x + self.mix((weights @ v).transpose(1, 2).contiguous().view(B, T, C))
        return x + self.mlp(self.after(x))
"""


def gpt(layers: int) -> str:
    """GPT-3's sizes, on PyTorch's meta device."""
    return f"""{TORCH_IMPORTS}{block("Block")}

with torch.device("meta"):
    blocks = [Block(12288, 96) for _ in range({layers})]
    model = nn.Sequential(nn.Embedding(50257, 12288), *blocks, nn.Linear(12288, 50257))
    logits = model(torch.zeros(1, 2048, dtype=torch.long))
assert logits.shape == (1, 2048, 50257)
"""


def long_model(lines: int) -> str:
    """A file of about this many lines: distinct layers, each of them run."""
    parts = [
        f"{block(f'Block{i}')}x = Block{i}(64, 4)(x)\n"
        for i in range(lines // (block("").count("\n") + 1))
    ]
    return TORCH_IMPORTS + "x = torch.randn(2, 16, 64)\n" + "".join(parts)
