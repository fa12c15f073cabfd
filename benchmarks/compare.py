#!/usr/bin/env python3
"""Times tsensor beside its baselines and prints the ratios, as Markdown tables.

`./dev bench` builds what it needs and runs it. docs/performance.md describes the method.
"""

import argparse
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import report
import workloads
from report import Row, share, speedup
from timing import Cost, Stopwatch
from workloads import Kernel

PROGRAMS = ("tsensor", "tsensor_measure", "tsensor_parse_only")


@dataclass(frozen=True)
class Benchmark:
    name: str
    measure: Callable[[Stopwatch], Iterator[Row]]
    packages: tuple[str, ...] = ()
    is_in_mean: bool = False


def memory(cost: Cost, limit: float) -> Row:
    return Row("The same, peak memory", "", cost.megabytes, limit, " MB")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec is not None and spec.origin is not None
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
    parse = watch.command([watch.build / "tsensor_parse_only", *folders])
    one, two = (watch.check(*folders, threads=threads, worst_status=1) for threads in (1, 2))
    yield share("torchvision and SciPy: `check` / bare parse", one.seconds, parse.seconds, 3)
    yield speedup("The same: one thread / two", two.elapsed, one.elapsed, 1.7)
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


def against(kernel: Kernel, threads: int, watch: Stopwatch) -> Iterator[Row]:
    ours, theirs = watch.kernel_in_tsensor(kernel, threads), watch.kernel_in_python(kernel, threads)
    library = "NumPy" if kernel in workloads.NUMPY_KERNELS else "PyTorch"
    limit = 1.2 if kernel is workloads.MATMUL and threads == 1 else 2
    yield share(f"{kernel.name}: `run` / {library}", ours, theirs, limit)


def kernels(threads: int) -> list[Benchmark]:
    families = {"numpy": workloads.NUMPY_KERNELS, "torch": workloads.TORCH_KERNELS}
    return [
        Benchmark(kernel.name, partial(against, kernel, threads), (package,), package == "numpy")
        for package, family in families.items()
        for kernel in family
    ]


def loop(watch: Stopwatch) -> Iterator[Row]:
    ours, theirs = (
        watch.kernel_in_tsensor(workloads.SMALL_OPS, 1),
        watch.kernel_in_python(workloads.SMALL_OPS, 1),
    )
    yield speedup("A step of gradient descent: NumPy / `run`", ours, theirs, 2)


SECTIONS = {
    "Checking": [
        Benchmark("startup", startup, ("numpy",)),
        Benchmark("projects", projects, ("torchvision", "scipy")),
        Benchmark("scaling", scaling),
        Benchmark("gpt", gpt, ("torch",)),
        Benchmark("editor", editor),
    ],
    "Running on one thread": [*kernels(1), Benchmark("small ops", loop, ("numpy",))],
    "Running on two threads": kernels(2),
}


def rows_of(benchmarks: list[Benchmark], watch: Stopwatch) -> Iterator[Row]:
    ratios = []
    for benchmark in benchmarks:
        for row in benchmark.measure(watch):
            yield row
            if benchmark.is_in_mean:
                ratios.append(row.value)
                if len(ratios) == len(workloads.NUMPY_KERNELS):
                    mean = statistics.geometric_mean(ratios)
                    yield Row("**Geometric mean of the above**", "", mean, 1)


def blocks_of(chosen: dict[str, list[Benchmark]], watch: Stopwatch) -> Iterator[Row | str]:
    yield report.conditions(watch.build)
    for title, benchmarks in chosen.items():
        if benchmarks:
            yield f"\n### {title}\n\n{report.TABLE_HEAD}"
            yield from rows_of(benchmarks, watch)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="run only the names that match one of these")
    parser.add_argument("--list", action="store_true", help="print the names and run nothing")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the best of")
    parser.add_argument("--write", type=Path, metavar="PAGE", help="put the figures in this page")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        args.pattern = re.compile("|".join(args.patterns), re.IGNORECASE)
    except re.error as error:
        parser.error(f"bad pattern: {error}")
    return args


def main() -> int:
    args = parse_arguments()
    chosen = {
        title: [each for each in benchmarks if args.pattern.search(f"{title}: {each.name}")]
        for title, benchmarks in SECTIONS.items()
    }
    names = [f"{title}: {each.name}" for title in chosen for each in chosen[title]]
    if not names:
        sys.exit("no benchmark matches; --list prints their names")
    if args.list:
        print("\n".join(names))
        return 0
    packages = {name for title in chosen for each in chosen[title] for name in each.packages}
    if missing := sorted(name for name in packages if find_spec(name) is None):
        sys.exit(f"{sys.executable} lacks {', '.join(missing)}; set PYTHON to one that has them")
    if missing := [name for name in PROGRAMS if not (args.build / name).is_file()]:
        sys.exit(f"{args.build} lacks {', '.join(missing)}; ./dev bench builds them")
    if args.write:
        report.require_place_for_figures(args.write)
    blocks = []
    with TemporaryDirectory() as scratch:
        for block in blocks_of(chosen, Stopwatch(args.build.resolve(), Path(scratch), args.rounds)):
            print(block, flush=True)
            blocks.append(block)
    if args.write:
        report.write_figures(args.write, "\n".join(map(str, blocks)))
    return int(any(isinstance(block, Row) and not block.is_met for block in blocks))


if __name__ == "__main__":
    sys.exit(main())
