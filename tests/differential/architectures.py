#!/usr/bin/env python3
"""Compares tsensor with the installed timm and torchvision, on networks drawn from their registries.

    python tests/differential/architectures.py --count 20 --seed 1

Each network gets its usual input, a smaller one and a grey one. The real library runs on the meta
device, and a network that cannot is left out.
"""

import argparse
import importlib
import json
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

TSENSOR = Path(__file__).resolve().parents[2] / "build/tsensor"
INPUTS = ["3, 224, 224", "3, 96, 96", "1, 224, 224"]


def builders() -> list[str]:
    timm, models = importlib.import_module("timm"), importlib.import_module("torchvision.models")
    return [f"timm.create_model({name!r})" for name in timm.list_models()] + [
        f"torchvision.models.get_model({name!r})" for name in models.list_models(models)
    ]


def real_outcome(program: str) -> list[int] | None:
    """The shape of `y`, or None if the program fails."""
    variables: dict[str, Any] = {}
    try:
        with importlib.import_module("torch").device("meta"):
            exec(program, variables)  # noqa: S102
    except (AssertionError, RuntimeError, ValueError) as error:
        if "meta" in str(error).lower() or "scalarType" in str(error):
            raise NotImplementedError from error
        return None
    return list(variables["y"].shape)


def ask(command: str, script: Path) -> Any:
    options = ["--format", "json", "--no-cache", "--python", sys.prefix]
    words = [str(TSENSOR), command, *options, str(script)]
    return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)


def verdict(program: str, script: Path) -> str:
    expected = real_outcome(program)
    script.write_text(program)
    if any(each["severity"] == "error" for each in ask("check", script)["diagnostics"]):
        return "exact" if expected is None else "false alarm"
    if expected is None:
        return "missed"
    found = ask("explain", script)["variables"].get("y", {}).get("shape", [None])
    if found == expected:
        return "exact"
    return "wrong shape" if all(isinstance(size, int) for size in found) else "undecided"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    counts: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as folder:
        for builder in random.Random(arguments.seed).sample(builders(), arguments.count):
            for sizes in INPUTS:
                call = f"{builder}.eval()(torch.zeros(2, {sizes}))"
                try:
                    outcome = verdict(
                        f"import timm, torch, torchvision\ny = {call}\n", Path(folder, "case.py")
                    )
                except NotImplementedError:
                    continue
                counts[outcome] = counts.get(outcome, 0) + 1
                if outcome != "exact":
                    print(f"{outcome}: {call}", flush=True)
    print(counts)
    return int("false alarm" in counts or "wrong shape" in counts)


if __name__ == "__main__":
    sys.exit(main())
