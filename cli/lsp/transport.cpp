#include "cli/lsp/transport.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "cli/output/terminal.hpp"
#include "cli/strings.hpp"
#include "cli/usage_error.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLargestHeader = 8192;
constexpr std::size_t kLargestBody = std::size_t{256} << 20U;
constexpr std::string_view kHeaderEnd = "\r\n\r\n";

std::size_t content_length(std::string_view header) {
  constexpr std::string_view kField = "Content-Length:";
  for (const std::string_view line : split(header, '\n')) {
    if (line.size() < kField.size() ||
        strncasecmp(line.data(), kField.data(), kField.size()) != 0) {
      continue;
    }
    const std::string_view digits = trimmed(line.substr(kField.size()));
    std::size_t length = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), length);
    if (error == std::errc() && end == digits.data() + digits.size() && length <= kLargestBody) {
      return length;
    }
  }
  throw UsageError("a message from the client has no usable Content-Length");
}

}  // namespace

std::optional<std::string> Transport::receive() {
  while (unread_.find(kHeaderEnd) == std::string::npos) {
    if (unread_.size() > kLargestHeader)
      throw UsageError("a message from the client has no header");
    if (!read_more()) return std::nullopt;
  }
  const std::size_t start = unread_.find(kHeaderEnd) + kHeaderEnd.size();
  const std::size_t length = content_length(std::string_view(unread_).substr(0, start));
  while (unread_.size() < start + length) {
    if (!read_more()) return std::nullopt;
  }
  std::string body = unread_.substr(start, length);
  unread_.erase(0, start + length);
  return body;
}

void Transport::send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = dump(message);
  write(stdout, fmt::format("Content-Length: {}{}{}", body.size(), kHeaderEnd, body));
  std::fflush(stdout);
}

bool Transport::read_more() {
  std::array<char, 1U << 14U> block{};
  const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
  if (count > 0) unread_.append(block.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

}  // namespace tsensor
