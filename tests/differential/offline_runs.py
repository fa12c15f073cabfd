"""Runs whole programs under the real libraries, briefly, on stand-ins for what they would download.

Each line of standard input is `{"folder": ..., "words": [script, argument...]}`. Each line of
output is null if that program ran, and otherwise its exception.
"""

import ast
import contextlib
import functools
import importlib
import itertools
import json
import os
import re
import signal
import socket
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

SAMPLES = 200
MOST_STEPS = 12
MOST_SECONDS = 600
BERT_WIDTHS = {"base": 768, "large": 1024}


class Enough(BaseException):
    """The program has trained for long enough."""


class ShortLoops(ast.NodeTransformer):
    """Keeps one epoch or episode, and the first turn of a loop that counts for ever."""

    def visit_For(self, node: ast.For) -> ast.For:
        self.generic_visit(node)
        head = f"{ast.unparse(node.target)} in {ast.unparse(node.iter)}"
        if re.match(r"\w*(epoch|episode)\w* in |.* in count\(", head):
            node.iter = ast.Call(ast.Name("first_turn", ast.Load()), [node.iter], [])
        return node


def refuse(*_: object, **__: object) -> NoReturn:
    raise OSError("the network is off")


def stand_in_for_torch(torch: Any) -> None:
    steps = itertools.count(1)

    def count_step(*_: object) -> None:
        if next(steps) > MOST_STEPS:
            raise Enough

    importlib.import_module("torch.optim.optimizer").register_optimizer_step_post_hook(count_step)
    importlib.import_module("torch._dynamo")  # Each child would load it for its first optimizer.
    torch.set_num_threads(1)


def stand_in_for_torchvision(vision: Any) -> None:
    torch = importlib.import_module("torch")

    def fill(shape: tuple[int, ...], convert: Callable[[Any], Any]) -> Callable[..., None]:
        def init(self: Any, root: str, train: bool = True, transform: Any = None, **_: Any) -> None:
            vision.datasets.VisionDataset.__init__(self, root, transform=transform)
            self.train = train
            self.data = convert(torch.randint(256, (SAMPLES, *shape), dtype=torch.uint8))
            self.targets = [sample % 10 for sample in range(SAMPLES)]

        return init

    vision.datasets.MNIST.__init__ = fill((28, 28), torch.clone)
    vision.datasets.CIFAR10.__init__ = fill((32, 32, 3), torch.Tensor.numpy)
    vision.datasets.FakeData.__len__ = lambda _: SAMPLES
    # Without a state to load, a network keeps its random weights.
    vision.models.WeightsEnum.get_state_dict = lambda *_, **__: None
    load = torch.nn.Module.load_state_dict
    torch.nn.Module.load_state_dict = lambda self, state, *more, **options: (
        state and load(self, state, *more, **options)
    )


def stand_in_for_transformers(library: Any) -> None:
    def network(kind: Any, name: str, **options: Any) -> Any:
        width = BERT_WIDTHS[name.split("-")[1]]
        sizes = {"hidden_size": width, "num_attention_heads": width // 64, "num_hidden_layers": 1}
        return kind(library.BertConfig(**sizes, **options)).eval()

    for suffix in ("Model", "ForSequenceClassification"):
        kind = getattr(library, f"Bert{suffix}")
        automatic = getattr(library, "AutoModel" + suffix.removeprefix("Model"))
        kind.from_pretrained = automatic.from_pretrained = functools.partial(network, kind)
    # Each word is then one unknown token.
    tokens = {f"[{name}]": at for at, name in enumerate(("PAD", "UNK", "CLS", "SEP", "MASK"))}
    tokenizer = library.BertTokenizer(vocab=tokens, model_max_length=512)
    for kind in (library.AutoTokenizer, library.BertTokenizer):
        kind.from_pretrained = lambda *_, **__: tokenizer


def stand_in_for_keras(keras: Any) -> None:
    numpy = importlib.import_module("numpy")

    def pictures(shape: tuple[int, ...], labels: tuple[int, ...]) -> Any:
        images = numpy.random.randint(256, size=(SAMPLES, *shape), dtype="uint8")
        return lambda: [(images, (numpy.arange(SAMPLES) % 10).reshape(labels))] * 2

    for root in ("keras", "tensorflow.keras"):
        datasets = importlib.import_module(f"{root}.datasets")
        datasets.mnist.load_data = datasets.fashion_mnist.load_data = pictures((28, 28), (-1,))
        datasets.cifar10.load_data = pictures((32, 32, 3), (-1, 1))
    files: Any = importlib.import_module("keras.src.utils.file_utils")
    files.get_file = lambda *_, **__: None
    load, fit = keras.Model.load_weights, keras.Model.fit
    keras.Model.load_weights = lambda self, path, **options: path and load(self, path, **options)
    keras.Model.fit = lambda *given, **options: fit(*given, **options | {"epochs": 1})


STAND_INS = {
    "torch": stand_in_for_torch,
    "torchvision": stand_in_for_torchvision,
    "transformers": stand_in_for_transformers,
    "keras": stand_in_for_keras,
}


@functools.cache
def prepare(library: str) -> None:
    """Imports are slow, so they are made once, before the programs' processes are forked."""
    with contextlib.suppress(ModuleNotFoundError):
        STAND_INS[library](importlib.import_module(library))


def outcome_of(words: list[str]) -> str | None:
    tree = ast.fix_missing_locations(ShortLoops().visit(ast.parse(Path(words[0]).read_text())))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=words[0], first_turn=lambda items: itertools.islice(items, 1))
    sys.argv, sys.path[0] = words, os.getcwd()
    try:
        exec(compile(tree, words[0], "exec"), vars(main))  # noqa: S102
    except Enough:
        pass
    except SystemExit as stop:
        return f"SystemExit: {stop.code}" if stop.code else None
    except Exception as error:  # noqa: BLE001
        return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
    return None


def run(folder: str, words: list[str]) -> str | None:
    for library in STAND_INS:
        if library in Path(folder, words[0]).read_text():
            prepare(library)
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        signal.alarm(MOST_SECONDS)
        os.chdir(folder)
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.write(writer, json.dumps(outcome_of(words)).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as answer:
        outcome: str | None = json.loads(answer.read() or '"the program was stopped"')
    os.waitpid(child, 0)
    return outcome


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", HF_HUB_OFFLINE="1", MPLBACKEND="agg")
    for owner, name in ((socket.socket, "connect"), (socket.socket, "connect_ex")):
        setattr(owner, name, refuse)
    socket.getaddrinfo = refuse
    for line in sys.stdin.readlines():
        print(json.dumps(run(**json.loads(line))), flush=True)
