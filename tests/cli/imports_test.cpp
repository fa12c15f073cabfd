#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

/// A layout's first line names the file to check, and its second starts the program under Python.
/// Each file follows a line `--- PATH`. A comment `# fails with SHAPE` marks the one error.
void check_layout(const std::string& text) {
  constexpr std::string_view kMark = "# fails with ";
  const Sandbox sandbox;
  const std::vector<std::string_view> lines = split(text, '\n');
  std::string file, content, place, shape;
  for (const std::string_view line : lines) {
    if (line.starts_with("--- ")) {
      file = line.substr(4);
      content.clear();
    } else {
      content += fmt::format("{}\n", line);
    }
    if (const std::size_t mark = line.find(kMark); mark != line.npos) {
      place = fmt::format("{}:{}:", file, std::ranges::count(content, '\n'));
      shape = line.substr(mark + kMark.size());
    }
    if (!file.empty()) sandbox.write(file, content);
  }
  const std::string out =
      sandbox.run(fmt::format("tsensor check --format concise {}", lines[0])).out;
  CHECK_CONTAINS(out, place.empty() ? "No errors" : "Found 1 error");
  CHECK_CONTAINS(out, place);
  CHECK_CONTAINS(out, shape);
}

TEST_SUITE("cli") {
  TEST_CASE("imports mean what they mean in Python, however a project is laid out") {
    const std::string folder = project_path("tests/layouts");
    for (const FolderEntry& entry : list_folder(folder)) {
      SUBCASE(entry.name.c_str()) { check_layout(read_file(join_path(folder, entry.name))); }
    }
  }

  TEST_CASE_FIXTURE(Sandbox, "text from outside the project never reaches the output") {
    write("secret.txt", "hunter2");
    write("keys.py", "TOKEN = 'hunter2'\n");
    write("project/.git/config", "hunter2");
    write("project/.env", "hunter2");
    write("project/public.txt", "welcome");
    REQUIRE(run("cd project && ln -s ../secret.txt link.txt && ln -s .. up && "
                "ln -s ../keys.py linked.py && ln -s .env env.txt")
                .status == 0);
    const auto outputs = [&](const std::string& expression) {
      write("project/main.tx", "import sys, pathlib, importlib\nsys.path.append('..')\ntext = " +
                                   expression + "\nprint(text)\nassert False, text\n");
      return run("cd project; tsensor run main.tx 2>&1; tsensor check --show-undecided main.tx; "
                 "cd ..; tsensor check --show-undecided project/main.tx")
          .out;
    };
    CHECK_CONTAINS(outputs("open('public.txt').read()"), "welcome");
    for (const std::string& name :
         {path("secret.txt"), std::string("../secret.txt"), std::string("link.txt"),
          std::string("up/secret.txt"), std::string(".git/config"), std::string("env.txt")}) {
      CHECK_LACKS(outputs("open('" + name + "').read()"), "hunter2");
      CHECK_LACKS(outputs("pathlib.Path('" + name + "').read_text()"), "hunter2");
    }
    for (const std::string name : {"keys", "linked", "up.keys"}) {
      const std::string out = outputs("importlib.import_module('" + name + "').TOKEN");
      CHECK_LACKS(out, "hunter2");
      CHECK_CONTAINS(out, "it is outside the project");
    }
  }

  TEST_CASE_FIXTURE(Sandbox, "an import that does not finish says why, and leaves nothing stale") {
    write("broken.py", "SIZES = {}\nSIZES.update(first=1 // 0, width=4)\n");
    write("main.py",
          "import numpy as np\nfrom broken import SIZES\n"
          "np.ones(SIZES.get('width', 3)) + np.ones(4)\n");
    const Outcome outcome = run("tsensor check --show-undecided main.py");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "broken was not followed in full: line 2 raises ZeroDivisionError");
  }

  TEST_CASE_FIXTURE(Sandbox, "modules past the bound run when needed, and may fill registries") {
    write("big/__init__.py", "from . import registry, bulk, plugin\nfrom .late import *\n");
    write("big/registry.py", "SIZES = {}\n");
    write("big/bulk.py", repeated("# " + std::string(97, '-') + "\n", 20'000));
    write("big/plugin.py", "from .registry import SIZES\nSIZES['width'] = 4\n");
    write("big/late.py", "def late():\n    return 5\n");
    write("main.py",
          "import numpy as np\nimport big\n"
          "np.ones(big.registry.SIZES.get('width', 3)) + np.ones(4)\n"
          "np.ones(big.late()) + np.ones(4)\n");
    const std::string out = run("tsensor check --format concise main.py").out;
    CHECK_CONTAINS(out, "main.py:4:");
    CHECK_CONTAINS(out, "Found 1 error");
  }

  TEST_CASE_FIXTURE(Sandbox, "a file of a large package reads only the neighbours that it uses") {
    std::string imports = "SIZES = {}\n";
    for (int i = 0; i < 40; ++i) {
      imports += fmt::format("from .part{0} import part{0}\n", i);
      write(fmt::format("big/part{}.py", i), fmt::format("def part{0}():\n    return {0}\n", i));
    }
    write("big/__init__.py", imports + "from .plugin import NAME\nfrom .own import f\n");
    write("big/plugin.py", "from . import SIZES\nSIZES['width'] = 4\nNAME = 'plugin'\n");
    const std::string body =
        "import numpy as np\nimport big\nimport big.part38\nfrom . import part39\n"
        "def f():\n"
        "    np.ones(big.SIZES.get('width', 3)) + np.ones(4)\n"
        "    np.ones(part39() + big.part38()) + np.ones(4)\n"
        "np.ones(big.SIZES['width']) + np.ones(5)\n";
    write("big/own.py", body);
    const std::string out = run("tsensor check --format concise big/own.py").out;
    CHECK_CONTAINS(out, "own.py:7:");
    CHECK_CONTAINS(out, "(77,)");
    CHECK_CONTAINS(out, "Found 1 error");

    // A program gets them all, and so knows what they register.
    write("big/own.py", body + "if __name__ == '__main__':\n    f()\n");
    CHECK_CONTAINS(run("tsensor check --format concise big/own.py").out, "own.py:8:");
  }

  TEST_CASE_FIXTURE(Sandbox, "a star import of a module past the bound gives the names it would") {
    write("big/__init__.py",
          "from . import bulk\nfrom .first import *\nfrom .listed import *\n"
          "from .late import *\nfrom .passed import *\n");
    write("big/bulk.py", repeated("# " + std::string(97, '-') + "\n", 20'000));
    write("big/first.py", "A = B = C = D = 1\n");
    write("big/listed.py", "__all__ = ['A']\nA = 20\nB = 20\n");
    write("big/late.py", "def fill():\n    global C\n    C = 300\nfill()\n");
    write("big/passed.py", "from .inner import *\n");
    write("big/inner.py", "D = 4000\n");
    write("main.py",
          "import numpy as np\nfrom big import A, B, C, D\nnp.ones(A + B + C + D) + np.ones(4)\n");
    CHECK_CONTAINS(run("tsensor check --format concise main.py").out, "(4321,)");
  }

  TEST_CASE_FIXTURE(Sandbox, "calls that keep telling nothing stop, but not for a new argument") {
    write("model.py", R"(import torch
class Net(torch.nn.Module):
    def forward(self, x, hook):
        for _ in range(900):
            x = x + 1
        return hook(x @ torch.ones(4, 2))
)");
    write("main.py", "import torch, elsewhere\nfrom model import Net\nnet = Net()\n" +
                         repeated("net(torch.ones(3, 4), elsewhere.hook)\n", 60) +
                         "net(torch.ones(3, 5), elsewhere.hook)\n");
    const std::string out = run("tsensor check --format concise --show-undecided=all main.py").out;
    CHECK_CONTAINS(out, "forward was not followed: its earlier calls were long and told no shapes");
    CHECK_CONTAINS(out, "inner sizes 5 and 4 differ");
  }

  TEST_CASE_FIXTURE(Sandbox, "a run prints what its imports print, once") {
    write("pkg/__init__.py", "print('package', __name__)\n");
    write("pkg/child.py", "print('child', __name__, __package__)\n");
    write("main.py", "print('start')\nimport pkg.child\nfrom pkg import child\nprint('end')\n");
    CHECK(run("tsensor run main.py").out == "start\npackage pkg\nchild pkg.child pkg\nend\n");
  }
}

}  // namespace
}  // namespace tsensor::testing
