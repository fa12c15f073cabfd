#include "interpreter/syntax/source_file.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/syntax/cells.hpp"
#include "interpreter/syntax/lowering.hpp"
#include "interpreter/syntax/packed_syntax.hpp"

namespace tsensor {
namespace {

// Sizes of the first blocks of memory, for each byte of source.
constexpr std::size_t kTreeBytes = 4;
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

const Node* parse_deferred(DeferredBody& body) {
  const SourceFile& file = *body.code->file;
  std::pmr::monotonic_buffer_resource scratch(file.text_of(body.span).size() * kSyntaxBytes);
  const syntax::Parse parsed = syntax::parse_body(file.text(), body.span, scratch);
  body.arena->has_parsed = true;
  return syntax::Lowering(file, parsed, *body.arena, body.problems).lower_deferred(body);
}

}  // namespace

const Node* Body::lower() const {
  DeferredBody& body = *deferred_;
  const std::scoped_lock lock(body.arena->mutex);
  if (!body.is_lowered) {
    body.code->body = body.packed.empty() ? parse_deferred(body) : syntax::unpack_body(body);
    body.is_lowered = true;
  }
  return block_;
}

void SourceFile::index_text() {
  normalise(text_);
  line_starts_ = {0};
  for (auto end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(end + 1);
  }
  arena_ = std::make_unique<Arena>(text_.size() * kTreeBytes + 1);
  if (!syntax::is_notebook(path_, text_)) return;
  for (const syntax::Cell& cell : syntax::cells_in(text_)) {
    cells.push_back({cell.number, position_of(cell.span.begin).line});
  }
}

SourceFile::SourceFile(std::string path, std::string text, Novelty novelty)
    : path_(std::move(path)), text_(std::move(text)) {
  index_text();
  std::pmr::monotonic_buffer_resource scratch(text_.size() * kSyntaxBytes + 1);
  syntax::Parse parsed = syntax::is_notebook(path_, text_) ? syntax::parse_cells(text_, scratch)
                                                           : syntax::parse(text_, novelty, scratch);
  top_ = &syntax::Lowering(*this, parsed, *arena_, arena_->problems).lower_module();
  comments_ = std::move(parsed.comments);
  arena_->has_parsed = true;
}

SourceFile::SourceFile(std::string path, std::string text, Packed packed)
    : path_(std::move(path)), text_(std::move(text)) {
  index_text();
  top_ = &syntax::unpack(packed, *this, *arena_, comments_);
}

SourceFile::~SourceFile() = default;

std::vector<SyntaxProblem> SourceFile::problems() const {
  std::vector<SyntaxProblem> all = arena_->problems;
  for (const DeferredBody& body : arena_->deferred) {
    body.code->body.get();
    all.insert(all.end(), body.problems.begin(), body.problems.end());
  }
  std::ranges::stable_sort(all, {}, [](const SyntaxProblem& each) { return each.span.begin; });
  return all;
}

const TopNames& SourceFile::top_names() const {
  const std::scoped_lock lock(arena_->mutex);
  if (!arena_->top_names) arena_->top_names = TopNames::of(*this);
  return *arena_->top_names;
}

std::string SourceFile::pack() const {
  const std::scoped_lock lock(arena_->mutex);
  return syntax::pack(*this, *arena_);
}

bool SourceFile::has_parsed() const {
  const std::scoped_lock lock(arena_->mutex);
  return arena_->has_parsed;
}

Position SourceFile::position_of(std::uint32_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  const std::string_view before = text_of({*(next_line - 1), offset});
  const auto characters = std::ranges::count_if(
      before, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
  return {static_cast<int>(next_line - line_starts_.begin()), static_cast<int>(characters) + 1};
}

std::string_view SourceFile::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  if (!cells.empty() && rest.starts_with(syntax::kCellMark)) rest.remove_prefix(1);
  return rest.substr(0, rest.find('\n'));
}

}  // namespace tsensor
