#!/usr/bin/env python3
"""Compares the totals of `explain --summary` with what the libraries count themselves.

    python tests/differential/summaries.py torch linen nnx --record
    KERAS_BACKEND=jax python tests/differential/summaries.py keras
    python tests/differential/summaries.py torch --installed 20 --seed 1

Parameters come from torchinfo, Keras's `count_params` and Flax's trees of parameters. Multiply-adds
come from `torch.utils.flop_counter`, and for the others from the products that JAX traces.

A table in tests/summaries/ starts with a program, in which each case takes the place of `CASE` and
binds `model` and `inputs`. `--record` writes the libraries' counts into the cases' headings.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Counts = tuple[int, int]


def torch_counts(program: str) -> Counts:
    torch, counters = import_module("torch"), import_module("torch.utils.flop_counter")
    names: dict[str, Any] = {}
    # On the meta device no fused kernel hides its products from the counter.
    with torch.device("meta"):
        exec(program, names)  # noqa: S102
        model, inputs = names["model"], names["inputs"]
        with counters.FlopCounterMode(display=False) as counter:
            model(*inputs)
    parameters = sum(each.numel() for each in model.parameters())
    listed = import_module("torchinfo").summary(model, verbose=0).total_params
    if listed != parameters:
        print(f"torchinfo lists {listed} parameters, and PyTorch {parameters}")
    return parameters, counter.get_total_flops() // 2


def traced_products(jaxpr: Any) -> int:
    total = 0
    for step in jaxpr.eqns:
        settings, shapes = step.params, [each.aval.shape for each in step.invars]
        if step.primitive.name == "dot_general":
            summed = [shapes[0][axis] for axis in settings["dimension_numbers"][0][0]]
            total += math.prod([*step.outvars[0].aval.shape, *summed]) if summed else 0
        elif step.primitive.name == "conv_general_dilated":
            # The zeros that spread the input of a transposed convolution cost nothing.
            is_spread = max(settings["lhs_dilation"]) > 1
            axes = settings["dimension_numbers"][0 if is_spread else 2]
            shape = shapes[0] if is_spread else step.outvars[0].aval.shape
            total += math.prod(shape) // shape[axes[1]] * math.prod(shapes[1])
        for inner in import_module("jax.extend.core").ClosedJaxpr, type(jaxpr):
            for body in [each for each in settings.values() if isinstance(each, inner)]:
                total += traced_products(getattr(body, "jaxpr", body)) * settings.get("length", 1)
    return total


def jax_counts(library: str, program: str) -> Counts:
    jax = import_module("jax")
    names: dict[str, Any] = {}
    exec(program, names)  # noqa: S102
    model, inputs = names["model"], names["inputs"]
    if library == "keras":
        weights = model.weights
        assert sum(math.prod(each.shape) for each in weights) == model.count_params()
    elif library == "nnx":
        weights = jax.tree.leaves(names["nnx"].state(model, names["nnx"].Param))
    else:
        weights = jax.tree.leaves(names["variables"]["params"])
        model = model.bind(names["variables"])
    traced = jax.make_jaxpr(lambda given: model(*given))(inputs)
    return sum(math.prod(each.shape) for each in weights), traced_products(traced.jaxpr)


def verdict(tsensor: str, program: str, expected: Counts) -> str:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "case.py")
        script.write_text(program)
        words = [tsensor, "explain", "--summary", "--format", "json", "--python", sys.prefix]
        output = subprocess.run([*words, str(script)], capture_output=True, check=False).stdout
    total = json.loads(output)["total"]
    found = [total["parameters"], total["multiply_adds"]]
    for count, real in zip(found, expected):
        if count["value"] != real and (count["exact"] or not 0 <= count["value"] <= real):
            return f"wrong: {found}, not {expected}"
    return "exact" if all(count["exact"] for count in found) else f"bounded: {found} of {expected}"


def installed_cases(count: int, seed: int) -> list[str]:
    builders = import_module("architectures").builders()
    return [
        f"{builder}\nimport timm, torchvision\nmodel = {builder}.eval()\n"
        "inputs = [torch.zeros(2, 3, 224, 224)]"
        for builder in random.Random(seed).sample(builders, count)
    ]


def compare(library: str, options: argparse.Namespace) -> list[str]:
    table = ROOT / f"tests/summaries/{library}.txt"
    frame, *cases = table.read_text().rstrip("\n").split("\n== ")
    verdicts, recorded = [], [frame]
    for case in installed_cases(options.installed, options.seed) if options.installed else cases:
        heading, code = case.split("\n", 1)
        title, program = heading.split(":")[0], frame.replace("CASE", code) + "\n"
        try:
            real = torch_counts(program) if library == "torch" else jax_counts(library, program)
        except (AssertionError, RuntimeError, ValueError):
            # Some installed networks take another size, or cannot run on the meta device.
            if options.installed:
                continue
            raise
        verdicts.append(verdict(options.tsensor, program, real))
        if verdicts[-1] != "exact":
            print(f"{library}: {title}: {verdicts[-1]}", flush=True)
        recorded.append(f"{title}: {real[0]} parameters, {real[1]} multiply-adds\n{code}")
    if options.record:
        table.write_text("\n== ".join(recorded) + "\n")
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", choices=["torch", "keras", "linen", "nnx"])
    parser.add_argument("--tsensor", default=str(ROOT / "build/tsensor"))
    parser.add_argument("--seed", type=int, default=0)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--record", action="store_true")
    source.add_argument("--installed", type=int, help="networks to draw from timm and torchvision")
    options = parser.parse_args()
    if options.installed and options.libraries != ["torch"]:
        parser.error("--installed goes only with torch")
    warnings.simplefilter("ignore")
    verdicts = [each for library in options.libraries for each in compare(library, options)]
    print(f"{verdicts.count('exact')} of {len(verdicts)} exact")
    return int(any(each.startswith("wrong") for each in verdicts))


if __name__ == "__main__":
    sys.exit(main())
