import contextlib
import io
import os
import subprocess
import sys
import textwrap
import unittest
from unittest import mock

from stand_ins import NotebookTest

PRODUCT = "Cause: @ on tensor operand W w/shape (2, 3) and operand x w/shape (4,)"
needs_columns = unittest.skipIf(sys.version_info < (3, 11), "Python 3.10 records only lines")


class Clarify(NotebookTest):
    def failure_of(self, code: str) -> BaseException:
        self.run_cell("W, x = array(2, 3), array(4)")
        block = "with tsensor.clarify(hush_errors=False):\n" + textwrap.indent(code, "    ")
        with self.assertRaises(BaseException) as caught:
            self.run_cell(block)
        return caught.exception

    def added_by(self, code: str) -> list[str]:
        return str(self.failure_of(code)).splitlines()[1:]

    def test_the_exception_goes_on_with_one_more_line(self) -> None:
        error = self.failure_of("y = W @ x")
        self.assertIs(type(error), ValueError)
        self.assertEqual(error.args, (f"the sizes differ\n{PRODUCT}",))

    def test_nested_blocks_add_one_line(self) -> None:
        self.run_cell("def step(x):\n    with tsensor.clarify():\n        return W @ x")
        self.assertEqual(self.added_by("with tsensor.clarify():\n    step(x)"), [PRODUCT])

    def test_the_innermost_frame_of_the_user_is_shown(self) -> None:
        self.run_cell("def step(x):\n    return (W  # a comment\n            @ x)")
        cause = "Cause: @ on tensor operand W w/shape (2, 3) and operand x w/shape (7, 1)"
        self.assertEqual(self.added_by("step(array(7, 1))"), [cause])

    def test_an_operand_is_not_evaluated_again(self) -> None:
        self.run_cell("calls = []\ndef noted(x):\n    calls.append(1)\n    return x")
        self.assertEqual(self.added_by("W @ noted(x)"), [PRODUCT.replace(" x ", " noted(x) ")])
        self.assertEqual(self.variables["calls"], [1])

    @needs_columns
    def test_an_operand_that_has_changed_is_left_out(self) -> None:
        only_w = ["Cause: @ on tensor operand W w/shape (2, 3)"]
        self.assertEqual(self.added_by("xs = [array(3)] * 2 + [x]\nW @ xs.pop()"), only_w)
        self.run_cell(
            "np.ones = array\nn = 3\ndef grown():\n    global n\n    n += 1\n    return np.ones(n)"
        )
        self.assertEqual(self.added_by("W @ grown()"), only_w)

    def test_a_comprehension_has_its_own_variable(self) -> None:
        code = "xs, x = [array(3), x], array(9)\nys = [W @ x for x in xs]"
        self.assertEqual(self.added_by(code), [PRODUCT])

    @needs_columns
    def test_what_is_not_modelled_still_names_its_operands(self) -> None:
        cause = 'Cause: W.refuse(TypeError("no")) tensor arg W w/shape (2, 3)'
        self.assertEqual(self.added_by('y = (W\n  .refuse(TypeError("no")))'), [cause])

    def test_a_shape_that_does_not_unpack_is_named(self) -> None:
        self.assertEqual(self.added_by("a, b, c = W.shape"), ["Cause: a,b,c = W.shape"])

    def test_a_store_names_its_tensor(self) -> None:
        cause = "Cause: W[5,5] = 1 on tensor operand W w/shape (2, 3)"
        self.assertEqual(self.added_by("W[5, 5] = 1"), [cause])

    @needs_columns
    def test_a_class_that_composes_its_message_keeps_its_fields(self) -> None:
        class AxisError(Exception):
            def __str__(self) -> str:
                return f"axis {self.args[0]} is out of bounds"

        for axis in (5, 6):
            self.variables["wrong"] = AxisError(axis)
            error = self.failure_of("with tsensor.clarify():\n    W.refuse(wrong)")
            cause = "Cause: W.refuse(wrong) tensor arg W w/shape (2, 3)"
            self.assertEqual(str(error), f"axis {axis} is out of bounds\n{cause}")
            self.assertEqual((type(error), error.args), (AxisError, (axis,)))
        self.assertEqual(str(AxisError(7)), "axis 7 is out of bounds")

    @needs_columns
    def test_a_key_stays_as_it_is_and_gets_a_note(self) -> None:
        error = self.failure_of('with tsensor.clarify():\n    W.refuse(KeyError("k"))')
        self.assertEqual(error.args, ("k",))
        self.assertEqual(len(vars(error)["__notes__"]), 1)

    def test_other_exceptions_are_left_alone(self) -> None:
        for code in ("1 / 0", "[W, x][5]", "raise ValueError(W)", "W.refuse(KeyboardInterrupt())"):
            error = self.failure_of(code)
            self.assertNotIn("Cause", f"{error.args} {vars(error)}", code)

    def test_its_own_failure_leaves_the_exception_as_it_is(self) -> None:
        complaints = io.StringIO()
        with (
            mock.patch.dict(os.environ, TSENSOR_PROGRAM="absent"),
            contextlib.redirect_stderr(complaints),
        ):
            error = self.failure_of("W @ x")
        self.assertEqual((error.args, error.__context__), (("the sizes differ",), None))
        self.assertIn("TSENSOR_PROGRAM is absent", complaints.getvalue())

    def test_nothing_is_loaded_until_something_fails(self) -> None:
        code = (
            "import sys; before = set(sys.modules); import tsensor\n"
            "with tsensor.clarify(fontsize=9): pass\n"
            "print(*sorted(set(sys.modules) - before - {'__future__', 'types', '_types'}))"
        )
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        self.assertEqual(loaded, ["tsensor", "tsensor._blocks", "tsensor._extension"])
