#include "cli/project/suppressions.hpp"

#include <fmt/core.h>

#include "analyzer/rules.hpp"
#include "cli/strings.hpp"
#include "cli/usage_error.hpp"

namespace tsensor {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  text = trimmed(text);
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The codes in the part of a comment that follows a `#`. An empty one stands for all.
std::vector<std::string_view> codes_in(std::string_view text) {
  if (!take(text, "tsensor") || !take(text, ":") || !take(text, "ignore")) return {};
  if (!text.empty() && text.find_first_of(" \t[") != 0) return {};
  if (!take(text, "[")) return {""};
  std::vector<std::string_view> codes;
  for (const std::string_view code : split(text.substr(0, text.find(']')), ',')) {
    if (!trimmed(code).empty()) codes.push_back(trimmed(code));
  }
  return codes;
}

std::string complaint_about(const std::string& code) {
  if (code.empty()) return "this comment suppresses nothing";
  if (find_rule(code) == nullptr) return unknown_code(code);
  return fmt::format("there is no {} here to suppress", code);
}

}  // namespace

void Suppressions::read(const SourceFile& file) {
  std::vector<Suppression>& found = files_[file.path()];
  found.clear();
  for (const Span comment : file.comments()) {
    if (file.text_of(comment).find("tsensor") == std::string_view::npos) continue;
    for (const std::string_view part : split(file.text_of(comment), '#')) {
      for (const std::string_view code : codes_in(part)) {
        const std::string_view shown = code.empty() ? trimmed(part) : code;
        const auto begin = static_cast<std::uint32_t>(shown.data() - file.text().data());
        const auto end = static_cast<std::uint32_t>(begin + shown.size());
        found.push_back({std::string(code), Location::of(file, {begin, end})});
      }
    }
  }
}

std::vector<Suppression> Suppressions::of(const std::string& path) const {
  if (!has_read(path)) return {};
  std::vector<Suppression> found = files_.at(path);
  for (Suppression& suppression : found) suppression.is_used = false;
  return found;
}

bool Suppressions::silence(const Diagnostic& diagnostic) {
  bool is_silenced = silence_at(diagnostic.location, diagnostic.code);
  for (const Location& call : diagnostic.called_from) {
    is_silenced = silence_at(call, diagnostic.code) || is_silenced;
  }
  return is_silenced;
}

std::vector<Suppressions::Unused> Suppressions::unused(const std::string& path) const {
  std::vector<Unused> found;
  for (const Suppression& suppression : files_.at(path)) {
    if (suppression.is_used) continue;
    found.push_back({suppression.code,
                     {.code = "unused-suppression",
                      .severity = Severity::Warning,
                      .location = suppression.location,
                      .message = complaint_about(suppression.code)}});
  }
  return found;
}

bool Suppressions::silence_at(const Location& location, const std::string& code) {
  const auto file = files_.find(location.file);
  if (file == files_.end()) return false;
  bool is_silenced = false;
  for (Suppression& suppression : file->second) {
    const int line = suppression.location.begin.line;
    if (suppression.location.cell != location.cell || line < location.begin.line ||
        line > location.end.line)
      continue;
    if (suppression.code.empty() || suppression.code == code)
      is_silenced = suppression.is_used = true;
  }
  return is_silenced;
}

}  // namespace tsensor
