#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace tsensor::testing {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string repeated(std::string_view text, int count) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

/// Shows the whole text when the part is missing from it, or is in it.
#define CHECK_CONTAINS(text, part) CHECK_MESSAGE(::tsensor::testing::contains(text, part), text)
#define CHECK_LACKS(text, part) CHECK_FALSE_MESSAGE(::tsensor::testing::contains(text, part), text)

struct Outcome {
  /// The exit status, or 128 plus a signal's number.
  int status = 0;
  std::string out;
  std::string err;
};

/// A temporary folder in which shell commands run, with the built `tsensor` on their path.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::string path(std::string_view name = ".") const;
  /// Makes the folders above the file too.
  void write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const;
  Outcome run(const std::string& command, std::string_view input = {}) const;

 private:
  std::string root_;
};

/// A running shell command that a test talks to, through a pseudo-terminal or a plain channel.
class Conversation {
 public:
  enum class Channel { Terminal, Plain };

  Conversation(const Sandbox& sandbox, const std::string& command, Channel channel);
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation();

  void send(std::string_view text) const;
  /// The output up to and including `marker`. The test fails if the output ends first.
  std::string read_until(std::string_view marker);
  std::string read_bytes(std::size_t count);
  /// Waits for the command to end. Standard error is in `out` only on a terminal.
  Outcome finish();

 private:
  bool receive();

  pid_t child_ = 0;
  int descriptor_ = -1;
  std::string unread_;
};

}  // namespace tsensor::testing
