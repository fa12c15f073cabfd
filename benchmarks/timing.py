"""Measures commands. Each figure is the best of a few runs."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp

THREAD_VARIABLES = ("TSENSOR_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Each would give the checkers packages that the command line does not name.
ENVIRONMENT_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH")
# Seconds after which a second run would cost more than it tells.
LONG_ENOUGH_ALONE = 2


class Unavailable(Exception):
    """A benchmark cannot give its figure, for the reason in the message."""


@dataclass(frozen=True)
class Tools:
    build: Path
    env: Path
    keras_env: Path
    projects: Path | None
    ty: Path | None

    @property
    def tsensor(self) -> Path:
        return self.build / "tsensor"


@dataclass(frozen=True)
class Cost:
    seconds: float
    elapsed: float
    megabytes: float


@cache
def package_folder(env: Path, name: str) -> Path:
    code = f"import importlib.util as u; print(u.find_spec({name!r}).origin)"
    found = subprocess.run([env / "bin/python", "-c", code], capture_output=True, check=False)
    if found.returncode != 0:
        raise Unavailable(f"the environment lacks {name}")
    return Path(os.fsdecode(found.stdout.strip())).parent


def python_with(env: Path, *packages: str) -> Path:
    for name in packages:
        package_folder(env, name)
    return env / "bin/python"


def pin_to(cores: int) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


@dataclass(frozen=True)
class Stopwatch:
    """One core is timed by its CPU time, which other programs disturb less; two by the clock."""

    tools: Tools
    scratch: Path
    rounds: int

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def variables(self, cores: int = 1, cache_home: Path | None = None) -> dict[str, str]:
        """Without a `cache_home`, the program starts with an empty cache."""
        kept = {
            name: text for name, text in os.environ.items() if name not in ENVIRONMENT_VARIABLES
        }
        own = {"XDG_CACHE_HOME": str(cache_home or self.new_folder()), "HF_HUB_OFFLINE": "1"}
        return kept | own | dict.fromkeys(THREAD_VARIABLES, str(cores))

    def output(
        self,
        words: Sequence[object],
        *,
        cores: int = 1,
        statuses: Sequence[int] = (0,),
        folder: Path | None = None,
        cache_home: Path | None = None,
        typed: str = "",
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [str(word) for word in words],
            cwd=folder or self.scratch,
            env=self.variables(cores, cache_home),
            preexec_fn=partial(pin_to, cores),
            input=typed,
            capture_output=True,
            text=True,
            check=False,
        )
        require_status(words, done.returncode, statuses, done.stderr)
        return done

    def command(
        self,
        words: Sequence[object],
        *,
        cores: int = 1,
        statuses: Sequence[int] = (0,),
        folder: Path | None = None,
        cache_home: Path | None = None,
        typed: str = "",
        prepare: Callable[[], object] = lambda: None,
    ) -> Cost:
        """`prepare` comes before each run, and is not timed."""
        costs = []
        for _ in range(self.rounds):
            prepare()
            done = self.output(
                [self.tools.build / "tsensor_measure", *words],
                cores=cores,
                folder=folder,
                cache_home=cache_home,
                typed=typed,
            )
            status, elapsed, cpu, kilobytes = map(float, done.stdout.split())
            require_status(words, int(status), statuses, done.stderr)
            costs.append(Cost(elapsed if cores > 1 else cpu, elapsed, kilobytes / 1024))
            if elapsed > LONG_ENOUGH_ALONE:
                break
        return min(costs, key=lambda cost: cost.seconds)


def require_status(
    words: Sequence[object], status: int, expected: Sequence[int], errors: str
) -> None:
    if status not in expected:
        program = Path(str(words[0])).name
        last = errors.strip().rpartition("\n")[2]
        raise Unavailable(f"{program} ended with status {status}" + (f": {last}" if last else ""))
