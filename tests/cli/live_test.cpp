// What the module sends is tested from Python. These are the requests that it would never send.
#include <doctest/doctest.h>

#include <string>
#include <utility>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {
namespace {

std::string live_request(const std::string& task, const std::string& object) {
  return R"({"task": ")" + task + R"(", "code": "x @ x", "operation": "x @ x", "scope": [0],
             "sources": [], "search_paths": [], "site_packages": [], "objects": [
             {"kind": "module", "name": "m", "attributes": {"x": [1]}}, )" +
         object + "]}";
}

TEST_SUITE_BEGIN("cli");

TEST_CASE_FIXTURE(Sandbox, "live does each task among the described variables") {
  const std::string x = R"({"kind": "tensor", "library": "numpy", "shape": [2, 3]})";
  CHECK_CONTAINS(run("tsensor live", live_request("cause", x)).out, "x w/shape (2, 3)");
  CHECK_CONTAINS(run("tsensor live", live_request("check", x)).out, "this cell:1:1");
  CHECK_CONTAINS(run("tsensor live", live_request("explain", x)).out, "<svg");
  const std::string ring = R"({"kind": "tuple", "items": [[1]]})";
  CHECK(run("tsensor live", live_request("cause", ring)).status == 0);
}

TEST_CASE_FIXTURE(Sandbox, "live says what is wrong with a request") {
  const std::pair<std::string, std::string> cases[] = {
      {"{", "parse error"},
      {"[]", "the request is malformed"},
      {live_request("run", "{}"), "no task called 'run'"},
      {live_request("check", R"({"kind": "ghost"})"), "no kind of object called 'ghost'"},
      {live_request("check", R"({"kind": "list", "items": [[7]]})"), "out of range"},
      {live_request("check", R"({"kind": "function", "source": 0})"), "source is not listed"},
      {live_request("check", R"({"kind": "tensor", "library": "torch", "shape": [-1]})"),
       "a size cannot be -1"},
  };
  for (const auto& [request, complaint] : cases) {
    const auto result = run("tsensor live", request);
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, complaint);
  }
}

TEST_SUITE_END;

}  // namespace
}  // namespace tsensor::testing
