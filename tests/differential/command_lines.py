#!/usr/bin/env python3
"""Parses random command lines with random parsers, under CPython's argparse and under tsensor.

    python tests/differential/command_lines.py --seed 3 --cases 500

Each line is run as a list that the program passes, where the results must be equal. It is also
checked as the contents of sys.argv, to which a user may add, where whatever tsensor claims to know
must be what CPython found. The exit status is 1 if there is a difference.
"""

import argparse
import contextlib
import io
import json
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PRELUDE = """import argparse
import sys

import numpy as np


class Doubled(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, [values, values])
        namespace.spelling = option_string


class Lenient(argparse.ArgumentParser):
    def parse_args(self, args=None, namespace=None):
        return self.parse_known_args(args, namespace)[0]


def outcome(parse, *arguments):
    try:
        found = parse(*arguments)
    except SystemExit:
        return "refused"
    return (vars(found[0]), found[1]) if isinstance(found, tuple) else vars(found)
"""
NAMES = ["-a", "-b", "-d", "-x", "-ab", "-dim", "--dim", "--dim-out", "--depth", "--a", "--pool"]
VALUES = ["1", "2", "3", "7", "-1", "-2.5", "0.5", "one", "", "a b", "-", "--", "x=y"]
DEFAULTS = ["4", "'5'", "None", "0", "argparse.SUPPRESS"]
SETTINGS = ["allow_abbrev=False", "argument_default=9", "argument_default=argparse.SUPPRESS"]
BATCH = 50


@dataclass(frozen=True)
class Case:
    declarations: str
    method: str
    words: list[str]
    namespace: str

    def call(self, line: str) -> str:
        return f"outcome(p.{self.method}, {line}, {self.namespace})"


class Generator:
    def __init__(self, seed: str) -> None:
        self.rng = random.Random(seed)
        self.options: list[str] = []
        self.lines: list[str] = []

    def perhaps(self, chance: float, name: str, values: Sequence[str]) -> list[str]:
        return [f"{name}={self.rng.choice(values)}"] if self.rng.random() < chance else []

    def value_settings(self, nargs: list[str]) -> list[str]:
        settings = self.perhaps(0.5, "nargs", nargs) + self.perhaps(0.5, "type", ["int", "float"])
        if "nargs='?'" in settings:
            settings += self.perhaps(0.6, "const", ["6", "'8'"])
        # Releases of Python differ on whether a default must be among the choices.
        return settings + (
            self.perhaps(0.5, "default", DEFAULTS)
            if settings and settings[0].startswith("nargs")
            else self.perhaps(0.1, "choices", ["[1, 2, '1']"])
            + self.perhaps(0.5, "default", DEFAULTS)
        )

    def option(self) -> list[str]:
        names = self.rng.sample(NAMES, self.rng.choice([1, 1, 2]))
        self.options += names
        kinds = ["'store'"] * 4 + ["'store_true'"] * 2 + ["'store_false'", "'count'", "Doubled"]
        kinds += ["'append'", "'extend'", "'store_const'", "'append_const'"]
        kind = self.rng.choice([*kinds, "argparse.BooleanOptionalAction"])
        settings = [f"action={kind}"] + self.perhaps(0.15, "dest", ["'dim'", "'a'"])
        if kind in ("'store'", "Doubled"):
            settings += self.value_settings(["'?'", "'*'", "'+'", "1", "2", "'...'"])
        elif kind in ("'append'", "'extend'", "'append_const'"):
            settings += ["const=3" if "const" in kind else "nargs='+'"]
            settings += self.perhaps(0.4, "default", ["[0]"])
        else:
            settings += ["const=3"] if "const" in kind else self.perhaps(0.3, "default", ["2"])
        if kind.startswith("argparse"):
            self.options += [f"--no-{name[2:]}" for name in names if name.startswith("--")]
        return [*map(repr, names), *settings]

    def declare(self, parser: str) -> None:
        targets = [parser, parser, f"{parser}.add_argument_group('more')"]
        if self.rng.random() < 0.25:
            required = self.rng.random() < 0.3
            self.lines.append(f"g = {parser}.add_mutually_exclusive_group(required={required})")
            self.lines += [f"g.add_argument({', '.join(self.option())})" for _ in range(2)]
        for number in range(self.rng.randint(1, 4)):
            turn = self.rng.random()
            if turn < 0.12:
                name = self.rng.choice(["dim", "a", "depth", "extra"])
                self.lines.append(f"{parser}.set_defaults({name}={self.rng.choice(DEFAULTS[:4])})")
                continue
            if turn < 0.35:
                nargs = ["'?'", "'?'", "'*'", "'+'", "2", "'...'"]
                arguments = [repr(f"{parser}{number}"), *self.value_settings(nargs)]
            else:
                arguments = self.option() + self.perhaps(0.06, "required", ["True"])
            self.lines.append(f"{self.rng.choice(targets)}.add_argument({', '.join(arguments)})")

    def words(self) -> list[str]:
        words = []
        for _ in range(self.rng.choice([0, 1, 1, 2, 2, 3, 4])):
            option = self.rng.choice(self.options or NAMES)
            value = self.rng.choice(VALUES[:4] if self.rng.random() < 0.7 else VALUES)
            joined = [option + value, f"{option}={value}", option + self.rng.choice("abdx")]
            forms = [[option], [option, value], [option, value], [value], [option, value, "2"]]
            forms += [[option[:-1], value], [self.rng.choice(joined)], [self.rng.choice(joined)]]
            words += self.rng.choice(forms)
        return words

    def case(self) -> Case:
        settings = ["conflict_handler='resolve'"]
        settings += [self.rng.choice(SETTINGS)] if self.rng.random() < 0.25 else []
        if self.rng.random() < 0.2:
            self.lines.append(f"base = argparse.ArgumentParser(add_help=False, {settings[0]})")
            self.declare("base")
            settings.append("parents=[base]")
        kind = "Lenient" if self.rng.random() < 0.1 else "argparse.ArgumentParser"
        self.lines.append(f"p = {kind}({', '.join(settings)})")
        self.declare("p")
        words = self.words()
        methods = ["parse_args", "parse_known_args", "parse_known_args"]
        if self.rng.random() < 0.2:
            settings = self.perhaps(0.7, "dest", ["'verb'"]) + self.perhaps(0.3, "required", ["1"])
            self.lines.append(f"verbs = p.add_subparsers({', '.join(settings)})")
            self.lines.append(
                "q = verbs.add_parser('fit', aliases=['f'], conflict_handler='resolve')"
            )
            self.options = []
            self.declare("q")
            words += self.rng.choice([["fit"], ["fit"], ["f"], []]) + self.words()
        else:
            methods.append("parse_known_intermixed_args")
        namespace = self.rng.choice(["None"] * 5 + ["argparse.Namespace(dim=11, own=1)"])
        return Case("\n".join(self.lines) + "\n", self.rng.choice(methods), words, namespace)


def observe(case: Case) -> Any:
    """What CPython finds; None if the program itself is wrong."""
    scope: dict[str, Any] = {}
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            exec(f"{PRELUDE}{case.declarations}found = {case.call(repr(case.words))}", scope)  # noqa: S102
    except (AttributeError, TypeError, ValueError):
        return None
    return scope["found"]


def exact_script(case: Case, found: Any) -> str:
    return f"{case.declarations}assert {case.call(repr(case.words))} == {found!r}\n"


def open_script(case: Case, found: Any) -> str:
    if found == "refused":
        return ""
    script = f"{case.declarations}sys.argv[1:] = {case.words}\n"
    script += f"args = p.{case.method}(None, {case.namespace})\n"
    script += "args = args[0]\n" if isinstance(found, tuple) else ""
    values = found[0] if isinstance(found, tuple) else found
    checks = [
        f"np.zeros(1 if args.{name} == {value!r} else -1)\n" for name, value in values.items()
    ]
    return script + "".join(checks)


def complaints(program: Path, scripts: list[str], is_exact: bool) -> list[str]:
    """The scripts that draw an error, or, of the exact ones, anything undecided."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "lines.py")
        path.write_text(PRELUDE + "".join(scripts) + "np.zeros(-1)\n")
        options = ["--mode", "dynamic", "--show-undecided"] if is_exact else []
        command = [str(program), "check", "--no-cache", "--format", "json", *options, str(path)]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        last = path.read_text().count("\n")
    # The error on the last line shows that nothing ended the program early.
    if [found["line"] for found in report["diagnostics"]] == [last]:
        return []
    if len(scripts) == 1:
        messages = [found["message"] for found in report["diagnostics"] if found["line"] != last]
        return [f"{scripts[0]}# {'; '.join(messages) or 'it ends early'}\n"]
    halves = scripts[: len(scripts) // 2], scripts[len(scripts) // 2 :]
    return [found for half in halves for found in complaints(program, half, is_exact)]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--record", type=Path, help="write the cases to this file, as a script")
    parser.add_argument("--tsensor", type=Path, default=Path("build/tsensor"))
    args = parser.parse_args()
    cases = [Generator(f"{args.seed}/{number}").case() for number in range(args.cases)]
    # Most random lines are refused, and one in four of those is enough.
    results = [
        (case, found)
        for number, case in enumerate(cases)
        if (found := observe(case)) is not None and (found != "refused" or number % 4 == 0)
    ]
    differences = []
    for start in range(0, len(results), BATCH):
        for write in (exact_script, open_script):
            scripts = [write(*result) for result in results[start : start + BATCH]]
            differences += complaints(args.tsensor, scripts, write is exact_script)
    print(*differences, sep="\n")
    refused = sum(found == "refused" for _, found in results)
    print(f"{len(results)} lines, {refused} refused, {len(differences)} differences")
    if args.record:
        header = f"# Recorded from CPython by {Path(__file__).name}.\n"
        scripts = [exact_script(*result) for result in results]
        args.record.write_text("\n".join([header + PRELUDE, *scripts]))
    return int(bool(differences))


if __name__ == "__main__":
    sys.exit(main())
