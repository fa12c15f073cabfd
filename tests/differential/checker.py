"""Asks tsensor about many small scripts, and says where its answers differ from the records."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from generate import NAMED_SIZES

Record = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """What tsensor made of one script. `result` is the shape and dtype of its `y`."""

    errors: list[Record] = field(default_factory=list)
    undecided: list[Record] = field(default_factory=list)
    result: Record = field(default_factory=dict)
    has_crashed: bool = False


def contradicts(found: list[Any] | None, shape: list[int]) -> bool:
    if found is None:
        return False
    if found[:1] == ["..."]:
        found = [None] * (len(shape) - len(found) + 1) + found[1:]
    numbers = {name: size for size, name in NAMED_SIZES.items()}
    sizes = [
        eval(re.sub(r"_\d+", "", size), numbers) if isinstance(size, str) else size
        for size in found
    ]
    return len(sizes) != len(shape) or any(
        size not in (None, true) for size, true in zip(sizes, shape, strict=True)
    )


def difference(record: Record, variant: str, answer: Answer) -> tuple[str, object] | None:
    """The kind of difference and its detail."""
    if answer.has_crashed:
        return "crash", ""
    if record["verdict"] == "error":
        return None if answer.errors else ("missed error", record["reason"])
    truth, found = record["variables"]["y"], answer.result
    # Named sizes are independent, so a call may fit these numbers and still be wrong for the names.
    if answer.errors and variant != "named":
        is_value = answer.errors[0]["code"] == "assertion-failed"
        return "wrong value" if is_value else "false alarm", answer.errors[0]["message"]
    if contradicts(found.get("shape"), truth["shape"]):
        return "wrong shape", f"{found['shape']}, not {truth['shape']}"
    if found.get("dtype") not in (None, truth["dtype"]):
        return "wrong dtype", f"{found['dtype']}, not {truth['dtype']}"
    reason = answer.undecided[0]["message"] if answer.undecided else ""
    if variant == "dynamic" and found != truth:
        return "unknown result", f"{found or ''} {reason}"
    return ("no values", reason) if variant == "dynamic" and answer.undecided else None


def isolated(script: str, number: int) -> str:
    """The script as one of many in a file: with size names of its own, and leaving only `y_N`."""
    lines = [
        re.sub(r'(?<=[" ])[A-Z](?=[" ])', rf"\g<0>_{number}", line) if line[1:2] == ":" else line
        for line in script.splitlines(keepends=True)
    ]
    return f"{''.join(lines)}y_{number} = y\na = b = c = y = None\ndel a, b, c, y\n"


class Checker:
    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.path = folder / "case.py"

    def explain(self, text: str, mode: str) -> Record | None:
        self.path.write_text(text)
        options = ["--format", "json", "--show-undecided", "--mode", mode]
        try:
            done = subprocess.run(
                [self.program, "explain", *options, self.path],
                capture_output=True,
                timeout=20,
                check=False,
            )
            if done.returncode == 2 and not done.stdout:
                sys.exit(done.stderr.decode())
            report: Record = json.loads(done.stdout)
        except (subprocess.TimeoutExpired, ValueError):
            return None
        return report

    def ask_together(self, scripts: list[str], mode: str) -> list[Answer]:
        """The answers for as many of the first scripts as one run reaches, and at least one."""
        parts = [isolated(script, number) for number, script in enumerate(scripts)]
        report = self.explain("".join(parts), mode)
        if report is None and len(scripts) > 1:
            return self.ask_together(scripts[: len(scripts) // 2], mode)
        if report is None:
            return [Answer(has_crashed=True)]
        answers = []
        ends = list(accumulate(part.count("\n") for part in parts))
        for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
            found = [each for each in report["diagnostics"] if start < each["line"] <= end]
            errors = [each for each in found if each["severity"] == "error"]
            notes = [each for each in found if each["severity"] == "note"]
            answers.append(Answer(errors, notes, report["variables"].get(f"y_{number}") or {}))
            if errors and mode == "dynamic":
                break
        return answers

    def ask(self, scripts: list[str], mode: str, batch: int) -> Iterator[Answer]:
        """An answer for each script. Starting the program costs far more than a script does."""
        while scripts:
            answers = self.ask_together(scripts[:batch], mode)
            scripts = scripts[len(answers) :]
            yield from answers
