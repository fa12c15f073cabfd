#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tsensor {

/// The tool cannot do its job as asked: a bad option, configuration or path.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `unknown key 'exlude'; the nearest is 'exclude'`.
std::string unknown_word(std::string_view kind, std::string_view word,
                         std::span<const std::string_view> candidates);
std::string unknown_code(std::string_view code);

}  // namespace tsensor
