#include <random>

#include "cli/project/files.hpp"
#include "tests/cli/programs.hpp"
#include "tests/support/locations.hpp"

namespace tsensor::testing {
namespace {

/// A repository in which each Python file has one error.
class GitProject : public Sandbox {
 public:
  GitProject() {
    write("../.gitconfig", "[user]\nname = A\nemail = a@example.com\n");
    for (const char* name : {"a.py", "b.py", "data/a.py", "data/deep/c.py", "src/a.py",
                             "src/data/d.py", "src/e f.py", "data.x/g.py"})
      write(name, "import numpy as np\nnp.ones(2) + np.ones(3)\n");
    git("init -q");
  }

  void git(const std::string& command) const {
    const Outcome outcome = run("git " + command);
    REQUIRE_MESSAGE(outcome.status == 0, command, outcome.err);
  }
  /// One to a line. `prefix` is a start for the shell's command.
  std::string checked(const std::string& prefix = "", const std::string& options = "") const {
    return run(prefix + "tsensor check --format concise " + options + " | sed -n 's/:2:1: .*//p'")
        .out;
  }
  std::string listed(const std::string& prefix = "") const {
    return run(prefix + "git ls-files -co --exclude-standard '*.py' | LC_ALL=C sort").out;
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(GitProject, "a walk ignores what git does") {
  for (const char* lines :
       {"./data", ".", "./", "/", "!", "src/./a.py", "src//a.py", "**", "data/**", "data/**/",
        "src/***/d.py", "e\\ f.py  ", "*\n!*/\n!a.py", "data\n!data/a.py"}) {
    write(".gitignore", lines);
    CHECK_MESSAGE(checked() == listed(), std::string(lines));
  }
  const std::vector<std::string> pieces = {"/",   "/",        "/",     "*",    "**/",
                                           "/**", "data",     "src",   "a.py", "*.py",
                                           ".",   "[a-c].py", "[!a]*", "?.py", "deep"};
  std::mt19937 random(1);
  for (int turn = 0; turn < 40; ++turn) {
    std::string lines;
    for (int line = 0; line < 4; ++line) {
      lines += random() % 3 == 0 ? "!" : "";
      for (auto left = random() % 3 + 1; left > 0; --left)
        lines += pieces[random() % pieces.size()];
      lines += "\n";
    }
    write(turn % 2 == 0 ? ".gitignore" : "src/.gitignore", lines);
    CHECK_MESSAGE(checked() == listed(), read(".gitignore"), "and in src:\n", lines);
  }
  run("echo '*.py' > ../all; ln -sf ../all .gitignore");
  CHECK(checked() == listed());
}

TEST_CASE_FIXTURE(GitProject,
                  "a tracked file is checked though it is ignored, in any kind of index") {
  write(".gitignore", "data/\nb.py\n");
  write("data/deep/.gitignore", "!new.py\n");
  run("cp a.py data/deep/new.py; for n in $(seq 200); do touch data/$n.txt; done");
  for (const std::string format : {"sha1", "sha256"}) {
    run("rm -rf .git");
    git("init -q --object-format=" + format);
    git("config splitIndex.maxPercentChange 100");
    git("add -f b.py data/*.txt data/deep/c.py");
    CHECK_CONTAINS(checked(), "b.py\ndata.x/g.py\ndata/deep/c.py\nsrc/a.py\n");
    for (const char* change :
         {"add -fN src/data/d.py", "update-index --index-version 4", "update-index --split-index",
          "add -f data/a.py", "rm -qf --cached data/deep/c.py 'data/*.txt'"}) {
      git(change);
      CHECK_MESSAGE(checked() == listed(), std::string(change));
    }
    CHECK(checked("cd src; ") == listed("cd src; "));
  }
  run("truncate -s 40 .git/index");
  const Outcome outcome = run("tsensor check --format concise");
  CHECK_CONTAINS(outcome.out, ".git/index:1:1: error[unreadable-file]");
  CHECK(outcome.status == 2);
}

TEST_CASE_FIXTURE(GitProject, "a linked working tree has its own index, and shares the excludes") {
  write(".git/info/exclude", "a.py\n");
  git("add -f b.py src/a.py && git commit -qm first && git worktree add -q ../tree");
  run("cp a.py ../tree/");
  CHECK(checked("cd ../tree; ") == "b.py\nsrc/a.py\n");
}

TEST_CASE_FIXTURE(GitProject, "core.excludesFile counts, wherever it is set") {
  write("../.config/git/ignore", "b.py\n");
  write("../my ignores", "a.py\n");
  write("local", "src/\n");
  write("../extra", "[Core] ExcludesFile = \"~/my ignores\" ; a comment\n");
  CHECK_LACKS(checked(), "b.py");
  CHECK(checked("export XDG_CONFIG_HOME=; ") == listed());
  for (const char* text :
       {"[core]\n\texcludesfile = ~/my \\\nignores # [x]\n", "[core]\nexcludesfile =\n",
        "[core \"other\"]\nexcludesfile = local\n", "[include]\npath = extra\n",
        "[includeIf \"gitdir:~/work/\"]\npath = extra\n",
        "[includeIf \"gitdir/i:WORK/.git\"]\npath = ~/extra\n",
        "[includeIf \"gitdir:~/play/\"]\npath = extra\n"}) {
    write("../.gitconfig", text);
    CHECK_MESSAGE(checked() == listed(), std::string(text));
  }
  CHECK_LACKS(checked("export GIT_CONFIG_GLOBAL=$HOME/extra; "), "a.py");
  git("config core.excludesFile local");
  CHECK_LACKS(checked(), "src/");
  write("../.gitconfig", "[include]\npath = .gitconfig\npath = .gitconfig\n");
  CHECK_LACKS(checked(), "src/");
}

TEST_CASE_FIXTURE(GitProject, "the hook's command checks every tracked file, and no other") {
  const std::string hooks = read_file(project_path(".pre-commit-hooks.yaml"));
  CHECK_CONTAINS(hooks, "pass_filenames: false");
  const std::size_t start = hooks.find("tsensor check");
  const std::string command = hooks.substr(start, hooks.find('\n', start) - start);
  write("config.py", "WIDTH = 3\n");
  write("model.py", "import numpy as np, config\nnp.ones(3) @ np.ones(config.WIDTH)\n");
  git("add config.py model.py");
  CHECK(run(command).status == 0);
  write("config.py", "WIDTH = 4\n");
  CHECK(run(command).status == 1);
  CHECK_CONTAINS(run("rm -rf .git; " + command).err, "is not in a git repository");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
