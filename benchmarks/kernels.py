"""The statements that running.py times. Each is valid for both Python and tsensor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kernel:
    """A statement to repeat, after some set-up that is not timed."""

    name: str
    setup: str
    statement: str
    repeats: int
    # The most that it may take, as a multiple of the library's time.
    limit: float = 2

    @property
    def package(self) -> str:
        return "torch" if "import torch" in self.setup else "numpy"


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
INTEGERS = SQUARES + "i = (a * 1000).astype(np.int32)\nmask = a > 0\n"

LARGE = [
    Kernel("matmul, 1024 x 1024 float32", SQUARES, "y = a @ b", 20, limit=1.2),
    Kernel("matmul, float64", DOUBLES, "y = a @ b", 10),
    Kernel("batched matmul", STACKS, "y = a @ b", 100),
    Kernel("einsum", STACKS, "y = np.einsum('bqd,bkd->bqk', a, c, optimize=True)", 100),
    Kernel("broadcast arithmetic", SQUARES, "y = a * row + column", 300),
    Kernel("exp", SQUARES, "y = np.exp(a)", 500),
    Kernel("exp, float64", DOUBLES, "y = np.exp(a)", 200),
    Kernel("tanh", SQUARES, "y = np.tanh(a)", 500),
    Kernel("tanh, float64", DOUBLES, "y = np.tanh(a)", 200),
    Kernel("sin and cos", SQUARES, "s = np.sin(a); y = np.cos(a)", 100),
    Kernel("sum along axis 0", SQUARES, "y = a.sum(axis=0)", 1000),
    Kernel("sum along axis 1", SQUARES, "y = a.sum(axis=1)", 1000),
    Kernel("max along axis 0", SQUARES, "y = a.max(axis=0)", 1000),
    Kernel("max along axis 1", SQUARES, "y = a.max(axis=1)", 1000),
    Kernel("sum of int32", INTEGERS, "y = i.sum(axis=1)", 300),
    Kernel("max of int32", INTEGERS, "y = i.max(axis=1)", 1000),
    Kernel("count of a mask", INTEGERS, "y = mask.sum(axis=0)", 300),
    Kernel("arithmetic on int32", INTEGERS, "y = i * i + 1", 300),
    Kernel("transposed operands", SQUARES, "y = a.T + b.T", 300),
    Kernel("transposed copy", SQUARES, "y = np.ascontiguousarray(a.T)", 100),
    Kernel(
        "softmax",
        SQUARES,
        "e = np.exp(a - a.max(axis=1, keepdims=True)); y = e / e.sum(axis=1, keepdims=True)",
        100,
    ),
    Kernel("sort, one line", SQUARES, "y = np.sort(a, axis=None)", 30),
    Kernel("sort, 1024 lines", SQUARES, "y = np.sort(a, axis=1)", 80),
    Kernel("argsort, one line", SQUARES, "y = np.argsort(a, axis=None)", 10),
    Kernel("argsort, 1024 lines", SQUARES, "y = np.argsort(a, axis=1)", 20),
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
    "a step of gradient descent",
    """import numpy as np
X = np.stack([np.linspace(-1, 1, 64), np.linspace(-1, 1, 64) ** 2], axis=1)
y = X @ np.array([2.0, -3.0])
w = np.zeros(2)
""",
    "w -= 0.5 * X.T @ (X @ w - y) / len(X)",
    50_000,
    limit=0.5,
)
