#!/usr/bin/env python3
"""Runs generated programs under CPython and under tsensor, and prints where they differ.

    python tests/differential/language/against_cpython.py --seed 0 --count 200
    python tests/differential/language/against_cpython.py --hide

`tsensor run` must print what CPython prints, or `?`, or stop and say why. When checked,
each of those integers is the length of an array, whose claimed shape must be right or unknown.
With --hide, tsensor sees neither the inputs nor the module `hidden`. The exit status is 1 if it
claimed anything false.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from programs import Files, Program, shrink

HIDDEN = Path(__file__).with_name("hidden.py").read_text()
# CPython's own `typing` takes longer to import than most programs take to run.
HIDDEN = re.sub(r"from typing import Any", "Any = object", HIDDEN)
# Leaving at once keeps the generators that are still suspended from running their `finally`.
RUNNER = """
import os, sys
names = {"__name__": "__main__"}
exec(open("main.py").read(), names)
for name in names:
    if name.startswith("shown_"):
        print(name, names[name])
sys.stdout.flush()
os._exit(0)
"""


@dataclass(frozen=True)
class Verdict:
    """`fault` names the kind of false claim, if there is one."""

    fault: str = ""
    detail: str = ""
    exact: int = 0
    unknown: int = 0


class Judge:
    def __init__(self, tsensor: Path, folder: Path, hides: bool) -> None:
        self.tsensor, self.hides = tsensor.resolve(), hides
        self.folder, self.library = folder / "program", folder / "library"
        self.library.mkdir()
        (self.library / "hidden.py").write_text(HIDDEN)
        (self.library / "numpy.py").write_text("def zeros(n):\n    return len(range(n))\n")

    def record(self, program: Program, command: str) -> dict[str, Any] | None:
        """The case with CPython's answers, left in the folder. None if CPython fails on it."""
        files = program.written(prints=command == "run", hides=self.hides)
        if not self.hides:
            files["hidden.py"] = HIDDEN
        self.write(files)
        inputs = {f"H{position}": str(value) for position, value in enumerate(program.inputs)}
        python = [sys.executable, "-S", "-c", RUNNER]
        outcome = self.run(python, {"PYTHONPATH": str(self.library), **inputs}, timeout=2)
        if outcome.returncode != 0:
            return None
        lines = outcome.stdout.splitlines()
        if not all(re.fullmatch(r"(shown_\d+ )?\d{1,6}", line) for line in lines):
            return None
        if command == "run":
            return {"files": files, "printed": outcome.stdout}
        return {"files": files, "sizes": {name: int(n) for name, n in map(str.split, lines)}}

    def verdict(self, record: dict[str, Any]) -> Verdict:
        options = ["run"] if "printed" in record else ["explain", "--format", "json"]
        outcome = self.run([str(self.tsensor), *options, "main.py"], {}, timeout=30)
        if outcome.returncode not in (0, 1, 2):
            return Verdict("crash or hang", outcome.stderr)
        if "printed" in record:
            return judge_output(record["printed"].splitlines(), outcome)
        return judge_report(record, json.loads(outcome.stdout))

    def shrunk(self, program: Program, command: str, fault: str) -> Program:
        def still_fails(simpler: Program) -> bool:
            record = self.record(simpler, command)
            return record is not None and self.verdict(record).fault == fault

        return shrink(program, still_fails)

    def write(self, files: Files) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text + "\n")

    def run(
        self, command: list[str], environment: dict[str, str], timeout: int
    ) -> subprocess.CompletedProcess[str]:
        # A program that shrinking has made endless may take all the memory before the time is up.
        limited = ["prlimit", "--data=2000000000", *command]
        try:
            return subprocess.run(
                limited,
                cwd=self.folder,
                env=environment,
                capture_output=True,
                text=True,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, -1, "", "the time is up")


def judge_output(wanted: list[str], outcome: subprocess.CompletedProcess[str]) -> Verdict:
    lines = outcome.stdout.splitlines()
    if outcome.returncode == 1:
        return Verdict("false error", outcome.stderr)
    has_stopped = outcome.returncode == 2 and outcome.stderr != ""
    if len(lines) > len(wanted) or (len(lines) < len(wanted) and not has_stopped):
        return Verdict("wrong output", f"printed {lines}, not {wanted}")
    known = [(line, true) for line, true in zip(lines, wanted, strict=False) if "?" not in line]
    if any(line != true for line, true in known):
        return Verdict("wrong output", f"printed {lines}, not {wanted}")
    return Verdict(exact=len(known), unknown=len(wanted) - len(known))


def judge_report(record: dict[str, Any], report: dict[str, Any]) -> Verdict:
    sizes, main = record["sizes"], record["files"]["main.py"]
    if errors := [each for each in report["diagnostics"] if each["severity"] == "error"]:
        return Verdict("false error", errors[0]["message"])
    exact = 0
    for name, size in sizes.items():
        if name not in report["variables"]:
            # A variable that only some paths bind may be Unknown, which is not listed.
            if f"\n{name} =" in main:
                return Verdict("skipped", f"{name} is taken not to be reached")
            continue
        claimed = (report["variables"][name]["shape"] or [None])[-1]
        if isinstance(claimed, int) and claimed != size:
            return Verdict("wrong shape", f"{name} has length {size}, not {claimed}")
        exact += claimed == size
    return Verdict(exact=exact, unknown=len(sizes) - exact)


def describe(judge: Judge, program: Program, command: str) -> str:
    record = judge.record(program, command)
    assert record is not None
    verdict = judge.verdict(record)
    files = [f"# {name}\n{text}" for name, text in record["files"].items() if name != "hidden.py"]
    heading = f"{command}: {verdict.fault}: {verdict.detail} (inputs {program.inputs})"
    return re.sub(r"\n+", "\n", "\n".join([heading, *files]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tsensor", type=Path, default=Path("build/tsensor"))
    parser.add_argument("--seed", type=int, default=0, help="the first program's number")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--hide", action="store_true", help="hide the inputs from tsensor")
    parser.add_argument("--only", choices=["run", "check"], help="try one command alone")
    parser.add_argument(
        "--shrink", type=int, default=5, help="how many findings to shrink and show"
    )
    parser.add_argument("--record", type=Path, help="write the cases that agree to this file")
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    agreed = []
    with TemporaryDirectory() as folder:
        judge = Judge(options.tsensor, Path(folder), options.hide)
        for seed in range(options.seed, options.seed + options.count):
            program = Program.generate(seed)
            for command in [options.only] if options.only else ["run", "check"]:
                if (record := judge.record(program, command)) is None:
                    counts["failing in CPython"] += 1
                    break
                verdict = judge.verdict(record)
                counts.update({"cases": 1, "exact": verdict.exact, "unknown": verdict.unknown})
                if not verdict.fault:
                    agreed.append({"seed": seed, **record})
                    continue
                counts["findings"] += 1
                if counts["findings"] > options.shrink:
                    print(f"== seed {seed}, {command}: {verdict.fault}", flush=True)
                else:
                    short = judge.shrunk(program, command, verdict.fault)
                    print(f"== seed {seed}, {describe(judge, short, command)}\n", flush=True)
                break
    if options.record:
        options.record.write_text("".join(json.dumps(case) + "\n" for case in agreed))
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    return 1 if counts["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())
