#include "cli/strings.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "the exit status tells errors from a job that was not done") {
  write("good.py", kWorking);
  write("bad.py", kBroken);
  write("odd.py", "x = = 1\n");
  CHECK(run("tsensor check good.py").status == 0);
  CHECK(run("tsensor check bad.py").status == 1);
  CHECK(run("tsensor check bad.py --exit-zero").status == 0);
  CHECK(run("tsensor check odd.py").status == 0);
  CHECK(run("tsensor check odd.py --error-on-warning").status == 1);
  for (const std::string arguments :
       {"check missing.py", "check missing.py --exit-zero", "check --nonsense", "chekc", "run",
        "check --mode fast", "check --timeout soon", "check --max-memory -1", "check --threads 0",
        "check --search-path nowhere", "check --select nothing", "run missing.tx",
        "repl missing.tx", "rule nothing", "ops torch.nothing", "check good.py >/dev/full"}) {
    CHECK_MESSAGE(run("tsensor " + arguments).status == 2, arguments);
  }
  CHECK_CONTAINS(run("tsensor chekc").err, "the nearest is 'check'");
  CHECK_CONTAINS(run("tsensor bad.py").err, "tsensor check bad.py");
  CHECK_CONTAINS(run("tsensor check --formt json").err, "the nearest is '--format'");
  CHECK(run("tsensor help check").out == run("tsensor check --help").out);
  CHECK(run("tsensor check --output-format json good.py").out.starts_with("{"));
  CHECK(run("tsensor --version").out.starts_with("tsensor "));
}

TEST_CASE_FIXTURE(Sandbox, "operands are labelled under the source") {
  const std::string out = run("tsensor check -", kBroken).out;
  CHECK_CONTAINS(out,
                 " --> <stdin>:4:5\n"
                 "  |\n"
                 "4 | Y = W @ X.T\n"
                 "  |     - ^ --- (5, 3)\n"
                 "  |     |\n"
                 "  |     (5, 2)\n"
                 "  |\n" +
                     kBrokenCause + "\n");
  CHECK_CONTAINS(out, "Found 1 error in 1 file");
}

TEST_CASE_FIXTURE(Sandbox, "an expression may span lines") {
  const std::string out =
      run("tsensor check -",
          "a, b = ones(2, 3), ones(4, 5)\nc = np.concatenate(\n    [a,  # first\n     b],\n)\n")
          .out;
  CHECK_CONTAINS(out, "3 |     [a,  # first\n  |      - (2, 3)\n4 |      b],\n  |      - (4, 5)\n");
  CHECK_CONTAINS(out, "Cause: np.concatenate([a,b],) tensor arg a w/shape (2, 3), arg b w/shape");
}

TEST_CASE_FIXTURE(Sandbox, "a failure in another file shows the calls that led to it") {
  write("layers.py", "def project(x, w):\n    return x @ w\n");
  write("main.py",
        "import numpy as np\nfrom layers import project\nproject(np.ones(2), np.ones(3))\n");
  const std::string out = run("tsensor check").out;
  CHECK_CONTAINS(out, "--> layers.py:2:12");
  CHECK_CONTAINS(out, "called from main.py:3:1: project(np.ones(2), np.ones(3))");
  CHECK_CONTAINS(out, "Found 1 error in 2 files");
}

TEST_CASE_FIXTURE(Sandbox, "an entry checks a file from one call") {
  write("model.py", "import numpy as np\ndef f(x):\n    return x @ np.ones((3, 2))\n");
  CHECK(run("tsensor check model.py --entry 'f(np.ones((5, 3)))'").status == 0);
  CHECK_CONTAINS(run("tsensor check model.py --entry 'f(np.ones(4))'").out, "called from <entry>");
  CHECK(run("tsensor check model.py --entry 'f(('").status == 1);
  CHECK_CONTAINS(run("tsensor check model.py --entry 'g(1)'").out, "name 'g' is not defined");
  CHECK_CONTAINS(run("tsensor check model.py --entry 'f()'").out, "TypeError");
  CHECK_CONTAINS(run("tsensor check model.py --entry 'f(ones(5, 4))'").out, "inner-size-mismatch");
  write("other.py", kWorking);
  CHECK_CONTAINS(run("tsensor check --entry 'f(1)'").err, "--entry goes with one file");
}

TEST_CASE_FIXTURE(Sandbox, "auto mode computes values for scripts, within a budget") {
  const std::string script =
      "import numpy as np\nx = np.sin(np.arange(1e6))\nx[x > 0] + np.ones(7)\n";
  write("mask.tx", script);
  write("mask.py", script);
  CHECK(run("tsensor check mask.tx").status == 1);
  CHECK(run("tsensor check mask.py").status == 0);
  CHECK(run("tsensor check mask.tx --mode static").status == 0);
  CHECK(run("tsensor check mask.py --mode dynamic").status == 1);
  const Outcome short_of_memory = run("tsensor check mask.tx --max-memory 1M");
  CHECK(short_of_memory.status == 0);
  CHECK_CONTAINS(short_of_memory.out, "note[limit-exceeded]");
}

TEST_CASE_FIXTURE(Sandbox, "only run prints what a script prints") {
  write("hello.tx", "print('hello', arange(3))\nones(2) + ones(3)\n");
  CHECK_LACKS(run("tsensor check --mode dynamic hello.tx").out, "hello [");
  const Outcome outcome = run("tsensor run hello.tx");
  CHECK(outcome.out == "hello [0 1 2]\n");
  CHECK_CONTAINS(outcome.err, "error[broadcast-mismatch]");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(run("tsensor run --timeout 0.05 -", "while True: pass\n").err, "limit-exceeded");
}

TEST_CASE_FIXTURE(Sandbox, "run stops a Python file at any exception, which check leaves alone") {
  write("a.py", "print('before')\n{}['key']\nprint('after')\n");
  const Outcome outcome = run("tsensor run a.py");
  CHECK(outcome.out == "before\n");
  CHECK_CONTAINS(outcome.err, "KeyError");
  CHECK(outcome.status == 1);
  CHECK(run("tsensor check a.py").status == 0);
  CHECK(run("tsensor run -", "import sys\nsys.exit(0)\n1 / 0\n").status == 0);
  CHECK(run("tsensor run -", "import sys\nsys.exit(3)\n").status == 1);
  CHECK_CONTAINS(run("tsensor run -", "exit('no data')\n").err, "no data");
}

TEST_CASE_FIXTURE(Sandbox, "a time limit stops a product midway") {
  const std::string script = "a = ones((5000, 5000), np.int8)\nb = a @ a\n";
  CHECK_CONTAINS(run("tsensor run --timeout 0.1 -", script).err, "the time limit of 0.1 s");
}

TEST_CASE_FIXTURE(Sandbox, "the checker can say where it lost track") {
  write("a.py", "import numpy as np, store\nx = store.load()\ny = np.ones((2, 3)) @ x\n");
  CHECK_LACKS(run("tsensor check a.py").out, "note[");
  const std::string out = run("tsensor check a.py --show-undecided=all --format concise").out;
  CHECK_CONTAINS(out, "note[unmodelled]");
  CHECK_CONTAINS(out, "a.py:3:5: note[undecided]: this was not proved: nothing is known of x");
}

TEST_CASE_FIXTURE(Sandbox, "the output does not depend on the number of threads") {
  for (int i = 0; i < 12; ++i) write("f" + std::to_string(i) + ".py", i % 2 ? kBroken : kWorking);
  const std::string out = run("tsensor check --threads 1").out;
  CHECK_CONTAINS(out, "Found 6 errors in 12 files");
  CHECK(run("tsensor check --threads 4").out == out);
}

TEST_CASE_FIXTURE(Sandbox, "colour is for terminals, unless NO_COLOR is set") {
  write("bad.py", kBroken);
  const auto on_terminal = [&](const std::string& command) {
    return Conversation(*this, command, Conversation::Channel::Terminal).finish().out;
  };
  CHECK_CONTAINS(on_terminal("tsensor check bad.py"), "\x1b[1;31m");
  CHECK_LACKS(on_terminal("NO_COLOR=1 tsensor check bad.py"), "\x1b[1");
  CHECK_LACKS(run("tsensor check bad.py").out, "\x1b");
}

TEST_CASE_FIXTURE(Sandbox, "a file's text cannot steer the terminal") {
  write("a\x1b[2J.tx", "raise ValueError('\\x1b[2J')  # \x1b]0;title\a\n");
  const std::string out = run("tsensor check").out;
  CHECK_CONTAINS(out, "uncaught-exception");
  CHECK_LACKS(out, "\x1b");
}

TEST_CASE_FIXTURE(Sandbox, "files give the same result however they were saved") {
  const std::string clean = kBroken + "if W.ndim:\n    Z = W + X\n";
  const auto result_of = [&](const std::string& text) {
    write("my models/é.py", text);
    return run("tsensor check 'my models'").out;
  };
  const std::string expected = result_of(clean);
  CHECK_CONTAINS(expected, "Found 2 errors");
  CHECK(result_of(replaced(clean, "\n", "\r\n")) == expected);
  CHECK(result_of("\uFEFF" + clean) == expected);
  CHECK(result_of(clean.substr(0, clean.size() - 1)) == expected);
  CHECK(result_of(replaced(clean, "    ", "\t")) == replaced(expected, "6:9", "6:6"));
}

TEST_CASE_FIXTURE(Sandbox, "marks line up under wide characters") {
  const std::string out = run("tsensor check -", "重み = ones(2)\n結果 = 重み @ ones(3)\n").out;
  CHECK_CONTAINS(out, "<stdin>:2:6");
  CHECK_CONTAINS(out, "2 | 結果 = 重み @ ones(3)\n  |        ---- ^ ------- (3,)\n");
}

TEST_CASE_FIXTURE(Sandbox, "a file that cannot be read does not stop the others") {
  write("bad.py", kBroken);
  write("latin.py", "x = 1\n# caf\xe9\n");
  write("torn.ipynb", R"({"cells": [{"cell_type": )");
  run("truncate -s 17M huge.py");
  const Outcome outcome = run("tsensor check --format concise");
  CHECK(outcome.status == 2);
  CHECK_CONTAINS(outcome.out, "bad.py:4:5: error[inner-size-mismatch]");
  CHECK_CONTAINS(outcome.out, "latin.py:2:6: error[unreadable-file]: the file is not UTF-8");
  CHECK_CONTAINS(outcome.out,
                 "huge.py:1:1: error[unreadable-file]: the file is larger than 16 MiB");
  CHECK_CONTAINS(outcome.out, "torn.ipynb:1:1: error[unreadable-file]: this is not a notebook");
}

TEST_CASE_FIXTURE(Sandbox, "a file is decoded as its coding line says") {
  const auto printed = [&](const std::string& head, const std::string& letters) {
    write("a.py", head + "\nprint('" + letters + "\\n', end='')\n");
    const Outcome outcome = run("tsensor run a.py");
    CHECK(run("tsensor run - < a.py").out == outcome.out);
    return outcome.out + outcome.err;
  };
  CHECK(printed("# -*- coding: latin-1 -*-", "caf\xE9") == "café\n");
  CHECK(printed("#!/bin/python\r\n# vim: set fileencoding=cp1252 :", "\x80") == "€\n");
  CHECK(printed("# coding=Shift_JIS", "\x95\x5C") == "表\n");
  CHECK(printed("#coding:gbk", "\xD6\xD0") == "中\n");
  CHECK(printed("# coding: utf_8", "é") == "é\n");
  CHECK_CONTAINS(printed("pass\n# coding: latin-1", "\xE9"), "not UTF-8");
  CHECK_CONTAINS(printed("# coding: ascii", "\xE9"), "not ascii text");
  CHECK_CONTAINS(printed("# coding: klingon", "\xE9"), "names klingon");
  printed("# coding: latin-1", "\xE9");
  run("tsensor repl a.py", ":save s.tx\n");
  CHECK(run("tsensor run s.tx").out == "é\n");
}

TEST_CASE_FIXTURE(Sandbox, "a Git LFS pointer is named as one, and an empty module is fine") {
  write("empty.py", "");
  CHECK(run("tsensor check").status == 0);
  for (const std::string name : {"a.py", "a.ipynb"}) {
    write(name, "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n");
    const Outcome outcome = run("tsensor check " + name);
    CHECK_CONTAINS(outcome.out, "Git LFS pointer");
    CHECK(outcome.status == 2);
  }
}

TEST_CASE_FIXTURE(Sandbox, "run notes each write that it skips, once") {
  for (const std::string call :
       {"open('f', 'w')", "open('f', mode='ab')", "np.save('f', x)", "np.savez('f', x=x)",
        "np.savetxt('f', x)", "x.tofile('f')", "np.memmap('f', mode='w+', shape=(2,))",
        "torch.save(x, 'f')", "Path('f').write_text('a')", "Path('f').open('w')",
        "Path('d').mkdir()", "os.makedirs('d')", "os.remove('a.py')", "shutil.copy('a.py', 'f')",
        "pd.DataFrame(x).to_csv('f')"}) {
    write("a.py",
          "import os, shutil, torch, numpy as np, pandas as pd\nfrom pathlib import Path\n"
          "x = np.ones(2)\nopen('a.py')\nfor _ in range(2):\n    " +
              call + "\nprint('done')\n");
    const Outcome outcome = run("tsensor run a.py");
    CHECK_MESSAGE(outcome.err.starts_with("a.py:6:5: note: " + call + " was skipped"), outcome.err);
    CHECK(outcome.err.find("skipped") == outcome.err.rfind("skipped"));
    CHECK(outcome.out == "done\n");
    CHECK(outcome.status == 0);
  }
  CHECK(run("tsensor check a.py --mode dynamic").err.empty());
  CHECK(run("ls").out == "a.py\n");
}

TEST_CASE_FIXTURE(Sandbox, "watch checks again when a file or its import changes") {
  write("app/main.py", "import numpy as np\nfrom sizes import n\nnp.ones(n) + np.ones(3)\n");
  write("lib/sizes.py", "n = 3\n");
  Conversation watcher(*this, "exec tsensor check app --search-path lib --watch",
                       Conversation::Channel::Terminal);
  CHECK_CONTAINS(watcher.read_until("Watching"), "No errors");
  write("lib/sizes.py", "n = 40\n");
  CHECK_CONTAINS(watcher.read_until("Watching"), "broadcast-mismatch");
  write("app/new.py", kWorking);
  CHECK_CONTAINS(watcher.read_until("Watching"), "in 2 files");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
