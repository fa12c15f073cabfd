#include "interpreter/syntax/source_file.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/syntax/lowering.hpp"

namespace tsensor {
namespace {

// Sizes of the first blocks of memory, for each byte of source.
constexpr std::size_t kTreeBytes = 8;
constexpr std::size_t kSyntaxBytes = 4;

void normalise(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r') {
      text[kept++] = text[at];
    } else if (text[at + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
}

}  // namespace

SourceFile::SourceFile(std::string path, std::string text, Novelty novelty)
    : path_(std::move(path)),
      text_(std::move(text)),
      line_starts_{0},
      arena_(std::make_unique<Arena>(text_.size() * kTreeBytes + 1)) {
  normalise(text_);
  for (auto end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(end + 1);
  }
  std::pmr::monotonic_buffer_resource scratch(text_.size() * kSyntaxBytes + 1);
  syntax::Parse parse = syntax::parse(text_, novelty, scratch);
  top_ = &syntax::Lowering(*this, parse, *arena_, problems_).lower_module();
  comments_ = std::move(parse.comments);
}

SourceFile::~SourceFile() = default;

Position SourceFile::position_of(std::uint32_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  const std::string_view before = text_of({*(next_line - 1), offset});
  const auto characters = std::ranges::count_if(
      before, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
  return {static_cast<int>(next_line - line_starts_.begin()), static_cast<int>(characters) + 1};
}

std::string_view SourceFile::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find('\n'));
}

}  // namespace tsensor
