#!/usr/bin/env python3
"""Times tsensor beside its baselines and prints the ratios, as Markdown tables.

`./dev bench` builds what it needs and runs it. docs/performance.md describes the method.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import checking
import interfaces
import report
import running
from report import Line, Section, Unmeasured
from timing import Stopwatch, Tools, Unavailable

PROGRAMS = ("tsensor", "tsensor_measure", "tsensor_parse_only")
SECTIONS = [checking.SECTION, interfaces.SECTION, *running.SECTIONS]


def chosen_by(pattern: re.Pattern[str]) -> list[Section]:
    sections = [
        Section(
            section.title,
            section.head,
            {
                name: measure
                for name, measure in section.benchmarks.items()
                if pattern.search(f"{section.title}: {name}")
            },
        )
        for section in SECTIONS
    ]
    return [section for section in sections if section.benchmarks]


def lines_of(sections: list[Section], watch: Stopwatch) -> Iterator[Line]:
    yield report.conditions(watch)
    for section in sections:
        yield f"\n### {section.title}\n\n{section.head}"
        for name, measure in section.benchmarks.items():
            try:
                yield from measure(watch)
            except Unavailable as reason:
                yield Unmeasured(name, str(reason))


def existing(text: str) -> Path:
    path = Path(text).expanduser().absolute()
    if not path.exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="run only the names that match one of these")
    add("--list", action="store_true", help="print the names and run nothing")
    add("--build", type=Path, default=Path("build"), help="the build folder")
    add("--projects", type=existing, metavar="DIR", help="holds a folder for each project")
    add(
        "--env",
        type=existing,
        default=os.environ.get("VIRTUAL_ENV") or sys.prefix,
        metavar="DIR",
        help="the Python environment that is read and timed; by default the active one",
    )
    add("--keras-env", type=existing, metavar="DIR", help="one with Keras, if --env lacks it")
    add("--ty", type=existing, default=shutil.which("ty"), metavar="PROGRAM", help="Astral's ty")
    add("--rounds", type=int, default=3, help="runs to take the best of")
    add("--write", type=Path, metavar="PAGE", help="put the figures in this page")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    for folder in (args.env, args.keras_env):
        if folder and not (folder / "bin/python").exists():
            parser.error(f"{folder} is no Python environment: it lacks bin/python")
    try:
        args.pattern = re.compile("|".join(args.patterns), re.IGNORECASE)
    except re.error as error:
        parser.error(f"bad pattern: {error}")
    return args


def main() -> int:
    args = parse_arguments()
    sections = chosen_by(args.pattern)
    if not sections:
        sys.exit("no benchmark matches; --list prints their names")
    if args.list:
        print("\n".join(f"{each.title}: {name}" for each in sections for name in each.benchmarks))
        return 0
    if missing := [name for name in PROGRAMS if not (args.build / name).is_file()]:
        sys.exit(f"{args.build} lacks {', '.join(missing)}; ./dev bench builds them")
    if args.write:
        report.require_place_for_figures(args.write)
    tools = Tools(
        args.build.resolve(), args.env, args.keras_env or args.env, args.projects, args.ty
    )
    lines = []
    with TemporaryDirectory() as scratch:
        for line in lines_of(sections, Stopwatch(tools, Path(scratch).resolve(), args.rounds)):
            print(line, flush=True)
            lines.append(line)
    if args.write:
        report.write_figures(args.write, "\n".join(map(str, lines)))
    return int(not all(isinstance(line, str) or line.is_met for line in lines))


if __name__ == "__main__":
    sys.exit(main())
