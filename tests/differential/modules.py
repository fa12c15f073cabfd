#!/usr/bin/env python3
"""Changes PyTorch modules at random, under the library and under tsensor, and compares them.

    python tests/differential/modules.py --programs 200

Each program takes a few steps on one module and prints its members after each. tsensor has to
print the same, or `?` for what it does not know. The exit status is 1 if it prints anything else.
"""

import argparse
import contextlib
import io
import random
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

PRELUDE = """\
import copy
from collections import OrderedDict

import torch
from torch import nn
from torch.nn.utils import parametrizations, parametrize, prune


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = None


def show(m):
    print(list(m._modules), list(m._parameters), list(m._buffers))
    print([name for name, _ in m.named_modules()], [name for name, _ in m.named_buffers()])
    print([(name, tuple(p.shape)) for name, p in m.named_parameters()], list(m.state_dict()))
    print([hasattr(m, name) for name in "abc"], [child.training for child in m.modules()])


"""

# What a placeholder in a step may stand for.
CHOICES = {
    "N": ["a", "b", "c"],
    "I": ["0", "1", "-1"],
    "S": [":1", "1:", "::-1", ":"],
    "L": ["nn.Linear(2, 3)", "nn.ReLU()", "nn.BatchNorm1d(2)", "nn.Conv1d(1, 2, 1, bias=False)"],
    "P": ["nn.Parameter(torch.ones(2))", "nn.Parameter(torch.ones(3, 1))"],
    "V": ["{L}", "{L}", "{P}", "{P}", "None", "torch.ones(4)", "nn.Buffer(torch.ones(5))", "7"],
}
ANY_MODULE = [
    "m.{N} = {V}",
    "m.{N} = {V}",
    "m.{N} = {V}",
    "del m.{N}",
    "m.add_module('{N}', {L})",
    "m.register_parameter('{N}', {P})",
    "m.register_parameter('{N}', None)",
    "m.register_buffer('{N}', torch.ones(1))",
    "m.register_buffer('{N}', torch.ones(1), persistent=False)",
    "m.register_buffer('{N}', None)",
    "m = copy.deepcopy(m)",
    "m.eval()",
    "m.load_state_dict(m.state_dict())",
]
PLAIN = [
    "m.{N} = m.{N}",
    "m._modules.pop('{N}', None)",
    "m._modules = OrderedDict(reversed(list(m._modules.items())))",
    "m.__dict__['d'] = {L}",
    "object.__setattr__(m, 'e', {P})",
    "m._parameters['f'] = torch.ones(2)",
    "m._buffers['g'] = torch.ones(2)",
    "show(torch.compile(m, backend='eager'))",
    "m = nn.DataParallel(m)",
]
BY_POSITION = ["m.append({L})", "m.insert(0, {L})", "m[{I}] = {L}", "del m[{I}]", "m.pop({I})"]
BY_POSITION += ["m = m[{S}]", "m.extend([{L}, {L}])", "m = m + m", "m += m[:1]", "m.eval()"]
BY_KEY = ["m['{N}'] = m.pop('{N}')", "del m['{N}']", "m.clear()", "print(list(m), len(m))"]
WEIGHTS = [
    "nn.utils.weight_norm(m)",
    "nn.utils.weight_norm(m, dim=None)",
    "nn.utils.remove_weight_norm(m)",
    "nn.utils.spectral_norm(m)",
    "nn.utils.remove_spectral_norm(m)",
    "parametrizations.weight_norm(m, dim=1)",
    "parametrizations.spectral_norm(m)",
    "parametrize.register_parametrization(m, 'bias', nn.ReLU())",
    "parametrize.remove_parametrizations(m, 'weight')",
    "prune.random_unstructured(m, 'bias', 0.5)",
    "prune.remove(m, 'bias')",
    "print(tuple(m.weight.shape), parametrize.is_parametrized(m))",
]
# How a module starts, and the steps that it may take.
FAMILIES = [
    ("Net()", ANY_MODULE + PLAIN),
    ("Net()", ANY_MODULE),
    ("{L}", [*ANY_MODULE, "m.bias = {V}", "m.weight = {V}", "del m.bias"]),
    ("nn.Sequential({L}, {L}, {L})", [*BY_POSITION, "m *= 2"]),
    ("nn.Sequential({L})", [*ANY_MODULE, "m.append({L})", "m = m[{S}]", "print(len(m))"]),
    ("nn.ModuleList([{L}, {L}, {L}])", BY_POSITION),
    ("nn.ParameterList([{P}, {P}])", ["m.append({P})", "m[{I}] = torch.ones(1)", "m = m[{S}]"]),
    ("nn.ModuleDict(dict(c={L}, a={L}))", [*BY_KEY, "m['{N}'] = {V}", "m.update(dict(b={L}))"]),
    ("nn.ParameterDict(dict(c={P}, a={P}))", [*BY_KEY, "m['{N}'] = {V}", "m = m.copy()"]),
    ("nn.Linear(2, 3)", WEIGHTS),
    ("nn.ConvTranspose1d(2, 3, 4)", WEIGHTS),
]
STEPS = 6


def filled(template: str, draw: random.Random) -> str:
    while "{" in template:
        before, _, rest = template.partition("{")
        template = before + draw.choice(CHOICES[rest[0]]) + rest[2:]
    return template


def output_of(program: str) -> list[str] | None:
    """What the program prints under PyTorch, or None if it raises."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            exec(program, {"__name__": "generated"})  # noqa: S102
        except Exception:  # noqa: BLE001
            return None
    return printed.getvalue().splitlines()


def generate(seed: int) -> tuple[str, list[str]]:
    """A program of steps that PyTorch accepts, and what it prints."""
    draw = random.Random(seed)
    start, steps = FAMILIES[seed % len(FAMILIES)]
    program, expected = f"m = {filled(start, draw)}\n", list[str]()
    for _ in range(STEPS):
        longer = f"{program}{filled(draw.choice(steps), draw)}\nshow(m)\n"
        if (printed := output_of(PRELUDE + longer)) is not None:
            program, expected = longer, printed
    return program, expected


def compare(tsensor: Path, path: Path, expected: list[str]) -> tuple[str, str]:
    """The kind of outcome, and the first difference."""
    run = subprocess.run([tsensor, "run", path], capture_output=True, text=True, check=False)
    for line, wanted in zip(run.stdout.splitlines(), expected, strict=False):
        if line != wanted:
            return "unknown" if "?" in line or "..." in line else "wrong", f"{line}\n{wanted}"
    if run.returncode != 0:
        return "wrong" if run.returncode == 1 else "unknown", run.stderr
    return "same", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tsensor", type=Path, default=Path("build/tsensor"))
    parser.add_argument("--record", type=Path, help="save the programs that agree as one, here")
    args = parser.parse_args()
    outcomes: Counter[str] = Counter()
    agreed, printed = PRELUDE, list[str]()
    with TemporaryDirectory() as folder:
        path = Path(folder, "program.py")
        for seed in range(args.seed, args.seed + args.programs):
            program, expected = generate(seed)
            path.write_text(PRELUDE + program)
            kind, difference = compare(args.tsensor, path, expected)
            outcomes[kind] += 1
            if kind == "same":
                agreed, printed = agreed + program, printed + expected
            else:
                steps = program.replace("show(m)\n", "")
                print(f"# seed {seed}: {kind}\n{steps}{difference}\n")
    if args.record:
        args.record.write_text(agreed)
        args.record.with_suffix(".py.out").write_text("\n".join(printed) + "\n")
    print(dict(outcomes))
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
