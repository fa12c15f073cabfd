"""`%load_ext tsensor`: checks each cell before it runs, and clarifies its exception."""

from __future__ import annotations

import sys

from tsensor._blocks import clarify

# Importing `typing` would take longer than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CellWatcher:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.show_traceback = shell.showtraceback
        self._last_complaint = ""

    def check(self, cell: Any) -> None:
        """Reports, and lets the cell run whatever it finds."""
        from tsensor._description import describe
        from tsensor._program import ask

        try:
            has_colour = str(self.shell.colors).lower() != "nocolor"
            request = {"task": "check", "code": cell.raw_cell, "has_colour": has_colour}
            report = ask(request | describe(cell.raw_cell, self.shell.user_ns))["text"]
        except Exception as error:  # noqa: BLE001
            complaint = f"tsensor: the cell was not checked: {error}\n"
            report = "" if complaint == self._last_complaint else complaint
            self._last_complaint = complaint
        if report:
            print(report, end="", file=sys.stderr, flush=True)

    def clarify_and_show(self, exc_tuple: Any = None, *others: Any, **options: Any) -> Any:
        clarify().__exit__(*(exc_tuple or sys.exc_info()))
        return self.show_traceback(exc_tuple, *others, **options)


_watchers: dict[Any, CellWatcher] = {}


def load_ipython_extension(shell: Any) -> None:
    """What IPython calls for `%load_ext tsensor`."""
    unload_ipython_extension(shell)
    watcher = _watchers[shell] = CellWatcher(shell)
    shell.events.register("pre_run_cell", watcher.check)
    # `set_custom_exc` has room for one handler, which may be the user's.
    shell.showtraceback = watcher.clarify_and_show


def unload_ipython_extension(shell: Any) -> None:
    """What IPython calls for `%unload_ext tsensor`."""
    if watcher := _watchers.pop(shell, None):
        shell.events.unregister("pre_run_cell", watcher.check)
        shell.showtraceback = watcher.show_traceback
