#include "cli/project/files.hpp"
#include "tests/cli/programs.hpp"
#include "tests/support/locations.hpp"

namespace tsensor::testing {
namespace {

class CachedProject : public Sandbox {
 public:
  CachedProject() {
    write("tsensor.toml", "");
    write("sizes.py", sizes(3));
    write("app/main.py", using_size("import sizes", "sizes.width()"));
  }

  /// Long enough for its tree to be cached.
  static std::string sizes(int width) {
    return repeated("# A comment.\n", 100) + "def width():\n    n = " + std::to_string(width) +
           "\n    return n\n";
  }
  /// Fails unless the size is 3.
  static std::string using_size(const std::string& imports, const std::string& size) {
    return "import numpy as np\n" + imports + "\ny = np.ones(3) @ np.ones(" + size + ")\n";
  }

  /// The exit status. The report must be that of a run without the cache, now and the next time.
  int status(const std::string& arguments = "", const std::string& prefix = "") const {
    const std::string check = prefix + "tsensor check --format json ";
    const Outcome fresh = run(check + "--no-cache " + arguments);
    CHECK(fresh.err.empty());
    for (int turn = 0; turn < 2; ++turn) {
      const Outcome cached = run(check + arguments);
      CHECK(cached.out + cached.err == fresh.out);
      CHECK(cached.status == fresh.status);
    }
    return fresh.status;
  }
  /// Whether `command` found nothing new to save.
  bool is_recalled(const std::string& command) const {
    const std::string count = "wc -c < ../.cache/tsensor/written.tsensor";
    const std::string before = run(count).out;
    run(command);
    return !before.empty() && run(count).out == before;
  }
};

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(CachedProject, "the cache serves an unchanged project, from outside it") {
  write("bad.py", kBroken + "W + X  # tsensor: ignore\nW  # tsensor: ignore\n");
  const std::string files = run("find .").out;
  CHECK(status() == 1);
  CHECK(is_recalled("tsensor check"));
  CHECK(is_recalled("touch notes.txt; tsensor check; rm notes.txt"));
  CHECK(run("tsensor check").out == run("tsensor check --no-cache").out);
  CHECK(run("find .").out == files);
}

TEST_CASE_FIXTURE(CachedProject, "the cache sees an edit that keeps the size and the time") {
  CHECK(status() == 0);
  const std::string edit =
      "touch -r $f ../time; sed \"$s\" $f > ../new; cat ../new > $f; touch -r ../time $f";
  run("f=sizes.py s=s/3/4/; " + edit);
  CHECK(status() == 1);
  run("f=app/main.py s=s/3/4/; " + edit);
  CHECK(status() == 0);
}

TEST_CASE_FIXTURE(CachedProject, "the cache sees an import that is shadowed, lost or linked anew") {
  const std::string guard = "if __name__ == '__main__': pass\n";
  write("app/main.py", read("app/main.py") + guard);
  CHECK(status() == 0);
  write("app/sizes.py", sizes(4));
  CHECK(status() == 1);
  run("mv app/sizes.py app/four.py; ln -s ../sizes.py app/sizes.py");
  CHECK(status() == 0);
  run("ln -sf four.py app/sizes.py");
  CHECK(status() == 1);
  write("app/four.py", "\xFF");
  CHECK(status("app/main.py") == 0);
  write("app/four.py", sizes(4));
  CHECK(status("app/main.py") == 1);
  run("rm app/sizes.py sizes.py");
  CHECK(status() == 0);
}

TEST_CASE_FIXTURE(CachedProject, "the cache sees a data file or a folder that has changed") {
  write("app/main.py", using_size("import json", "json.load(open('size.json'))"));
  CHECK(status() == 0);
  write("size.json", "4");
  CHECK(status() == 1);
  write("size.json", "3");
  CHECK(status() == 0);
  write("app/main.py", using_size("import os", "len(os.listdir('data'))"));
  run("mkdir data; touch data/a data/b data/c");
  CHECK(status() == 0);
  write("data/d", "");
  CHECK(status() == 1);
}

TEST_CASE_FIXTURE(CachedProject, "the cache sees other options, and another configuration") {
  write("app/main.py", using_size("import sys", "int(sys.argv[1])"));
  CHECK(status() == 0);
  CHECK(status("--show-undecided") == 0);
  CHECK(status("app/main.py -- 3") == 0);
  CHECK(status("app/main.py -- 4") == 1);
  CHECK(status("app/main.py --entry 'np.ones(2) + np.ones(2)'") == 0);
  CHECK(status("app/main.py --entry 'np.ones(2) + np.ones(3)'") == 1);
  write("tsensor.toml", "ignore = ['inner-size-mismatch']\n[launches]\n'app/main.py' = ['4']\n");
  CHECK(status() == 0);
  write("tsensor.toml", "[launches]\n'app/main.py' = ['4']\n");
  CHECK(status() == 1);
  CHECK(status("", "cd app; ") == 1);
}

TEST_CASE_FIXTURE(CachedProject, "the cache keeps no advice back that is now to be shown") {
  write("bad.py", kBroken);
  run("tsensor check --format concise");
  CHECK(status() == 1);
  run("tsensor clean; tsensor check --baseline base.json --update-baseline");
  CHECK(status() == 1);
  write("lib.py", "import numpy as np\ndef f(x):\n    return x @ np.ones(3)  # tsensor: ignore\n");
  write("bad.py", "import numpy as np, lib\nlib.f(np.ones(4))\n");
  CHECK(status() == 0);
  write("bad.py", "");
  CHECK(status("--error-on-warning") == 1);
}

TEST_CASE_FIXTURE(CachedProject, "the cache sees another environment, and a change in one") {
  const std::string site = "/lib/python3.12/site-packages/";
  run("rm sizes.py");
  write("../three" + site + "sizes.py", sizes(3));
  write("../four" + site + "sizes.py", sizes(4));
  CHECK(status("", "VIRTUAL_ENV=../three ") == 0);
  CHECK(status("", "VIRTUAL_ENV=../four ") == 1);
  CHECK(status() == 0);
  CHECK(status("", "PYTHONPATH=../four" + site + " ") == 1);
  write("../three" + site + "sizes/__init__.py", sizes(5));
  CHECK(status("", "VIRTUAL_ENV=../three ") == 1);
}

#ifdef __linux__
TEST_CASE_FIXTURE(CachedProject, "the cache of one build is not another's") {
  using namespace std::string_view_literals;
  std::string program = read_file(build_folder() + "/tsensor", SIZE_MAX);
  write("../same", program);
  constexpr std::string_view kHashNote = "\x03\0\0\0GNU\0"sv;
  program.at(program.find(kHashNote) + kHashNote.size()) ^= 1;
  write("../other", program);
  run("chmod +x ../same ../other; tsensor check");
  CHECK(is_recalled("../same check"));
  CHECK_FALSE(is_recalled("../other check"));
}
#endif

TEST_CASE_FIXTURE(CachedProject, "the cache keeps nothing that came of the clock or a pipe") {
  status();
  write("slow.tx", "for _ in range(10**15): pass\n");
  CHECK(is_recalled("tsensor check slow.tx --mode dynamic --timeout 0.05"));
  CHECK(run("echo 'ones(2) + ones(2)' | tsensor check /dev/stdin").status == 0);
  CHECK(run("echo 'ones(2) + ones(3)' | tsensor check /dev/stdin").status == 1);
  CHECK(
      run("tsensor check - app/main.py --stdin-filename sizes.py --threads 1", sizes(4)).out ==
      run("tsensor check - app/main.py --stdin-filename sizes.py --threads 1 --no-cache", sizes(4))
          .out);
}

TEST_CASE_FIXTURE(CachedProject, "an edit to a script leaves the trees of its imports cached") {
  status("app/main.py");
  const std::string list = "ls ../.cache/tsensor";
  const std::string before = run(list).out;
  run("touch -d '-10 minutes' ../.cache/tsensor/*.tsensor; touch -d '-5 minutes' ../time");
  write("app/main.py", using_size("import sizes", "sizes.width() + 1"));
  CHECK(status("app/main.py") == 1);
  CHECK(run(list).out == before);
  CHECK(run("find ../.cache/tsensor -name '*.tsensor' ! -newer ../time | wc -l").out == "1\n");
}

TEST_CASE_FIXTURE(CachedProject, "a corrupt cache is harmless") {
  write("sizes.py", sizes(4));
  for (const std::string damage :
       {": > $f", "truncate -s -1 $f", "printf x | dd of=$f bs=1 seek=40 conv=notrunc",
        "cp $(ls | head -n 3 | grep tsensor | tail -n 1) $f", "rm $f; mkfifo $f",
        "rm $f; ln -s /dev/zero $f", "rm $f; mkdir $f"}) {
    run("rm -r ../.cache; tsensor check; cd ../.cache/tsensor; for f in *.tsensor; do " + damage +
        "; done");
    CHECK_MESSAGE(status() == 1, damage);
  }
}

TEST_CASE_FIXTURE(CachedProject, "a cache that cannot be written is harmless") {
  status();
  run("chmod -R a-w ../.cache");
  write("sizes.py", sizes(4));
  CHECK(status() == 1);
  run("chmod -R u+w ../.cache");
  // Not even root can make these.
  CHECK(status("", "XDG_CACHE_HOME=$PWD/sizes.py ") == 1);
  CHECK(status("--cache-dir sizes.py/cache") == 1);
  CHECK(status("", "unset HOME; ") == 1);
}

TEST_CASE_FIXTURE(CachedProject, "runs at the same time may share the cache") {
  write("sizes.py", sizes(4));
  const std::string fresh = run("tsensor check --no-cache").out;
  run("for n in $(seq 12); do tsensor check > ../out$n 2>&1 &\n"
      "[ $n != 6 ] || tsensor clean; done; wait");
  for (int n = 1; n <= 12; ++n) CHECK(read("../out" + std::to_string(n)) == fresh);
  CHECK(status() == 1);
}

TEST_CASE_FIXTURE(CachedProject, "options say where the cache is, and clean removes only that") {
  run("tsensor check --no-cache");
  CHECK(is_missing(path("../.cache")));
  run("XDG_CACHE_HOME=$HOME/xdg tsensor check; XDG_CACHE_HOME=relative tsensor check");
  CHECK(is_folder(path("../xdg/tsensor")));
  CHECK(is_missing(path("relative")));
  CHECK(run("tsensor clean").out.starts_with("Removed 2 files"));
  CHECK(is_missing(path("../.cache/tsensor")));
  CHECK(run("tsensor clean").out.starts_with("Nothing is cached"));

  for (const std::string& name : {repeated("a", 32), repeated("a", 32) + ".tsensor.bak"})
    write(name, "");
  write(".gitignore", "*.log\n");
  write("notes.tsensor", "");
  const std::string own = run("find . | sort").out;
  run("tsensor check --cache-dir .");
  CHECK(run("find . | sort").out != own);
  CHECK(run("tsensor clean --cache-dir .").status == 0);
  CHECK(run("find . | sort").out == own);
  CHECK_CONTAINS(run("tsensor check --cache-dir sizes.py").err, "'sizes.py' is not a folder");
}

TEST_SUITE_END();

}  // namespace
}  // namespace tsensor::testing
