"""Finding the program, and asking it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from tsensor._origins import is_installed, is_standard

# The program gives up by itself well before this.
PATIENCE_SECONDS = 60


class ProgramError(Exception):
    """The program is missing, or did not answer."""


def find_program() -> str:
    """The program that was installed with this module, unless TSENSOR_PROGRAM names another."""
    if chosen := os.environ.get("TSENSOR_PROGRAM"):
        if found := shutil.which(chosen):
            return found
        raise ProgramError(f"TSENSOR_PROGRAM is {chosen}, which is not a program")
    packages = Path(__file__).parent.parent
    # As `pip install --target` lays it out, then an environment, `--user` and `--prefix`.
    folders = [packages / "bin", packages.parent.parent.parent / "bin"]
    beside = os.pathsep.join([*map(str, folders), sysconfig.get_path("scripts")])
    if found := shutil.which("tsensor", path=beside) or shutil.which("tsensor"):
        return found
    raise ProgramError("the tsensor program was not found; install the wheel again")


def ask(request: dict[str, Any]) -> dict[str, str]:
    """The program's answer, as `tsensor live` gives it."""
    folders = [os.path.abspath(entry) for entry in sys.path if type(entry) is str]
    request = request | {
        "search_paths": [each for each in folders if not is_installed(each) | is_standard(each)],
        "site_packages": [each for each in folders if is_installed(each)],
    }
    try:
        result = subprocess.run(
            [find_program(), "live"],
            input=json.dumps(request, ensure_ascii=False).encode(errors="replace"),
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ProgramError(str(error)) from error
    if result.returncode != 0:
        reason = result.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise ProgramError(reason or f"the program ended with status {result.returncode}")
    answer: dict[str, str] = json.loads(result.stdout)
    return answer
