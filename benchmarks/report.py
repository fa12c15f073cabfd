"""Turns measurements into the Markdown of docs/performance.md."""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from timing import Stopwatch

RATIO_HEAD = "| Work | Measured | Result | Target |\n|---|---|---|---|"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    value: float
    limit: float
    unit: str = "x"
    is_floor: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.is_floor else self.value <= self.limit

    def __str__(self) -> str:
        target = f"{'at least' if self.is_floor else 'at most'} {self.limit:g}{self.unit}"
        result = f"{self.value:.{2 if self.value < 10 else 0}f}{self.unit}"
        verdict = "" if self.is_met else " (missed)"
        return f"| {self.work} | {self.measured} | {result} | {target}{verdict} |"


@dataclass(frozen=True)
class Unmeasured:
    work: str
    reason: str
    is_met = False

    def __str__(self) -> str:
        return f"| {self.work} | Not measured: {self.reason.replace('|', '/')} | | |"


Line = Row | Unmeasured | str


@dataclass(frozen=True)
class Section:
    title: str
    head: str
    benchmarks: Mapping[str, Callable[[Stopwatch], Iterator[Line]]]


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.9995e-3 else f"{seconds * 1e6:.3g} µs"


def share(work: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(work, f"{duration(ours)} / {duration(theirs)}", ours / theirs, limit)


def speedup(work: str, ours: float, theirs: float, floor: float) -> Row:
    return Row(work, f"{duration(theirs)} / {duration(ours)}", theirs / ours, floor, is_floor=True)


def setting_in(path: Path, pattern: str) -> str | None:
    found = re.search(pattern, path.read_text()) if path.exists() else None
    return found[1] if found else None


def conditions(watch: Stopwatch) -> str:
    """The hardware and the versions that the figures hold for."""
    processor = setting_in(Path("/proc/cpuinfo"), r"model name\s*: (.*)") or platform.machine()
    tools = watch.tools
    kind = setting_in(tools.build / "CMakeCache.txt", r"CMAKE_BUILD_TYPE:STRING=(\w+)") or "custom"
    programs = [tools.env / "bin/python", *([tools.ty] if tools.ty else [])]
    versions = [watch.output([program, "--version"]).stdout.strip() for program in programs]
    sites = [
        str(site)
        for env in (tools.env, tools.keras_env)
        for site in env.glob("lib/*/site-packages")
    ]
    for name in ("NumPy", "torch", "torchvision", "transformers", "SciPy", "Keras"):
        versions += [f"{name} {found.version}" for found in distributions(name=name, path=sites)][
            :1
        ]
    machine = f"{processor}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}"
    return f"{machine}, {kind} build; {', '.join(versions)}."


def require_place_for_figures(page: Path) -> None:
    if not page.is_file() or not FIGURES.search(page.read_text()):
        sys.exit(f"{page} has no lines <!-- figures --> and <!-- end of figures -->")


def write_figures(page: Path, text: str) -> None:
    page.write_text(FIGURES.sub(lambda _: f"\n{text}\n\n", page.read_text()))
