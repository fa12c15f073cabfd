#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tsensor {

/// Writes numbers and texts as bytes, which only the same build of the program reads.
struct Packer {
  /// Seven bits to a byte, so that a small number takes one.
  void number(std::uint64_t value) {
    for (; value >= 0x80U; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
  }
  void signed_number(std::int64_t value) {
    const auto doubled = static_cast<std::uint64_t>(value) << 1U;
    number(value < 0 ? ~doubled : doubled);
  }
  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }

  std::string bytes;
};

/// Reads what a Packer wrote. Throws std::out_of_range past the end.
struct Unpacker {
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest.front());
      rest.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return value;
    }
    throw std::out_of_range("the packed bytes end early");
  }
  std::int64_t signed_number() {
    const std::uint64_t value = number();
    return static_cast<std::int64_t>((value & 1U) != 0 ? ~(value >> 1U) : value >> 1U);
  }
  /// A number of things that take at least a byte each.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > rest.size()) throw std::out_of_range("the packed bytes end early");
    return value;
  }
  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = rest.substr(0, size);
    rest.remove_prefix(size);
    return value;
  }

  std::string_view rest;
};

}  // namespace tsensor
