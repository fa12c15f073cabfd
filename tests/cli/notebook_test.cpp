#include <fmt/core.h>

#include <vector>

#include "cli/json.hpp"
#include "cli/strings.hpp"
#include "tests/cli/programs.hpp"

namespace tsensor::testing {
namespace {

/// Its first cell makes `x` a vector of 3. A cell whose first line is `#tag NAME` has that tag.
class Notebook : public Sandbox {
 public:
  void save(std::vector<std::string> sources) const {
    sources.insert(sources.begin(), "import numpy as np\nx = np.ones(3)");
    Json cells = Json::array();
    for (const std::string& source : sources) {
      cells.push_back({{"cell_type", "code"}, {"source", source}});
      if (source.starts_with("#tag ")) {
        cells.back()["metadata"]["tags"] = {source.substr(5, source.find('\n') - 5)};
      }
    }
    write("n.ipynb", dump({{"cells", cells}}));
  }

  /// `cell:line:column` for each diagnostic.
  std::string flagged(std::vector<std::string> sources) const {
    save(std::move(sources));
    std::vector<std::string> places;
    const Json report = Json::parse(run("tsensor check n.ipynb --format json").out);
    for (const Json& each : report["diagnostics"]) {
      places.push_back(
          fmt::format("{}:{}:{}", each["cell"].dump(), each["line"].dump(), each["column"].dump()));
    }
    return joined(places, " ");
  }

  /// What a later cell knows of `x`: `kept`, `set` if it has 4 elements, or `forgotten`.
  std::string x_after(const std::string& cell) const {
    const std::string places = flagged({cell, "x + np.ones(4)\nx + np.ones(3)"});
    return places == "3:1:1"   ? "kept"
           : places == "3:2:1" ? "set"
           : places.empty()    ? "forgotten"
                               : places;
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "a notebook's positions are cells and lines") {
  write("n.ipynb", R"json({"cells": [
    {"cell_type": "markdown", "source": ["# Title"]},
    {"cell_type": "code", "source": ["%matplotlib inline\n", "!ls \\\n", "  -l\n", "import numpy as np"]},
    {"cell_type": "code", "source": "%%bash\necho (("},
    {"cell_type": "code", "source": "files = !ls\nnp.ones?\nn = (7\n% 4)\n%time a = np.ones(n)"},
    {"cell_type": "code", "source": "%%time\nb = a + np.ones(2)", "outputs": [{"source": "(("}]}
  ], "metadata": {}})json");
  const std::string out = run("tsensor check --format concise").out;
  CHECK(out.starts_with("n.ipynb:cell 5:2:5: error[broadcast-mismatch]"));
  CHECK_CONTAINS(out, "Found 1 error in 1 file");
  CHECK_CONTAINS(run("tsensor check").out, "line 3 of cell 4");
}

TEST_CASE_FIXTURE(Sandbox, "a notebook may hold what IPython accepts") {
  write("n.ipynb", R"json({"cells": [
    {"cell_type": "code", "source": "  import numpy as np\n  cat = np.ones(2)\n  cat *= 2"},
    {"cell_type": "code", "source": "cd ../data"},
    {"cell_type": "code", "source": "%%timeit\ncat = np.ones(3)"},
    {"cell_type": "code", "source": "%time cat + np.ones(4)  # tsensor: ignore"},
    {"cell_type": "code", "source": "  cat + np.ones(3)"}
  ]})json");
  const std::string out = run("tsensor check --format concise").out;
  CHECK(out.starts_with("n.ipynb:cell 5:1:3: error[broadcast-mismatch]"));
  CHECK_CONTAINS(out, "Found 1 error in 1 file");
}

TEST_CASE_FIXTURE(Notebook, "code under magics and prompts takes effect") {
  for (const char* cell : {
           "%time x = np.ones(4)",
           "%time\tn = 4; x = np.ones(n)",
           "time x = np.ones(4)",
           "x = %time np.ones(4)",
           "%prun -q -s cumulative -l10 x = np.ones(4)",
           "for n in [4]:\n    %time x = np.ones(n)",
           "%time for n in [4]: x = np.ones(n)",
           "\n%%time\n%%capture out\n  n = 4\n  x = np.ones(n)",
           "%%prun n = 4\nx = np.ones(n)",
           "#@title Setup\n%%capture\n!pip install x\nx = np.ones(4)",
           "%%pyspark\nx = np.ones(4)",
           ">>> for n in [4]:\n...     x = np.ones(\n... n)\n...\n>>> x",
           "In [10]: if True:\n    ...:     x = np.ones(4)\n    ...:",
           "cp = 3\ncp +=1\nx = np.ones(cp)",
           "s = \"\"\"\n%reset -f\n>>> !ls\n\"\"\"\nx = np.ones(4)",
           "x = np.ones(4)\r\nexit()\r\nx = np.ones(5)",
           "#tag raises-exception\nx = np.ones(4)\nx + np.ones(7)\nx = np.ones(5)",
       }) {
    CHECK_MESSAGE(x_after(cell) == "set", std::string(cell));
  }
}

TEST_CASE_FIXTURE(Notebook, "magics that bind or delete a name make it unknown") {
  for (const char* cell : {
           "%run other.py",
           "run -i other.py",
           "%%capture\n%run other.ipynb",
           "%time %run other.py",
           "%pylab inline",
           "%reset -f",
           "%reset_selective -f ^x",
           "%xdel x",
           "%store -r",
           "%store -r y \\\n  x",
           "%store -r $name",
           "%%capture x\nprint(1)",
           "%%bash --out x\necho 1",
           "%%script perl --err=x\n1",
           "%%R -i y -o z,x\nx <- 1",
           "%R -ox x <- 1",
           "%%sql x <<\nselect 1",
           "%%cython\ncpdef x(): pass",
           "%memit x = np.ones(4)",
           "%timeit -v x 1",
           "%sc x=ls",
           "%time \\\n  x = np.ones(4)",
           "x = !ls",
           "y, x = %sx ls",
           "get_ipython().run_line_magic('run', 'other.py')",
           "get_ipython().run_line_magic('time', 'x = np.ones(4)')",
           "get_ipython().run_cell_magic('capture', '', '%run other.py')",
           "get_ipython().run_cell_magic('time', '', input())",
           "get_ipython().magic('store -r x')",
           "get_ipython().user_ns['x'] = np.ones(4)",
           "def load():\n    shell = get_ipython()\n    shell.push({'x': np.ones(4)})\nload()",
       }) {
    CHECK_MESSAGE(x_after(cell) == "forgotten", std::string(cell));
  }
}

TEST_CASE_FIXTURE(Notebook, "other magics leave a name alone") {
  for (const char* cell : {
           "%matplotlib inline\n%load_ext autoreload\n%env x=1\n!echo $x 'a",
           "%store x\n%store -r y\n%reset -f out\n%xdel y",
           "x?\n??x\n%run?",
           "pip install x",
           "ls -l",
           "cd /data",
           "%%bash --out y\nx=1",
           "%%R -i x -o y\nx <- 1",
           "%%time\n%%writefile other.py\nx = np.ones(4)",
           "%md\n# All about x",
           "%timeit -n1 -r 2 x = np.ones(4)",
           "%%timeit -qo n = 4\nx = np.ones(n)",
           "d = {}\nd['a=b'] = !ls",
           "/print 1 2",
           "get_ipython().run_line_magic('matplotlib', input())\nget_ipython().system('ls')",
           "#tag skip-execution\nx = np.ones(4) + np.ones(5)",
       }) {
    CHECK_MESSAGE(x_after(cell) == "kept", std::string(cell));
  }
}

TEST_CASE_FIXTURE(Notebook, "the libraries outlive a magic that may bind anything") {
  CHECK(flagged({"import random\n%pylab", "sum(np.ones((3, 4)), 1) + np.ones(3)",
                 "for n in range(2, 3):\n    np.ones(n) + np.ones(3)"}) == "4:2:5");
}

TEST_CASE_FIXTURE(Notebook, "a magic may rebind what a star import gave") {
  CHECK(flagged({"from torch import *", "%pylab", "ones(2, float)"}).empty());
}

TEST_CASE_FIXTURE(Notebook, "timed code is checked, and runs any number of times") {
  CHECK(flagged({"%timeit -n 5 x + np.ones(4)"}) == "2:1:14");
  CHECK(flagged({"%%timeit y = np.ones(4)\nx + y"}) == "2:2:1");
  CHECK(
      flagged({"rows = []\n%timeit -n3 -r1 rows.append(x)", "x + np.ones(len(rows) - 1)"}).empty());
  CHECK_CONTAINS(run("tsensor explain n.ipynb").out, "| # cell 2\n");
}

TEST_CASE_FIXTURE(Notebook, "display needs no import, and changes nothing") {
  CHECK(flagged({"rows = [x]\ndisplay(rows)", "rows[0] + np.ones(4)"}) == "3:1:1");
  save({"display(x)\nprint(1)"});
  CHECK(run("tsensor run n.ipynb").out == "1\n");
}

TEST_CASE_FIXTURE(Notebook, "a notebook's ending may be in capitals") {
  save({"x + np.ones(4)"});
  CHECK_CONTAINS(run("mv n.ipynb N.IPYNB && tsensor check").out, "N.IPYNB:cell 2:1:1");
}

TEST_CASE_FIXTURE(Notebook, "each cell parses alone") {
  for (const char* broken : {"y = (1,", "y = \"\"\"a", "if x.ndim:", "@property", "y = 1 + \\"}) {
    CHECK_MESSAGE(flagged({broken, "  x + np.ones(4)"}).ends_with(" 3:1:3"), std::string(broken));
  }
  CHECK(flagged({"if True:\n    pass", "    x + np.ones(4)", "else:\n    pass"}) == "3:1:5 4:1:1");
}

TEST_CASE_FIXTURE(Notebook,
                  "a diagnostic shows the line as it was typed, and its hints are tried") {
  save({"!ls", "%time x + np.ones(4)"});
  const std::string out = run("tsensor check").out;
  CHECK_CONTAINS(out, "1 | %time x + np.ones(4)\n");
  CHECK_CONTAINS(out, "help: with np.ones(4) on line 2 of cell 1");
}

TEST_CASE_FIXTURE(Notebook, "a session that loaded a notebook is saved as a script") {
  save({"!ls\n%time y = x * 2", "  >>> z = y + 1", "%timeit z = 0"});
  run("tsensor repl n.ipynb", "print(z)\n:save s.tx\n");
  CHECK(run("tsensor run s.tx").out == "[3. 3. 3.]\n");
}

TEST_CASE_FIXTURE(Sandbox, "notebooks are read as Jupyter writes them") {
  const auto outcome_of = [&](const std::string& json) {
    write("n.ipynb", replaced(json, "CODE", "import numpy as np; np.ones(2) + np.ones(3)"));
    return run("tsensor check --format concise");
  };
  for (const char* json : {
           R"({"cells": [{"outputs": [NaN, -Infinity, "\ud83d", "\ud83d\ude00\udc00", "\\", NaN],
               "cell_type": "code", "source": "CODE"}]})",
           R"({"worksheets": [{"cells": [{"cell_type": "code", "input": ["# a", "CODE"]}]}]})",
           R"({"cells": [{"cell_type": "code", "source": "CODE"}], "metadata":
               {"kernelspec": {"language": ""}, "language_info": {"name": "pyspark"}}})",
       }) {
    CHECK_CONTAINS(outcome_of(json).out, "error[broadcast-mismatch]");
  }
  CHECK(outcome_of(R"({"cells": [{"cell_type": "code", "source": "CODE"}],
                       "metadata": {"kernelspec": {"language": "R"}}})")
            .status == 0);
  CHECK_CONTAINS(outcome_of("\n").out, "the file is empty");
  CHECK_CONTAINS(outcome_of(R"({"cells": [{"source": "\ud83d)").out, "this is not a notebook");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
