#include "cli/uri.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace tsensor {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::optional<std::string> path_of(std::string_view uri) {
  if (!uri.starts_with("file:/")) return std::nullopt;
  uri.remove_prefix(uri.starts_with("file://") ? 7 : 5);
  if (uri.starts_with("localhost/")) uri.remove_prefix(uri.find('/'));
  if (!uri.starts_with('/')) return std::nullopt;
  std::string path;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    auto byte = static_cast<unsigned char>(uri[i]);
    if (byte == '%' && i + 2 < uri.size()) {
      const char* const digits = uri.data() + i + 1;
      if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
      i += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

}  // namespace tsensor
