"""The targets for `check` and the language server."""

import re
import shutil
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import workloads
from language_client import delay_of, language_server
from report import RATIO_HEAD, Row, Section, duration, share, speedup
from timing import Cost, Stopwatch, Unavailable, package_folder, python_with
from workloads import Network

PROJECTS = ("flax", "TransformerLens", "LLMs-from-scratch", "yolov5", "pytorch-examples")
# A project may have real errors.
ANY_VERDICT = (0, 1)
OPEN_FILES = 200
KEYSTROKES = 15


def memory(cost: Cost, limit: float) -> Row:
    return Row("The same, peak memory", "", cost.megabytes, limit, " MB")


def check(watch: Stopwatch, *words: object, env: Path | None = None) -> list[object]:
    packages = ["--python", env] if env else ["--no-site-packages"]
    return [watch.tools.tsensor, "check", "--threads", 1, *packages, *words]


def append_statement(path: Path) -> None:
    """Each call leaves a text that no cache has seen."""
    text = path.read_bytes()
    path.write_bytes(text + b"\nedited = %d\n" % len(text))


def file_that_nothing_imports(root: Path) -> Path:
    """Of those that no import names, the one of median size."""
    files = sorted(path for path in root.rglob("*.py") if path.is_file())
    imports = re.compile(r"^\s*(?:from\s.*import\s*\([^)]*|(?:from|import)\s.*)", re.MULTILINE)
    named = {"__init__", "conftest"}
    for path in files:
        named.update(re.findall(r"\w+", " ".join(imports.findall(path.read_text("latin-1")))))
    leaves = sorted((path.stat().st_size, path) for path in files if path.stem not in named)
    if not leaves:
        raise Unavailable("each of its files is imported")
    return leaves[len(leaves) // 2][1]


def project(name: str, watch: Stopwatch) -> Iterator[Row]:
    tools = watch.tools
    if tools.projects is None or not (tools.projects / name).is_dir():
        raise Unavailable("--projects names no folder that holds it")
    if tools.ty is None:
        raise Unavailable("ty was not found; --ty names it")
    root = watch.new_folder() / name
    shutil.copytree(tools.projects / name, root, symlinks=True, ignore=lambda *_: [".git"])
    (root / ".git").mkdir()
    timed = partial(watch.command, folder=root, statuses=ANY_VERDICT)
    everything = check(watch, ".", env=tools.env)
    cache = watch.new_folder()

    cold = timed(everything, cache_home=cache, prepare=lambda: shutil.rmtree(cache, True))
    peer = [tools.ty, "check", "--python", tools.env, "--output-format", "concise", "."]
    # ty ends with 2 if there is a file that it cannot read, and still checks the others.
    theirs = timed(peer, statuses=(*ANY_VERDICT, 2))
    yield share(f"{name}, cold: `check` / ty", cold.seconds, theirs.seconds, 0.5)
    yield memory(cold, 300)
    warm = timed(everything, cache_home=cache)
    yield speedup("The same: cold / unchanged", warm.seconds, cold.seconds, 20)

    leaf = file_that_nothing_imports(root)
    alone = timed(check(watch, leaf, env=tools.env))
    edited = timed(everything, cache_home=cache, prepare=partial(append_statement, leaf))
    yield Row(
        "The same: (after an edit - that file alone) / cold",
        f"({duration(edited.seconds)} - {duration(alone.seconds)}) / {duration(cold.seconds)}",
        max(edited.seconds - alone.seconds, 0) / cold.seconds,
        0.1,
    )
    shutil.rmtree(root)


def packages(watch: Stopwatch) -> Iterator[Row]:
    folders = [package_folder(watch.tools.env, name) for name in ("torchvision", "scipy")]
    parse = watch.command([watch.tools.build / "tsensor_parse_only", *folders])
    ours = watch.command(check(watch, *folders), statuses=ANY_VERDICT)
    yield share("torchvision and SciPy, cold: `check` / bare parse", ours.seconds, parse.seconds, 3)
    yield memory(ours, 300)


def network(model: Network, watch: Stopwatch) -> Iterator[Row]:
    env = watch.tools.keras_env if model.package == "keras" else watch.tools.env
    python = python_with(env, model.package)
    # Being quick counts only if the output's shape was really worked out.
    script = watch.write("network/script.py", model.script(model.width + 1))
    words = check(watch, script, env=env)
    if watch.output(words, statuses=ANY_VERDICT).returncode == 0:
        raise Unavailable("`check` misses a wrong width after the network")
    script.write_text(model.script(model.width))
    theirs = watch.command([python, script]).seconds
    yield speedup(f"{model.name}: the library / `check`", watch.command(words).seconds, theirs, 10)
    cache = watch.new_folder()
    watch.output(words, cache_home=cache)
    edited = watch.command(words, cache_home=cache, prepare=partial(append_statement, script))
    yield speedup("The same, after an edit to the script", edited.seconds, theirs, 30)


def short_script(watch: Stopwatch) -> Iterator[Row]:
    script = watch.write("short/script.py", workloads.SHORT_SCRIPT)
    theirs = watch.command([python_with(watch.tools.env, "numpy"), script], statuses=[1])
    ours = watch.command(check(watch, script, env=watch.tools.env), statuses=[1])
    work = "10-line script with an error: Python with NumPy / `check`"
    yield speedup(work, ours.seconds, theirs.seconds, 30)


def scaling(
    name: str, count: int, files_for: Callable[[int], dict[str, str]], watch: Stopwatch
) -> Iterator[Row]:
    def cost(size: int) -> Cost:
        root = watch.new_folder()
        for path, text in files_for(size).items():
            watch.write(f"{root.name}/{path}", text)
        words = check(watch, ".", env=watch.tools.env)
        return watch.command(words, folder=root, statuses=[int(name == "errors")])

    small, large = cost(count), cost(10 * count)
    yield share(f"{10 * count} {name} / {count}, time", large.seconds, small.seconds, 12)
    measured = f"{large.megabytes:.0f} MB / {small.megabytes:.0f} MB"
    yield Row("The same, memory", measured, large.megabytes / small.megabytes, 12)


def editor(watch: Stopwatch) -> Iterator[Row]:
    model = workloads.long_model(100)
    mistake, words = workloads.mistake, workloads.words_of_mistake
    paths = [watch.write(f"editor/model{i}.py", model + mistake(1)) for i in range(OPEN_FILES - 1)]
    slow = watch.write("editor/slow.py", workloads.SLOW_SCRIPT + mistake(1))
    keystrokes, hovers = [], []
    with language_server(watch, slow.parent) as client:
        for path in [*paths, slow]:
            client.open(path)
        for path in [*paths, slow]:
            client.await_diagnostic(path, words(1))
        for turn in range(2, KEYSTROKES + 2):
            # The slow file is being checked while the others are used.
            client.change(slow, workloads.SLOW_SCRIPT + mistake(turn))
            keystrokes.append(
                delay_of(
                    partial(client.change, paths[0], model + mistake(turn)),
                    partial(client.await_diagnostic, paths[0], words(turn)),
                )
            )
            hovers.append(delay_of(partial(client.hover, paths[turn], model.count("\n") - 1)))
    work = f"A keystroke to its diagnostics, with {OPEN_FILES} files open and one slow"
    yield Row(work, "", statistics.median(keystrokes) * 1e3, 50, " ms")
    yield Row("The longest wait for a hover meanwhile", "", max(hovers) * 1e3, 50, " ms")


SECTION = Section(
    "Checking",
    RATIO_HEAD,
    {f"project {name}": partial(project, name) for name in PROJECTS}
    | {"torchvision and SciPy": packages}
    | {f"network {each.name}": partial(network, each) for each in workloads.NETWORKS}
    | {"short script": short_script}
    | {
        f"scaling of {name}": partial(scaling, name, count, files_for)
        for name, (count, files_for) in workloads.SCALED.items()
    }
    | {"editor": editor},
)
