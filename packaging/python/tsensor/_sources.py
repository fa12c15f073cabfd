"""The source of running code."""

import ast
import linecache
import os
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType

from tsensor._plain import running_shell


def source_of(code: CodeType) -> str:
    """The text of the file or cell that `code` came from; empty if that is gone."""
    linecache.checkcache(code.co_filename)
    return "".join(linecache.getlines(code.co_filename))


def as_sent(path: str, text: str) -> dict[str, str]:
    """A file, or a cell under the name that IPython's tracebacks give it."""
    if os.path.isfile(path):
        return {"path": os.path.abspath(path), "text": text}
    # A later cell may have undone these assignments, so no note is to cite them.
    lines = text.split("\n")
    for node in parsed(text).body:
        is_whole_lines = node.col_offset == 0 and ";" not in lines[(node.end_lineno or 1) - 1]
        has_function = any(isinstance(part, ast.Lambda) for part in ast.walk(node))
        if isinstance(node, ast.Assign | ast.AnnAssign) and is_whole_lines and not has_function:
            for number in range(node.lineno - 1, node.end_lineno or 0):
                lines[number] = ""
    shell = running_shell()
    count = getattr(getattr(shell, "compile", None), "_filename_map", {}).get(path)
    return {"path": path if count is None else f"In[{count}]", "text": "\n".join(lines)}


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of the functions, classes and comprehensions in it."""
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from nested_code(constant)


def is_current(code: CodeType, text: str) -> bool:
    """False if the file has been edited since, so that its text says something else."""
    return not os.path.isfile(code.co_filename) or code in _compiled(text)


@lru_cache(maxsize=64)
def _compiled(text: str) -> frozenset[CodeType]:
    tree = parsed(text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return frozenset(nested_code(compile(tree, "", "exec", dont_inherit=True)))
    except SyntaxError:
        return frozenset()


@lru_cache(maxsize=16)
def parsed(text: str) -> ast.Module:
    """Empty if the text is not Python."""
    try:
        # Python has given these warnings once already.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def text_of(node: ast.stmt | ast.expr, text: str) -> str:
    return ast.get_source_segment(text, node) or ""


def standing_alone(statement: ast.stmt, text: str) -> str:
    """A statement as it would be written at the top of a file, where nothing can be returned."""
    if isinstance(statement, ast.Return):
        value = text_of(statement.value, text) if statement.value else ""
        return f"({value})" if "\n" in value else value
    return text_of(statement, text).replace("\n" + " " * statement.col_offset, "\n")


def simple_statement_at(text: str, line: int) -> ast.stmt | None:
    """The assignment, expression or `return` on this line, if there is just one."""
    found = [
        node
        for node in ast.walk(parsed(text))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return)
        if node.lineno <= line <= (node.end_lineno or 0)
    ]
    return found[0] if len(found) == 1 else None
