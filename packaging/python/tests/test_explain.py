import contextlib
import io
import sys
import tempfile
from pathlib import Path
from unittest import mock

from stand_ins import NotebookTest, ndarray


class Explain(NotebookTest):
    def shown_by(self, code: str) -> str:
        self.run_cell("W, x = array(2, 3), array(3, 5)")
        self.variables["secret"] = mock.Mock(return_value=ndarray(7))
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            self.run_cell(code)
        return shown.getvalue()

    def test_each_statement_is_shown_once(self) -> None:
        shown = self.shown_by(
            "with tsensor.explain():\n"
            "    for turn in range(3):\n"
            "        y = (W\n"
            "             @ x)\n"
            "        count = turn\n"
            "    x = y @ array(5)\n"
        )
        self.assertEqual(shown.count("y = (W"), 1)
        self.assertRegex(shown, r"W @ x +\(2, 5\) float64")
        self.assertRegex(shown, r"x +\(3, 5\) float64")
        self.assertRegex(shown, r"y @ array\(5\) +\(2,\) float64")
        self.assertNotIn("count", shown)

    def test_what_is_not_modelled_shows_what_it_really_gave(self) -> None:
        shown = self.shown_by("with tsensor.explain():\n    y = secret(W)")
        self.assertRegex(shown, r"y +\(7,\) float64")

    def test_a_return_is_shown_and_the_tracer_is_put_back(self) -> None:
        before = sys.gettrace()
        shown = self.shown_by("def f(a):\n    with tsensor.explain():\n        return a @ x\nf(W)")
        self.assertRegex(shown, r"a @ x +\(2, 5\)")
        self.assertIs(sys.gettrace(), before)

    def test_a_block_on_one_line_is_shown(self) -> None:
        self.assertRegex(self.shown_by("with tsensor.explain(): y = W @ x"), r"W @ x +\(2, 5\)")

    def test_a_failure_is_clarified(self) -> None:
        with self.assertRaisesRegex(ValueError, r"\nCause: @ on tensor operand x w/shape \(3, 5\)"):
            self.shown_by("with tsensor.explain():\n    x @ W")

    def test_pictures_are_saved(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.variables["path"] = Path(folder, "step.svg")
            self.shown_by("with tsensor.explain(savefig=path):\n    y = W @ x\n    z = y")
            pictures = sorted(Path(folder).iterdir())
            self.assertEqual([each.name for each in pictures], ["step-1.svg", "step-2.svg"])
            self.assertIn("<svg", pictures[0].read_text(encoding="utf-8"))
        with self.assertRaisesRegex(ValueError, "the pictures are .svg files"):
            self.run_cell("tsensor.explain(savefig='step.png')")
