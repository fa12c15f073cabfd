"""The kernels under `run`, beside NumPy's and PyTorch's."""

from collections.abc import Iterator
from functools import partial

import kernels
from kernels import Kernel
from report import RATIO_HEAD, Row, Section, share
from timing import Stopwatch, Unavailable, python_with


def in_tsensor(watch: Stopwatch, kernel: Kernel, cores: int) -> float:
    """Seconds for one statement: a run that repeats it, less a run that does it once."""
    result = kernel.statement.split("; ")[-1].split()[0]

    def seconds(repeats: int) -> float:
        loop = f"for _ in range({repeats}):\n    {kernel.statement}\n"
        script = watch.write("kernel.py", f"{kernel.setup}{loop}print({result}.reshape(-1)[0])\n")
        words = [watch.tools.tsensor, "run", script]
        if repeats == 1 and "?" in watch.output(words).stdout:
            raise Unavailable("its values are not computed")
        return watch.command(words, cores=cores).seconds

    difference = seconds(kernel.repeats + 1) - seconds(1)
    if difference <= 0:
        raise Unavailable("the machine is too busy to time it; try more --rounds")
    return difference / kernel.repeats


def in_python(watch: Stopwatch, kernel: Kernel, cores: int) -> float:
    python = python_with(watch.tools.env, kernel.package)
    clock = "perf_counter" if cores > 1 else "process_time"
    text = f"""{kernel.setup}
import time
times = []
for _ in range({watch.rounds}):
    start = time.{clock}()
    for _ in range({kernel.repeats}):
        {kernel.statement}
    times.append(time.{clock}() - start)
print(min(times))
"""
    return float(watch.output([python, "-c", text], cores=cores).stdout) / kernel.repeats


def against(kernel: Kernel, cores: int, watch: Stopwatch) -> Iterator[Row]:
    theirs, ours = in_python(watch, kernel, cores), in_tsensor(watch, kernel, cores)
    library = "NumPy" if kernel.package == "numpy" else "PyTorch"
    yield share(f"{kernel.name}: `run` / {library}", ours, theirs, kernel.limit)


SECTIONS = [
    Section(title, RATIO_HEAD, {each.name: partial(against, each, cores) for each in chosen})
    for title, cores, chosen in [
        ("Running on one thread", 1, [*kernels.LARGE, kernels.SMALL_OPS]),
        ("Running on two threads", 2, kernels.LARGE),
    ]
]
