#!/usr/bin/env python3
"""Runs random calls under a real library and under tsensor, and prints where they differ.

    python tests/differential/fuzz.py torch --seed 7 --cases 2000

Each call is checked statically, dynamically, with its sizes named, and with parts of its shapes hidden.
The exit status is 1 if tsensor claimed anything false. Errors that it missed and results that it left
unknown are only counted, unless --gaps lists them too.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from generate import LIBRARIES, Case, generate, templates_of

Record = dict[str, Any]
GAPS = ("missed error", "unknown result", "no values")
# One name for each size, so that equal sizes stay equal. 0 and 1 broadcast, so they stay numbers.
SIZE_NAMES = {2: "A", 3: "B", 4: "C", 5: "D", 6: "E", 7: "G", 8: "H"}


def listed(values: Any) -> str:
    """Nested lists of numbers as short source text. Raises OverflowError for huge and non-finite ones."""
    if isinstance(values, list):
        return f"[{', '.join(map(listed, values))}]"
    if not abs(values) < 1e9:
        raise OverflowError
    return str(values) if isinstance(values, int) else f"{values:.5g}"


def value_assertion(case: Case, result: Any, dtype: str) -> str:
    if dtype == "complex32" or not 0 < math.prod(result.shape) <= 200:
        return ""
    try:
        values = listed((result if hasattr(result, "tolist") else result.numpy()).tolist())
    except OverflowError:
        # The libraries disagree among themselves on poles and overflow.
        return ""
    tolerance = 3e-2 if "float16" in [dtype, *(operand.dtype for operand in case.operands)] else 1e-3
    return f"np.testing.assert_allclose(np.asarray(y), {values}, rtol={tolerance}, atol={tolerance})\n"


def observe(case: Case) -> Record | None:
    """What the real library does, in the form of a conformance case. None if it gives no tensor."""
    code = case.script()
    scope: Record = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(code, scope)  # noqa: S102
    except Exception as error:  # noqa: BLE001
        first = code.count("\n") - case.statements.count("\n") + 1
        return {"code": code, "verdict": "error", "line": first, "end_line": code.count("\n"), "reason": repr(error)[:160]}
    result = scope["y"]
    if not hasattr(result, "dtype") or str(result.dtype) == "object":
        return None
    dtype = getattr(result.dtype, "name", None) or str(result.dtype).removeprefix("torch.")
    variables = {"y": {"shape": [int(size) for size in result.shape], "dtype": dtype}}
    return {"code": code + value_assertion(case, result, dtype), "verdict": "ok", "variables": variables}


def with_named_sizes(case: Case) -> str:
    return case.script([x.declaration(case.library, [SIZE_NAMES.get(size, str(size)) for size in x.shape]) for x in case.operands])


def with_hidden_sizes(case: Case, rng: random.Random) -> str:
    definitions = []
    for operand in case.operands:
        axes = [rng.choice([str(size), "_"]) for size in operand.shape]
        if rng.random() < 0.5:
            axes[: rng.randint(0, len(axes))] = ["..."]
        definitions.append(operand.declaration(case.library, axes))
    return case.script(definitions)


def contradicts(found: list[Any] | None, shape: list[int]) -> bool:
    if found is None:
        return False
    if found[:1] == ["..."]:
        found = [None] * (len(shape) - len(found) + 1) + found[1:]
    numbers = {name: size for size, name in SIZE_NAMES.items()}
    sizes = [eval(size, numbers) if isinstance(size, str) else size for size in found]
    return len(sizes) != len(shape) or any(size not in (None, true) for size, true in zip(sizes, shape, strict=True))


class Checker:
    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.script = folder / "case.py"

    def explain(self, code: str, mode: str) -> Record | None:
        self.script.write_text(code)
        command = [self.program, "explain", "--format", "json", "--mode", mode, str(self.script)]
        try:
            done = subprocess.run(command, capture_output=True, timeout=20, check=False)
            report: Record = json.loads(done.stdout)
        except (subprocess.TimeoutExpired, ValueError):
            return None
        return report

    def differences(self, record: Record, variant: str, code: str) -> Iterator[tuple[str, object]]:
        report = self.explain(code, "dynamic" if variant == "dynamic" else "static")
        if report is None:
            yield "crash", ""
            return
        errors = [found for found in report["diagnostics"] if found["severity"] == "error"]
        if record["verdict"] == "error":
            if not errors and variant == "dynamic":
                yield "missed error", record["reason"]
            return
        truth, found = record["variables"]["y"], report["variables"].get("y") or {}
        # Named sizes are independent, so a call may fit these numbers and still be wrong for the names.
        if errors and variant != "named":
            yield "wrong value" if errors[0]["code"] == "assertion-failed" else "false alarm", errors[0]["message"]
        elif contradicts(found.get("shape"), truth["shape"]):
            yield "wrong shape", f"{found['shape']}, not {truth['shape']}"
        elif found.get("dtype") not in (None, truth["dtype"]):
            yield "wrong dtype", f"{found['dtype']}, not {truth['dtype']}"
        elif variant == "dynamic" and found != truth:
            yield "unknown result", found
        elif variant == "dynamic" and report["summary"]["undecided"]:
            yield "no values", ""

    def first_difference(self, record: Record) -> tuple[str, str, object] | None:
        variants = {"dynamic": record["code"], "static": record["code"]} | record.get("variants", {})
        found = [(kind, variant, detail) for variant, code in variants.items() for kind, detail in self.differences(record, variant, code)]
        return min(found, key=lambda difference: difference[0] in GAPS, default=None)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", choices=LIBRARIES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--only", default="", help="use the templates that contain this")
    parser.add_argument("--gaps", action="store_true", help="also list missed errors and unknown results")
    parser.add_argument("--code", action="store_true", help="print the whole script of each finding")
    parser.add_argument("--record", type=Path, help="write the cases that agree to this .jsonl file")
    parser.add_argument("--tsensor", default="build/tsensor")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    library = LIBRARIES[args.library]
    templates = [template for template in templates_of(library) if args.only in template]
    counts: Counter[str] = Counter()
    shown: set[tuple[str, str]] = set()
    agreed = []
    with TemporaryDirectory() as folder:
        checker = Checker(args.tsensor, Path(folder))
        for number in range(args.cases):
            rng = random.Random(f"{args.seed}/{number}")
            case = generate(library, templates[number % len(templates)], rng)
            record = observe(case)
            if record is None:
                continue
            if record["verdict"] == "ok":
                record["variants"] = {"named": with_named_sizes(case), "hidden": with_hidden_sizes(case, rng)}
            difference = checker.first_difference(record)
            counts[difference[0] if difference else "agreed"] += 1
            if difference is None:
                agreed.append({key: value for key, value in record.items() if key != "reason"})
                continue
            kind, variant, detail = difference
            if (args.gaps or kind not in GAPS) and (kind, case.template) not in shown:
                shown.add((kind, case.template))
                code = record.get("variants", {}).get(variant, record["code"])
                operands = " ".join(f"{x.name}={x.dtype}{list(x.shape)}" for x in case.operands)
                declared = [line.split('"')[1] for line in code.splitlines() if line[1:2] == ":"]
                print(f"{kind} ({variant}) {operands} {declared or ''} {'; '.join(case.statements.splitlines())}: {detail}")
                print(code if args.code else "", end="", flush=True)
    if args.record:
        args.record.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in agreed))
    print(", ".join(f"{kind} {count}" for kind, count in counts.most_common()))
    return int(any(kind not in ("agreed", *GAPS) for kind in counts))


if __name__ == "__main__":
    sys.exit(main())
