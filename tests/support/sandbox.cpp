#include "tests/support/sandbox.hpp"

#include <doctest/doctest.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <ostream>
#include <utility>

#include "cli/project/files.hpp"
#include "cli/project/writing.hpp"

namespace tsensor::testing {
namespace {

namespace fs = std::filesystem;

/// Only so that a hang fails the test rather than blocking the suite. Sanitized builds are slow.
constexpr int kPatienceMilliseconds = 300'000;

}  // namespace

Sandbox::Sandbox() : root_(fs::canonical(fs::temp_directory_path()) / "tsensor-test-XXXXXX") {
  REQUIRE(mkdtemp(root_.data()) != nullptr);
  fs::create_directory(path());
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Sandbox::path(std::string_view name) const { return join_path(root_ + "/work", name); }

void Sandbox::write(std::string_view name, std::string_view text) const {
  fs::create_directories(parent_of(path(name)));
  write_atomically(path(name), text);
}

std::string Sandbox::read(std::string_view name) const { return read_file(path(name)); }

Outcome Sandbox::run(const std::string& command, std::string_view input) const {
  write("../input", input);
  Conversation shell(*this, "{ " + command + "\n} <../input 2>../errors",
                     Conversation::Channel::Plain);
  Outcome outcome = shell.finish();
  outcome.err = read("../errors");
  return outcome;
}

Conversation::Conversation(const Sandbox& sandbox, const std::string& command, Channel channel) {
  const std::string folder = sandbox.path();
  const std::string script = "export HOME='" + sandbox.path("..") + "' TERM=xterm; " + command;
  std::array<int, 2> ends = {-1, -1};
  if (channel == Channel::Terminal) {
    const winsize window{.ws_row = 40, .ws_col = 120};
    child_ = forkpty(ends.data(), nullptr, nullptr, &window);
  } else {
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    child_ = fork();
  }
  if (child_ == 0) {
    if (channel == Channel::Plain) {
      setpgid(0, 0);
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
    }
    std::signal(SIGPIPE, SIG_DFL);
    if (chdir(folder.c_str()) == 0) execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    _exit(127);
  }
  REQUIRE(child_ > 0);
  if (ends[1] >= 0) close(ends[1]);
  descriptor_ = ends[0];
}

Conversation::~Conversation() {
  close(descriptor_);
  if (child_ <= 0) return;
  kill(-child_, SIGKILL);
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void Conversation::send(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t sent = ::write(descriptor_, text.data(), text.size());
    REQUIRE(sent > 0);
    text.remove_prefix(sent);
  }
}

std::string Conversation::read_until(std::string_view marker) {
  while (!contains(unread_, marker)) {
    if (!receive()) FAIL("the output ended before '", marker, "':\n", unread_);
  }
  return read_bytes(unread_.find(marker) + marker.size());
}

std::string Conversation::read_bytes(std::size_t count) {
  while (unread_.size() < count) {
    if (!receive()) FAIL("the output ended early:\n", unread_);
  }
  std::string taken = unread_.substr(0, count);
  unread_.erase(0, count);
  return taken;
}

Outcome Conversation::finish() {
  while (receive()) {
  }
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), std::move(unread_)};
}

bool Conversation::receive() {
  pollfd waiting{.fd = descriptor_, .events = POLLIN};
  if (poll(&waiting, 1, kPatienceMilliseconds) == 0) FAIL("the command hangs after:\n", unread_);
  std::array<char, 4096> block{};
  const ssize_t count = ::read(descriptor_, block.data(), block.size());
  if (count > 0) unread_.append(block.data(), count);
  return count > 0;
}

}  // namespace tsensor::testing
