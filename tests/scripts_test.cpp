#include <doctest/doctest.h>

#include "cli/project/sources.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/script.hpp"

namespace tsensor::testing {
namespace {

void check_scripts(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    // A name that starts with an underscore marks a module that is only imported.
    if (path.find("/_") != std::string::npos) continue;
    SUBCASE(path.c_str()) {
      check_script(Sources().open(project_path(path)), {"static", "dynamic"});
    }
  }
}

TEST_SUITE("scripts") {
  TEST_CASE("scripts meet their expectations") {
    static const auto paths = project_files("tests/scripts", {".tx", ".py", ".ipynb"});
    check_scripts(paths);
  }

  TEST_CASE("sample models meet their expectations") {
    static const auto paths = project_files("samples/models", {".tx", ".py", ".ipynb"});
    check_scripts(paths);
  }
}

}  // namespace
}  // namespace tsensor::testing
