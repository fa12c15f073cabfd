#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <csignal>
#include <cstdlib>

#include "cli/threads.hpp"
#include "tests/support/locations.hpp"

int main(int argc, char** argv) {
  // Child processes must find this build, and nothing of the user's own set-up.
  const char* const path = std::getenv("PATH");
  setenv("PATH", (tsensor::testing::build_folder() + ":" + (path != nullptr ? path : "")).c_str(),
         1);
  for (const char* name :
       {"NO_COLOR", "FORCE_COLOR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "GITHUB_WORKSPACE",
        "CI_PROJECT_DIR", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONNOUSERSITE",
        "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "GIT_CONFIG_GLOBAL",
        "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}) {
    unsetenv(name);
  }
  std::signal(SIGPIPE, SIG_IGN);
  int status = 0;
  tsensor::run_on_large_stacks(1, [&] { status = doctest::Context(argc, argv).run(); });
  return status;
}
