#include "cli/cache/cache_folder.hpp"

#include <doctest/doctest.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <ostream>
#include <set>

#include "cli/cache/serialisation.hpp"
#include "interpreter/files/file_system.hpp"
#include "tests/support/sandbox.hpp"

namespace tsensor::testing {

struct PlainPart {
  std::optional<std::string> text;
  std::int64_t number = 0;
  bool operator==(const PlainPart&) const = default;
};
struct PlainWhole {
  PlainPart inner;
  std::map<std::string, std::vector<PlainPart>> table;
  std::set<int> numbers;
  std::optional<PlainPart> last;
  double real = 0;
  bool operator==(const PlainWhole&) const = default;
};

namespace {

TEST_CASE("every field of a structure is serialised, though nothing lists them") {
  const PlainWhole outer{
      {"a", -1}, {{"b", {{std::nullopt, 1LL << 40U}}}}, {-2, 3}, PlainPart{"", 4}, 0.5};
  const std::string bytes = serialised(outer);
  Unpacker whole{bytes};
  CHECK((deserialise<PlainWhole>(whole) == outer));
  Unpacker cut{std::string_view(bytes).substr(0, bytes.size() - 1)};
  CHECK_THROWS_AS(deserialise<PlainWhole>(cut), std::out_of_range);
}

TEST_CASE_FIXTURE(Sandbox, "an entry is found only under its own key and build") {
  CacheFolder(path("cache"), "one").save("key", "bytes");
  CHECK(CacheFolder(path("cache"), "one").load("key").value_or("") == "bytes");
  CHECK_FALSE(CacheFolder(path("cache"), "one").load("other").has_value());
  CHECK_FALSE(CacheFolder(path("cache"), "two").load("key").has_value());
}

TEST_CASE_FIXTURE(Sandbox, "a cache stays within its size, and keeps what was last used") {
  constexpr std::uint64_t kMostBytes = 1U << 20U;
  const CacheFolder cache(path("cache"), "build", kMostBytes);
  cache.save("liked", "bytes");
  for (int i = 0; i < 60; ++i) {
    if (i % 6 == 0) {
      run("for each in cache/*.tsensor; do touch -r $each -d '-2 hours' $each; done");
      REQUIRE(cache.load("liked").has_value());
    }
    cache.save(std::to_string(i), std::string(i % 20 == 0 ? 300'000 : 40'000, 'x'));
    std::uint64_t total = 0;
    for (const auto& entry : std::filesystem::directory_iterator(cache.path()))
      total += entry.file_size();
    REQUIRE(total <= kMostBytes);
  }
  CHECK(cache.load("59").has_value());
  CHECK_FALSE(cache.load("0").has_value());
  cache.save("huge", std::string(kMostBytes, 'x'));
  CHECK_FALSE(cache.load("huge").has_value());
}

TEST_CASE_FIXTURE(Sandbox, "a stamp stands for a file's bytes only once the file has settled") {
  write("a", "3");
  FileSystem files;
  FileRecorder recorder;
  files.read(path("a"), 0, 9);
  Observation seen = *recorder.record().observations.at(0);
  const FileStamp now{
      .changed = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch() +
                                          std::chrono::minutes(1))
                     .count()};
  CHECK_FALSE(now.is_settled());
  CHECK(FileStamp().is_settled());

  seen.stamp = stamp_of(path("a"));
  CHECK(files.confirm(seen) != nullptr);
  run("touch a");
  CHECK(files.confirm(seen) != nullptr);
  seen.stamp = stamp_of(path("a"));
  run("sleep 0.05; touch -r a time; printf 4 > a; touch -r time a");
  CHECK(files.confirm(seen) == nullptr);
}

TEST_CASE_FIXTURE(Sandbox, "a recorder gets what the ones inside it have noted") {
  FileSystem files;
  FileRecorder outer;
  files.kind_of(path("a"));
  {
    FileRecorder inner;
    files.kind_of(path("a"));
    files.real_path(path("b"));
    FileRecorder::note_unrepeatable();
    CHECK(inner.record().observations.size() == 2);
  }
  CHECK(outer.record().observations.size() == 2);
  CHECK_FALSE(outer.record().is_repeatable);
}

}  // namespace
}  // namespace tsensor::testing
