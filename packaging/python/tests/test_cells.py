import contextlib
import io
import json
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import tsensor
from stand_ins import NotebookTest
from tsensor._description import MOST_OBJECTS, describe

HOSTILE = """
touched = []
def note(*arguments):
    touched.append(1)
    raise RuntimeError
HOOKS = "__getattribute__ __getattr__ __repr__ __str__ __iter__ __len__ __eq__ __bool__ __getitem__"
hooks = dict.fromkeys(HOOKS.split(), note)
hooks |= dict.fromkeys(["__class__", "__dict__", "shape", "dtype", "items"], property(note))
Meta = type("Meta", (type,), hooks | {"__hash__": note})
things = [type("Thing", (base,), hooks)() for base in (object, dict, list, set, int)]
things += [type("Lazy", (type(np),), hooks)("lazy"), Meta("Odd", (), {}), Meta("Odd", (), {})()]
things += [object.__new__(type("Array", (array,), hooks)), (note() for _ in range(3))]
touched.clear()
"""


class Cells(NotebookTest):
    def setUp(self) -> None:
        super().setUp()
        self.shell = mock.Mock(user_ns=self.variables, colors="nocolor")
        self.show_traceback = self.shell.showtraceback
        tsensor.load_ipython_extension(self.shell)
        self.addCleanup(tsensor.unload_ipython_extension, self.shell)
        self.run_cell("W, x = array(2, 3), array(4)")

    def report_on(self, cell: str) -> str:
        event, check = self.shell.events.register.call_args.args
        self.assertEqual(event, "pre_run_cell")
        with contextlib.redirect_stderr(io.StringIO()) as report:
            check(SimpleNamespace(raw_cell=cell))
        return report.getvalue()

    def test_the_last_line_is_flagged_without_running_the_first(self) -> None:
        report = self.report_on("%%time\nran = True\n!ls\nW @ x")
        self.assertIn("--> this cell:4:1", report)
        self.assertIn("operand W w/shape (2, 3) and operand x w/shape (4,)", report)
        self.assertNotIn("ran", self.variables)

    def test_correct_cells_draw_nothing(self) -> None:
        for cell in (
            "W @ x[:3]",
            "x = x[1:]\nW @ x",
            "def later():\n    W @ x",
            "ls -l",
            "W?",
            "a b",
        ):
            self.assertEqual(self.report_on(cell), "", cell)

    def test_a_comment_silences_a_report(self) -> None:
        self.assertEqual(self.report_on("W @ x  # tsensor: ignore"), "")

    def test_functions_and_classes_of_earlier_cells_are_followed(self) -> None:
        self.run_cell(
            "class Base:\n"
            "    def apply(self, x, turned=False):\n"
            "        return (self.w.T if turned else self.w) @ x\n"
            "def make(w):\n"
            "    class Net(Base):\n"
            "        def apply(self, x):\n"
            "            self.w = w\n"
            "            return super().apply(x)\n"
            "    return Net()\n"
            "net = make(W)"
        )
        self.assertIn("w/shape (2, 3) and operand x w/shape (4,)", self.report_on("net.apply(x)"))
        self.assertEqual(self.report_on("net.apply(x[1:])"), "")

    def test_no_note_cites_an_assignment_that_was_undone(self) -> None:
        self.run_cell("W = array(2, 4)\ndef apply(x):\n    return W @ x")
        self.run_cell("W = array(2, 5)")
        report = self.report_on("apply(x)")
        self.assertIn("W w/shape (2, 5)", report)
        self.assertNotIn("array(2, 4)", report)

    def test_layers_and_devices_are_described(self) -> None:
        self.run_cell(
            "net = torch.nn.Sequential(torch.nn.Linear(8, 4), torch.nn.Linear(4, 2))\n"
            "rows, far = torch.Tensor(5, 8), torch.Tensor(5, 8, device='cuda', dtype='int64')"
        )
        self.assertEqual(self.report_on("net(rows).view(5, 2)"), "")
        self.assertIn("net(rows) w/shape (5, 2)", self.report_on("net(rows).view(3)"))
        self.assertIn("error[device-mismatch]", self.report_on("rows + far"))

    def test_small_integers_count_unless_a_view_shares_them(self) -> None:
        self.run_cell("sizes = array(2, values=[4, 2])\nview = array(1, values=[4], base=sizes)")
        self.assertIn("error", self.report_on("W.reshape(sizes)"))
        self.assertEqual(self.report_on("view[0] = 3\nW.reshape(sizes)"), "")

    def test_a_module_is_taken_as_it_runs_and_not_as_its_file_now_is(self) -> None:
        with tempfile.TemporaryDirectory() as folder, mock.patch("sys.path", [folder, *sys.path]):
            file = Path(folder, "helpers.py")
            file.write_text("SIZE = 4\ndef cut(x):\n    return x[:SIZE]\n")
            self.run_cell("import helpers")
            cell = "from helpers import cut\nW @ cut(x)"
            self.assertIn("cut(x) w/shape (4,)", self.report_on(cell))
            self.run_cell("helpers.SIZE = 3")
            self.assertEqual(self.report_on(cell), "")
            file.write_text("SIZE = 4\ndef cut(x):\n    return x[:SIZE - 1]\n")
            self.assertEqual(self.report_on(cell), "")

    def test_describing_runs_none_of_the_users_code(self) -> None:
        self.run_cell(HOSTILE)
        self.assertIn("error", self.report_on("things\nW @ x"))
        self.assertEqual(self.variables["touched"], [])

    def test_huge_and_cyclic_objects_are_cut_short(self) -> None:
        self.run_cell(
            "ring = [x]\nring.append(ring)\nlong = list(range(2_000_000))\nchain = None\n"
            "for _ in range(100_000): chain = [chain]\n"
            "wide = [[[n] for n in range(500)] for _ in range(500)]"
        )
        description = describe("ring, long, chain, wide", self.variables)
        self.assertLessEqual(len(description["objects"]), MOST_OBJECTS)
        self.assertLess(len(json.dumps(description)), 5_000_000)
        report = self.report_on("chain, wide\nW @ ring[1][1][0]\nW @ np.ones(len(long))")
        self.assertIn("w/shape (4,)", report)
        self.assertIn("w/shape (2000000,)", report)

    def test_a_missing_program_is_mentioned_once(self) -> None:
        with mock.patch.dict(os.environ, TSENSOR_PROGRAM="absent"):
            self.assertIn("the cell was not checked", self.report_on("W @ x"))
            self.assertEqual(self.report_on("W @ x"), "")

    def test_a_cells_exception_is_clarified_before_it_is_shown(self) -> None:
        with self.assertRaisesRegex(ValueError, "\nCause: @"):
            try:
                self.run_cell("W @ x")
            except ValueError:
                self.shell.showtraceback(running_compiled_code=True)
                raise
        self.show_traceback.assert_called_once_with(None, running_compiled_code=True)
        tsensor.unload_ipython_extension(self.shell)
        self.assertIs(self.shell.showtraceback, self.show_traceback)
