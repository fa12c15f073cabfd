"""The programs that are checked. Each is valid for both Python and tsensor."""

from collections.abc import Callable
from dataclasses import dataclass

SHORT_SCRIPT = """import numpy as np

batch, features, hidden = 32, 100, 64
X = np.random.randn(batch, features)
W1, b1 = np.random.randn(features, hidden), np.zeros(hidden)
W2, b2 = np.random.randn(10, hidden), np.zeros(10)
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


def long_model(lines: int) -> str:
    """A file of about this many lines: distinct layers, each of them run."""
    parts = [
        f"{block(f'Block{i}')}x = Block{i}(64, 4)(x)\n"
        for i in range(lines // (block("").count("\n") + 1))
    ]
    return TORCH_IMPORTS + "x = torch.randn(2, 16, 64)\n" + "".join(parts)


def mistake(serial: int) -> str:
    return f"torch.ones(2, 3) @ torch.ones({1000 + serial}, 4)\n"


def words_of_mistake(serial: int) -> str:
    return f"3 and {1000 + serial} differ"


def repeated(text: str, count: int) -> str:
    """`text` for each number below `count`, which takes the place of `$`."""
    return "".join(text.replace("$", str(i)) for i in range(count))


def literal_table(lines: int) -> str:
    return "TABLE = [\n" + repeated('    ($, "name $", $.5, [1, 2, 3]),\n', lines) + "]\n"


def long_line(terms: int) -> str:
    products = repeated("data.x$ @ w, ", terms)
    return f"import torch, data\nw = torch.ones(3, 3)\nproducts = [{products}]\n"


def entries(lines: int) -> str:
    return "x = ones(4, 4)\n" + repeated("(x @ ones(4, $ + 1)).sum()\n", lines)


# It takes the whole of a file's budget.
SLOW_SCRIPT = f"""{TORCH_IMPORTS}

def calls(depth):
    return calls(depth - 1) + calls(depth - 1) if depth else 1


calls(40)
"""


def package(files: int) -> dict[str, str]:
    modules = {f"layers/block{i}.py": TORCH_IMPORTS + block(f"Block{i}") for i in range(files)}
    return modules | {"layers/__init__.py": repeated("from .block$ import Block$\n", files)}


def one_file(before: str, part: str, after: str = "") -> Callable[[int], dict[str, str]]:
    return lambda count: {"script.py": TORCH_IMPORTS + before + repeated(part, count) + after}


TEST = """
def test_$():
    assert Block(64, 4)(torch.ones(2, $ + 1, 64)).shape == (2, $ + 1, 64)
"""
TRY_BLOCK = """
try:
    x$ = torch.load("part$.pt")
except OSError:
    x$ = torch.zeros(3)
"""
# For each thing that is multiplied by ten, the smaller number of them and the files that hold so many.
SCALED = {
    "files": (50, package),
    "errors": (100, one_file("", "x$ = torch.ones(2, 3) @ torch.ones(4, $ + 1)\n")),
    "tests": (50, one_file(block("Block"), TEST)),
    "layers": (
        96,
        one_file(
            block("Block") + "model = nn.Sequential(\n",
            "    Block(64, 4),\n",
            ")\nmodel(torch.ones(2, 16, 64))\n",
        ),
    ),
    "`try` blocks": (500, one_file("", TRY_BLOCK)),
}


@dataclass(frozen=True)
class Network:
    """A script that leaves in `y` the output of a network, without computing any value."""

    name: str
    package: str
    text: str
    width: int

    def script(self, width: int) -> str:
        return f"{self.text}assert y.shape[-1] == {width}\n"


def transformer(name: str, kind: str, model: str, output: str, width: int) -> Network:
    text = f"""import torch
from transformers import {kind}Config, {model}

with torch.device("meta"):
    model = {model}({kind}Config())
    y = model(torch.zeros(1, 128, dtype=torch.long)).{output}
"""
    return Network(name, "transformers", text, width)


RESNET = """import torch
from torchvision.models import resnet50

with torch.device("meta"):
    y = resnet50()(torch.zeros(2, 3, 224, 224))
"""
KERAS_CNN = """import keras
from keras import layers

x = keras.Input((64, 64, 3))
for filters in (32, 64, 128):
    x = layers.Conv2D(filters, 3, padding="same", activation="relu")(x)
    x = layers.MaxPooling2D()(layers.BatchNormalization()(x))
y = layers.Dense(10)(layers.Dropout(0.5)(layers.Flatten()(x)))
"""
NETWORKS = [
    Network("ResNet-50", "torchvision", RESNET, 1000),
    transformer("Llama, 32 layers", "Llama", "LlamaForCausalLM", "logits", 32000),
    transformer("BERT", "Bert", "BertModel", "last_hidden_state", 768),
    Network("Keras CNN", "keras", KERAS_CNN, 10),
]
