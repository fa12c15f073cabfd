"""Each way of using tsensor, on a small input and a large one."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import Timer

import workloads
from language_client import PATIENCE, delay_of, language_server
from report import Section, duration
from timing import Stopwatch, Unavailable

LINES = (50, 5000)
CHECK_FORMATS = ("text", "concise", "json", "github", "gitlab", "junit", "sarif")
# The seconds that some work takes on an input of so many lines, and the megabytes if they are known.
Figures = tuple[float, float | None]


def with_mistakes(lines: int) -> str:
    return workloads.long_model(lines) + "".join(map(workloads.mistake, range(1, lines // 25)))


def command(words: str, text_for: Callable[[int], str], watch: Stopwatch, lines: int) -> Figures:
    script = watch.write("interfaces/script.py", text_for(lines))
    cost = watch.command(
        [watch.tools.tsensor, *words.split(), script], statuses=[int(text_for is with_mistakes)]
    )
    return cost.seconds, cost.megabytes


def prompt(watch: Stopwatch, lines: int) -> Figures:
    cost = watch.command([watch.tools.tsensor, "repl"], typed=workloads.entries(lines))
    return cost.seconds, cost.megabytes


def edits(watch: Stopwatch, lines: int) -> tuple[Path, dict[str, str]]:
    """A script, and its later texts by the words that the diagnostic of each has."""
    model = workloads.long_model(lines)
    texts = {
        workloads.words_of_mistake(turn): model + workloads.mistake(turn)
        for turn in range(2, watch.rounds + 2)
    }
    return watch.write(f"edited{lines}/script.py", model + workloads.mistake(1)), texts


def server(watch: Stopwatch, lines: int) -> Figures:
    script, texts = edits(watch, lines)
    with language_server(watch, script.parent) as client:
        client.open(script)
        client.await_diagnostic(script, workloads.words_of_mistake(1))
        delays = [
            delay_of(
                partial(client.change, script, text),
                partial(client.await_diagnostic, script, words),
            )
            for words, text in texts.items()
        ]
    return min(delays), None


def watcher(watch: Stopwatch, lines: int) -> Figures:
    script, texts = edits(watch, lines)
    with subprocess.Popen(
        [watch.tools.tsensor, "check", "--watch", "--format", "concise", script],
        env=watch.variables(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:

        def await_report(words: str) -> None:
            if not any(words in line for line in process.stdout or ()):
                raise Unavailable("`--watch` did not report an edit")

        deadline = Timer(PATIENCE, process.kill)
        deadline.start()
        try:
            await_report(workloads.words_of_mistake(1))
            delays = [
                delay_of(partial(script.write_text, text), partial(await_report, words))
                for words, text in texts.items()
            ]
        finally:
            deadline.cancel()
            process.kill()
    return min(delays), None


def row(work: str, measure: Callable[[Stopwatch, int], Figures], watch: Stopwatch) -> Iterator[str]:
    (small, _), (large, megabytes) = (measure(watch, lines) for lines in LINES)
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    yield f"| {work} | {duration(small)} | {duration(large)} | {memory} |"


COMMANDS: list[tuple[str, str, Callable[[int], str]]] = [
    ("check", "", workloads.long_model),
    ("check", ", a literal table", workloads.literal_table),
    ("check --show-undecided", ", all on one line", workloads.long_line),
    *((f"check --format {name}", ", with errors", with_mistakes) for name in CHECK_FORMATS),
    *(
        (f"explain --format {name}", "", workloads.long_model)
        for name in ("text", "json", "svg", "html")
    ),
    ("explain --summary", "", workloads.long_model),
    *((f"graph --format {name}", "", workloads.long_model) for name in ("text", "dot", "hlo")),
    ("run", "", workloads.long_model),
]
MEASURES: dict[str, Callable[[Stopwatch, int], Figures]] = {
    **{f"`{words}`{kind}": partial(command, words, text) for words, kind, text in COMMANDS},
    "The prompt, an entry a line": prompt,
    "The server, from an edit to its diagnostics": server,
    "`check --watch`, from a save to its report": watcher,
}
SECTION = Section(
    "Interfaces",
    f"| Work | {LINES[0]} lines | {LINES[1]:,} lines | Its peak memory |\n|---|---|---|---|",
    {work.replace("`", ""): partial(row, work, measure) for work, measure in MEASURES.items()},
)
