#!/usr/bin/env python3
"""Times tsensor beside its baselines and prints the ratios, as Markdown tables.

Run it with a Python that has NumPy, PyTorch, torchvision and SciPy, after a Release build.
"""

import argparse
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import workloads
from timing import Cost, Stopwatch
from workloads import Kernel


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
        return f"| {self.work} | {self.measured} | {result} | {target}{'' if self.is_met else ' (missed)'} |"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def share(work: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(work, f"{duration(ours)} / {duration(theirs)}", ours / theirs, limit)


def speedup(work: str, ours: float, theirs: float, floor: float) -> Row:
    return Row(work, f"{duration(theirs)} / {duration(ours)}", theirs / ours, floor, is_floor=True)


def memory(cost: Cost, limit: float) -> Row:
    return Row("The same, peak memory", "", cost.megabytes, limit, " MB")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        sys.exit(f"{name} is not installed")
    return Path(spec.origin).parent


def startup(watch: Stopwatch) -> Iterator[Row]:
    script = watch.write("short.py", workloads.SHORT_SCRIPT)
    ours = watch.check(script)
    yield speedup(
        "10-line script: Python with NumPy / `check`",
        ours.seconds,
        watch.command([sys.executable, script]).seconds,
        30,
    )
    yield memory(ours, 15)


def gpt(watch: Stopwatch) -> Iterator[Row]:
    script = watch.write("gpt.py", workloads.gpt(96))
    theirs = watch.command([sys.executable, script])
    yield speedup(
        "96-layer GPT: PyTorch's meta device / `check`",
        watch.check(script).seconds,
        theirs.seconds,
        100,
    )


def projects(watch: Stopwatch) -> Iterator[Row]:
    folders = [package_folder("torchvision"), package_folder("scipy")]
    parse = watch.command([watch.build / "tsensor_parse_only", *folders], by_clock=True)
    one, two = (
        watch.check(*folders, threads=threads, by_clock=True, worst_status=1) for threads in (1, 2)
    )
    yield share("torchvision and SciPy: `check` / bare parse", one.seconds, parse.seconds, 3)
    yield speedup("The same: one thread / two", two.seconds, one.seconds, 1.7)
    yield memory(two, 300)


def scaling(watch: Stopwatch) -> Iterator[Row]:
    def files(count: int) -> Path:
        paths = [
            watch.write(f"files{count}/model{i}.py", workloads.long_model(100))
            for i in range(count)
        ]
        return paths[0].parent

    inputs: list[tuple[str, int, Callable[[int], Path]]] = [
        ("files", 50, files),
        ("lines", 2000, lambda count: watch.write("long.py", workloads.long_model(count))),
        ("layers", 96, lambda count: watch.write("deep.py", workloads.gpt(count))),
    ]
    for name, count, make in inputs:
        small, large = watch.check(make(count)), watch.check(make(10 * count))
        yield share(f"{10 * count} {name} / {count}, time", large.seconds, small.seconds, 12)
        yield Row(
            "The same, memory",
            f"{large.megabytes:.0f} MB / {small.megabytes:.0f} MB",
            large.megabytes / small.megabytes,
            12,
        )


def editor(watch: Stopwatch) -> Iterator[Row]:
    delay = watch.edit_to_diagnostics(workloads.long_model(1000))
    yield Row("Edit to diagnostics, 1,000 lines", "", delay * 1e3, 30, " ms")


def against(watch: Stopwatch, kernel: Kernel, library: str, threads: int, limit: float) -> Row:
    ours, theirs = watch.kernel_in_tsensor(kernel, threads), watch.kernel_in_python(kernel, threads)
    return share(f"{kernel.name}: `run` / {library}", ours, theirs, limit)


def kernels(watch: Stopwatch, threads: int) -> Iterator[Row]:
    ratios = []
    for kernel in workloads.NUMPY_KERNELS:
        row = against(
            watch,
            kernel,
            "NumPy",
            threads,
            1.2 if kernel is workloads.MATMUL and threads == 1 else 2,
        )
        ratios.append(max(row.value, 1e-3))
        yield row
    yield Row("Geometric mean of the above", "", statistics.geometric_mean(ratios), 1)
    for kernel in workloads.TORCH_KERNELS:
        yield against(watch, kernel, "PyTorch", threads, 2)


def loop(watch: Stopwatch) -> Iterator[Row]:
    ours, theirs = (
        watch.kernel_in_tsensor(workloads.SMALL_OPS, 1),
        watch.kernel_in_python(workloads.SMALL_OPS, 1),
    )
    yield speedup("A step of gradient descent: NumPy / `run`", ours, theirs, 2)


GROUPS: dict[str, Callable[[Stopwatch], Iterator[Row]]] = {
    "startup": startup,
    "gpt": gpt,
    "projects": projects,
    "scaling": scaling,
    "editor": editor,
    "loop": loop,
    "one-thread": lambda watch: kernels(watch, 1),
    "two-threads": lambda watch: kernels(watch, 2),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=GROUPS, default=list(GROUPS), help="the groups to run"
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the best of")
    args = parser.parse_args()
    missed = 0
    with TemporaryDirectory() as scratch:
        watch = Stopwatch(args.build.resolve(), Path(scratch), args.rounds)
        for name in args.only:
            print(f"\n{name}\n\n| Work | Measured | Result | Target |\n|---|---|---|---|")
            for row in GROUPS[name](watch):
                print(row, flush=True)
                missed += not row.is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
