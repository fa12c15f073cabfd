#!/usr/bin/env python3
"""Tests the Python module with the real libraries, as far as this Python has them.

    against_libraries.py causes SCRIPT...   each script's exception gets its recorded Cause: line
    against_libraries.py cells SCRIPT...    a statement at a time, only one that fails is flagged
    against_libraries.py objects            what is said of the objects in objects.txt is true
    against_libraries.py kernel             a real IPython kernel flags a cell before it runs

`tsensor` must be importable: install the wheel, or set PYTHONPATH and TSENSOR_PROGRAM.
"""

import argparse
import ast
import contextlib
import importlib
import io
import json
import linecache
import re
import sys
import traceback
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

tsensor: Any = importlib.import_module("tsensor")


def run(text: str, variables: dict[str, Any]) -> None:
    """As a notebook runs a cell."""
    name = f"cell-{len(linecache.cache)}"
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(text, name, "exec"), variables)  # noqa: S102


def fresh_variables() -> dict[str, Any]:
    sys.modules["notebook"] = module = types.ModuleType("notebook")
    return vars(module)


def causes(scripts: list[Path]) -> Iterator[str]:
    for script in scripts:
        record = json.loads(script.with_name(script.name + ".json").read_text())
        try:
            with tsensor.clarify(hush_errors=False), tsensor.clarify(hush_errors=False):
                run(script.read_text(), fresh_variables())
        except ModuleNotFoundError:
            continue
        except Exception as error:  # noqa: BLE001
            shown = "".join(traceback.format_exception_only(error))
            found = re.findall("^Cause: .*", shown, re.MULTILINE)
            print(f"{script.name}: {type(error).__name__}: {found}")
            if "cause" in record and f"\n{record['cause']}" not in str(error):
                yield f"{script.name}: the message lacks {record['cause']}"
            for operand in record.get("operands", ()):
                if f"w/shape {tuple(operand['shape'])}" not in "".join(found):
                    yield f"{script.name}: {operand['text']} is not named"
            if len(found) > 1:
                yield f"{script.name}: there are {len(found)} causes"


def ask(task: str, code: str, variables: dict[str, Any]) -> str:
    description = importlib.import_module("tsensor._description").describe(code, variables)
    answer = importlib.import_module("tsensor._program").ask(
        {"task": task, "code": code} | description
    )
    return str(answer.get("text", ""))


def cells(scripts: list[Path]) -> Iterator[str]:
    failures = flagged = clarified = 0
    for script in scripts:
        text, variables = script.read_text(), fresh_variables()
        for statement in ast.parse(text).body:
            cell = ast.unparse(statement)
            only_defines = cell.startswith(("import ", "from ", "def ", "class "))
            report = "" if only_defines else ask("check", cell, variables)
            try:
                with tsensor.clarify(hush_errors=False):
                    run(cell, variables)
            except ModuleNotFoundError:
                break
            except Exception as error:  # noqa: BLE001
                is_flagged, has_cause = "error[" in report, "\nCause: " in str(error)
                print(f"{script.name}: flagged {is_flagged}, clarified {has_cause}")
                failures, flagged, clarified = (
                    failures + 1,
                    flagged + is_flagged,
                    clarified + has_cause,
                )
                break
            if "error[" in report:
                yield f"false alarm in {script.name}\n{report}"
    print(
        f"{failures} cells failed: {flagged} were flagged before, and {clarified} clarified after"
    )


def objects(only: str, shows_gaps: bool) -> Iterator[str]:
    """A paragraph of the table is code to run, then lines of `? EXPRESSION` to compare."""
    tried = gaps = 0
    for paragraph in Path(__file__).with_name("objects.txt").read_text().split("\n\n"):
        if only not in paragraph:
            continue
        variables = fresh_variables()
        for step in re.split(r"^(\? .*)\n?", paragraph, flags=re.MULTILINE):
            if not step.startswith("? "):
                try:
                    run(step, variables)
                except ModuleNotFoundError:
                    break
                continue
            code = f"result = {step[2:]}"
            is_flagged = "error" in (report := ask("check", code, variables))
            # The first row below the statement is its value.
            row = ask("explain", code, variables).split("\n")[1:2]
            claimed = re.search(r"  (\([\d, ]*\))( \w+)?$", "".join(row))
            try:
                run(code, variables)
                shape = str(tuple(getattr(variables["result"], "shape", "?")))
            except Exception:  # noqa: BLE001
                shape = None
            tried += 1
            if shape is not None and is_flagged:
                yield f"false alarm for {code}\n{report}"
            elif shape is not None and claimed and claimed[1] != shape:
                yield f"{code} has the shape {shape}, not {claimed[1]}"
            elif not (is_flagged if shape is None else claimed or "?" in shape):
                gaps += 1
                if shows_gaps:
                    print("missed:" if shape is None else "unknown:", code)
    print(f"{tried} expressions, of which {gaps} were not decided")


def kernel() -> Iterator[str]:
    manager, client = importlib.import_module("jupyter_client.manager").start_new_kernel()

    def outputs_of(cell: str) -> list[str]:
        shown: list[str] = []

        def note(message: Any) -> None:
            content = message["content"]
            parts = [content.get(key, "") for key in ("text", "evalue")] + [
                *content.get("data", ())
            ]
            shown.extend(re.sub(r"\x1b\[[\d;]*m", "", part) for part in parts if part)

        client.execute_interactive(cell, output_hook=note, timeout=300)
        return shown

    try:
        outputs_of("%load_ext tsensor")
        outputs_of("import numpy as np, tsensor\nX = np.random.rand(50, np.random.randint(7, 8))")
        outputs_of("W = np.ones((6, 2))\ndef predict(rows):\n    return rows @ W")
        shown = outputs_of("print('training', flush=True)\n%time total = X.sum()\npredict(X)")
        print("\n".join(shown))
        cause = "Cause: @ on tensor operand rows w/shape (50, 7) and operand W w/shape (6, 2)"
        if cause not in shown[0] or not shown[1].startswith("training"):
            yield "the cell was not flagged before it ran"
        if shown[-1].count(cause) != 1:
            yield "the cell's exception was not clarified"
        if outputs_of("Y = predict(X[:, :6])"):
            yield "a correct cell drew a report"
        if outputs_of("with tsensor.explain():\n    Z = X @ X.T").count("image/svg+xml") != 1:
            yield "explain showed no picture"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["causes", "cells", "objects", "kernel"])
    parser.add_argument("scripts", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="the paragraphs that hold this text")
    parser.add_argument("--gaps", action="store_true", help="list what was not decided")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    parts = {
        "causes": causes(options.scripts),
        "cells": cells(options.scripts),
        "objects": objects(options.only, options.gaps),
        "kernel": kernel(),
    }
    faults = list(parts[options.part])
    for fault in faults:
        print("FAULT:", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
