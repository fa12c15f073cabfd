"""Shows the statements of one frame as they run."""

import ast
import sys
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from tsensor._causes import variables_of
from tsensor._description import describe
from tsensor._plain import running_shell
from tsensor._program import ask
from tsensor._sources import simple_statement_at, source_of, standing_alone
from tsensor._tensors import tensor_facts


class Explainer:
    """Describes a statement's variables before it runs, and shows it once it has."""

    def __init__(self, code: CodeType, savefig: Path | None) -> None:
        self._text = source_of(code)
        self._savefig = savefig
        self._statements: dict[int, ast.stmt | None] = {}
        self._seen: set[ast.stmt] = set()
        self._running: tuple[ast.stmt, dict[str, Any]] | None = None
        self._count = 0

    def reach(self, frame: FrameType) -> None:
        if not self._text:
            raise OSError(f"the source of {frame.f_code.co_filename} is not available")
        line = frame.f_lineno
        if line not in self._statements:
            self._statements[line] = simple_statement_at(self._text, line)
        statement = self._statements[line]
        if self._running is not None and self._running[0] is statement:
            return
        self.finish(frame, has_failed=False)
        if statement is None or statement in self._seen:
            return
        self._seen.add(statement)
        code = standing_alone(statement, self._text)
        request = {"task": "explain", "code": "\n" * (statement.lineno - 1) + code}
        self._running = statement, request | describe(code, variables_of(frame))

    def finish(self, frame: FrameType, has_failed: bool) -> None:
        if self._running is None:
            return
        (statement, request), self._running = self._running, None
        if not has_failed:
            request["results"] = _assigned_tensors(statement, variables_of(frame))
        if answer := ask(request):
            self._show(answer["text"], answer["svg"])

    def _show(self, text: str, picture: str) -> None:
        self._count += 1
        shell = running_shell()
        if self._savefig is not None:
            name = f"{self._savefig.stem}-{self._count}.svg"
            self._savefig.with_name(name).write_text(picture, encoding="utf-8")
        elif hasattr(shell, "kernel"):
            shell.display_pub.publish({"text/plain": text, "image/svg+xml": picture})
        else:
            sys.stdout.write(text)


def _assigned_tensors(statement: ast.stmt, variables: dict[str, Any]) -> dict[str, Any]:
    tensors = {}
    for node in ast.walk(statement):
        if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Store):
            continue
        if facts := tensor_facts(variables.get(node.id)):
            tensors[node.id] = {key: facts[key] for key in ("library", "shape", "dtype")}
    return tensors
