"""The two `with` blocks. What does their work is imported when it is first needed."""

from __future__ import annotations

import os
import sys
from types import FrameType, TracebackType


def _complain(what: str, error: Exception) -> None:
    print(f"tsensor: {what}: {error}", file=sys.stderr)


class clarify:
    """Adds a `Cause:` line, which names the failing operation and the shapes of its operands, to an
    exception that leaves the block. Nothing is evaluated again.

    With `hush_errors=False` it says when it fails itself. TensorSensor's options for drawing are
    accepted, and have no effect.
    """

    def __init__(self, *_: object, hush_errors: bool = True, **_drawing: object) -> None:
        self._hush_errors = hush_errors

    def __enter__(self) -> None:
        pass

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            return
        try:
            from tsensor._causes import add_cause

            add_cause(error, traceback)
        except Exception as own:  # noqa: BLE001
            if not self._hush_errors:
                _complain("the exception was not clarified", own)


class explain(clarify):
    """Shows the shapes of each statement of the block once, and clarifies an exception.

    A notebook shows pictures. With `savefig="step.svg"` they are saved as `step-1.svg` and so on.
    """

    def __init__(
        self,
        *_: object,
        savefig: str | os.PathLike[str] | None = None,
        hush_errors: bool = True,
        **_drawing: object,
    ) -> None:
        super().__init__(hush_errors=hush_errors)
        if savefig is not None and not os.fspath(savefig).lower().endswith(".svg"):
            raise ValueError(f"savefig is {os.fspath(savefig)}, but the pictures are .svg files")
        self._savefig = savefig

    def __enter__(self) -> None:
        from pathlib import Path

        from tsensor._explainer import Explainer

        frame = self._frame = sys._getframe(1)
        path = None if self._savefig is None else Path(self._savefig)
        self._explainer: Explainer | None = Explainer(frame.f_code, path)
        self._outer_tracers = sys.gettrace(), frame.f_trace
        # A block may stand on the line of its `with`.
        self._trace(frame, "line", None)
        # A frame hears of its lines only while the thread has a tracer. This one follows no calls.
        sys.settrace(lambda frame, event, argument: None)
        frame.f_trace = self._trace

    def _trace(self, frame: FrameType, event: str, argument: object) -> None:
        """Returning None leaves it in place."""
        if self._explainer is None:
            return
        try:
            if event == "line":
                self._explainer.reach(frame)
            else:
                self._explainer.finish(frame, has_failed=event == "exception")
        except Exception as own:  # noqa: BLE001
            self._explainer = None
            _complain("the rest of the block is not explained", own)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        sys.settrace(self._outer_tracers[0])
        self._frame.f_trace = self._outer_tracers[1]
        self._trace(self._frame, "return", None)
        del self._frame
        super().__exit__(kind, error, traceback)
