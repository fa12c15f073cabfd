"""Applies the first hint to each broken program, and runs the result under the real libraries.

A suite is a folder of `NAME.bad.py` files, each perhaps with a `NAME.good.py`, or a `.jsonl` file.
Each line of that names a `project` and a `file` in it, says whether it has an `error`, and has an
`edit` that plants one (`line`, `column`, `end_column`, `new`) or the `args` that it is launched with.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND_LINE = "<command line>"


@dataclass
class Case:
    """A broken program, in a folder of its own that may be changed."""

    name: str
    script: Path
    arguments: list[str] | None = None
    # The text of the script when it was known to run.
    original: str | None = None


def copy_of(folder: Path, scratch: Path) -> Path:
    ignore = shutil.ignore_patterns(".git", "*.ipynb")
    return Path(shutil.copytree(folder, Path(tempfile.mkdtemp(dir=scratch), "copy"), ignore=ignore))


def cases_in(suite: Path, options: argparse.Namespace, scratch: Path) -> Iterator[Case]:
    def is_wanted(name: str) -> bool:
        return any(part in name for part in options.only.split(","))

    if suite.is_dir():
        for bad in filter(lambda path: is_wanted(path.name), sorted(suite.glob("*.bad.py"))):
            good = bad.with_name(bad.name.replace(".bad.", ".good."))
            original = good.read_text() if good.exists() else None
            yield Case(bad.name, copy_of(suite, scratch) / bad.name, original=original)
        return
    for number, record in enumerate(map(json.loads, suite.read_text().splitlines()), 1):
        name = f"{suite.name}:{number} {record['file']}"
        if not record["error"] or not is_wanted(name):
            continue
        script = copy_of(options.projects / record["project"], scratch) / record["file"]
        case = Case(name, script, record.get("args"))
        if edit := record.get("edit"):
            case.original = script.read_text()
            line, start, end = edit["line"], edit["column"] + 1, edit["end_column"] + 1
            replace(script, (line, start), (line, end), edit["new"])
        yield case


def replace(path: Path, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
    lines = path.read_text().split("\n")
    before, after = lines[start[0] - 1][: start[1] - 1], lines[end[0] - 1][end[1] - 1 :]
    lines[start[0] - 1 : end[0]] = [before + text + after]
    path.write_text("\n".join(lines))


def first_error(case: Case, options: argparse.Namespace) -> dict[str, Any] | None:
    command = [options.tsensor.resolve(), "check", "--format", "json", "--python", options.env]
    launch = [] if case.arguments is None else ["--", *case.arguments]
    words = [*command, case.script.name, *launch]
    done = subprocess.run(words, cwd=case.script.parent, capture_output=True, check=False)
    found = json.loads(done.stdout)["diagnostics"]
    errors = [each for each in found if each["severity"] == "error"]
    return errors[0] if errors else None


def apply(hint: dict[str, Any], case: Case) -> None:
    if hint["file"] != COMMAND_LINE:
        start, end = (hint["line"], hint["column"]), (hint["end_line"], hint["end_column"])
        replace(case.script.parent / hint["file"], start, end, hint["replacement"])
        return
    words, old = list(case.arguments or []), hint["replaces"].split()
    at = max(i for i in range(len(words) + 1) if words[i : i + len(old)] == old)
    words[at : at + len(old)] = hint["replacement"].split()
    case.arguments = words


def failures_of(cases: list[Case], pythons: list[str]) -> dict[str, str]:
    """Each case runs under the first Python that has the modules which it imports."""
    failures: dict[str, str] = {}
    for python in pythons:
        jobs = (
            {
                "folder": str(case.script.parent),
                "words": [case.script.name, *(case.arguments or [])],
            }
            for case in cases
        )
        command = [python, "-B", str(Path(__file__).with_name("offline_runs.py"))]
        lines = "".join(json.dumps(job) + "\n" for job in jobs)
        done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
        for case, outcome in zip(cases, map(json.loads, done.stdout.splitlines()), strict=True):
            failures[case.name] = outcome or ""
        cases = [case for case in cases if failures[case.name].startswith("ModuleNotFoundError")]
    return {name: failure for name, failure in failures.items() if failure}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--tsensor", type=Path, default=Path("build/tsensor"))
    parser.add_argument("--env", default=sys.prefix, help="the environment that tsensor reads")
    parser.add_argument("--python", action="append", help="runs the results; may be repeated")
    parser.add_argument("--projects", type=Path, default=Path(), help="the folder of the projects")
    parser.add_argument("--only", default="", help="parts of the cases' names, between commas")
    options = parser.parse_args()

    errors = 0
    messages: dict[str, str] = {}
    to_run: list[Case] = []
    with tempfile.TemporaryDirectory() as scratch:
        for suite in options.suites:
            for case in cases_in(suite, options, Path(scratch)):
                error = first_error(case, options)
                errors += error is not None
                if error is None or not error["hints"]:
                    print(f"{case.name}: no {'hint' if error else 'error'}")
                    continue
                apply(error["hints"][0], case)
                messages[case.name] = error["hints"][0]["message"]
                if case.script.read_text() != case.original:
                    to_run.append(case)
        failures = failures_of(to_run, options.python or [sys.executable])
    for name, failure in failures.items():
        print(f"{name}: {messages[name]}\n    {failure}")
    hinted, mended = len(messages), len(messages) - len(failures)
    print(
        f"{hinted} of {errors} errors have a hint. With it, {mended} run; "
        f"{hinted - len(to_run)} of those are the original program."
    )
    return int(hinted < 0.6 * errors or mended < 0.95 * hinted)


if __name__ == "__main__":
    sys.exit(main())
