#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tsensor {

std::string_view trimmed(std::string_view text);
/// The pieces between separators; always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

}  // namespace tsensor
