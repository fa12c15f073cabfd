#!/usr/bin/env python3
"""Has Graphviz read the DOT, and XLA's parser the HLO, that tsensor prints for each script.

Run it with a Python that has jaxlib: graphs.py build/tsensor samples/*.tx
"""

import argparse
import importlib
import subprocess
import sys


def complaints(tsensor: str, script: str) -> list[str]:
    def output(command: str, form: str) -> str:
        arguments = [tsensor, command, script, "--format", form]
        return subprocess.run(arguments, capture_output=True, text=True, check=False).stdout

    found = []
    for command in ("graph", "explain"):
        text = output(command, "dot")
        read = subprocess.run(["nop"], input=text, capture_output=True, text=True, check=False)
        if not text or read.returncode != 0 or read.stderr:
            found.append(f"{command} --format dot: {read.stderr.strip() or 'no output'}")
    hlo = importlib.import_module("jaxlib.xla_client").hlo
    try:
        hlo.hlo_module_from_text(output("graph", "hlo"))
    except RuntimeError as error:
        found.append(f"graph --format hlo: {error}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsensor")
    parser.add_argument("scripts", nargs="+")
    options = parser.parse_args()
    refused = 0
    for script in options.scripts:
        found = complaints(options.tsensor, script)
        refused += bool(found)
        for complaint in found:
            print(f"{script}: {complaint}")
    print(f"{len(options.scripts) - refused} of {len(options.scripts)} scripts accepted")
    return int(refused > 0)


if __name__ == "__main__":
    sys.exit(main())
