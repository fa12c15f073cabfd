"""`python -m tsensor` is the program itself."""

import os
import subprocess
import sys

from tsensor._program import ProgramError, find_program

if __name__ == "__main__":
    try:
        command = [find_program(), *sys.argv[1:]]
    except ProgramError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    # The program reads the installed packages of this environment, though it is not activated.
    if sys.prefix != sys.base_prefix:
        os.environ["VIRTUAL_ENV"] = sys.prefix
    if os.name == "posix":
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))
