"""Finds the operation that raised an exception, and has the program name its operands."""

import ast
import sys
from itertools import islice
from types import FrameType, TracebackType
from typing import Any

from tsensor._description import describe
from tsensor._messages import append_cause, has_cause
from tsensor._origins import is_library_namespace
from tsensor._program import ask
from tsensor._sources import parsed, simple_statement_at, source_of, standing_alone, text_of

OPERATIONS = (
    ast.Attribute | ast.AugAssign | ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.UnaryOp
)
COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp
# A tensor that is among the operands has no part in these.
UNRELATED = (ImportError, NameError, OSError, RecursionError, StopIteration, SyntaxError)


def add_cause(error: BaseException, traceback: TracebackType | None) -> None:
    """Does nothing if it has one already, or if no tensor was involved."""
    cls = type(error)
    if not issubclass(cls, Exception) or issubclass(cls, UNRELATED) or has_cause(error):
        return
    failed = _innermost_of_user(traceback)
    if failed is None or (request := _failed_code(failed)) is None:
        return
    variables = describe(request["code"], variables_of(failed.tb_frame))
    if cause := ask({"task": "cause"} | request | variables).get("text"):
        append_cause(error, cause)


def variables_of(frame: FrameType) -> dict[str, Any]:
    if frame.f_locals is frame.f_globals:
        return frame.f_globals
    code = frame.f_code
    # A local variable hides a global one even while it is unbound.
    own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    outer = {name: value for name, value in frame.f_globals.items() if name not in own}
    return outer | dict(frame.f_locals)


def _innermost_of_user(traceback: TracebackType | None) -> TracebackType | None:
    """The first frame counts as the user's wherever it lies, since it asked for this."""
    found = None
    home = traceback.tb_frame.f_globals if traceback else {}
    is_shell = home.get("__name__", "").startswith("IPython.")
    while traceback is not None:
        frame = traceback.tb_frame
        is_users = not is_library_namespace(frame.f_globals)
        # TensorFlow runs a rewritten copy of a function, among that function's globals.
        is_rewritten = "__autograph_generated_file" in frame.f_code.co_filename
        if (is_users or (frame.f_globals is home and not is_shell)) and not is_rewritten:
            found = traceback if source_of(frame.f_code) else found
        traceback = traceback.tb_next
    return found


def _failed_code(failed: TracebackType) -> dict[str, str] | None:
    """The `code` to evaluate, and the `operation` in it that failed if Python records that."""
    code = failed.tb_frame.f_code
    text = source_of(code)
    position: tuple[int | None, ...] = (None,)
    if sys.version_info >= (3, 11):
        position = next(islice(code.co_positions(), failed.tb_lasti // 2, None), position)
    if None in position:
        statement = simple_statement_at(text, failed.tb_lineno)
        return None if statement is None else {"code": standing_alone(statement, text)}

    line, end_line, column, end_column = (int(part or 0) for part in position)
    # The position of a method's call starts at its name, if that is on a later line.
    around = [
        node
        for node in ast.walk(parsed(text))
        if isinstance(node, ast.expr | ast.stmt)
        if (node.lineno, node.col_offset) <= (line, column)
        if (node.end_lineno or 0, node.end_col_offset or 0) >= (end_line, end_column)
    ]
    node = around[-1] if around else None
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    if node is None or not (is_target or isinstance(node, OPERATIONS)):
        return None
    if (node.end_lineno, node.end_col_offset) != (end_line, end_column):
        return None
    operation: ast.expr | ast.stmt = node
    if is_target:
        operation = around[-2]
        if not isinstance(operation, ast.Assign | ast.AugAssign):
            return None
    # A comprehension that runs in its function's frame has dropped its variables by now.
    first = code.co_firstlineno
    has_own_frame = code.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>")
    inlined = (each for each in around if isinstance(each, COMPREHENSIONS) and each.lineno >= first)
    whole = operation if has_own_frame else next(inlined, operation)
    written = text_of(whole, text)
    return {
        "code": written if isinstance(whole, ast.stmt) else f"({written})",
        "operation": text_of(operation, text),
    }
