#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <unordered_map>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/linter.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

using Words = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

bool is_size_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_*+-/.? ").find(c) != std::string_view::npos;
}

/// Whether `word` reads as a size, such as `12`, `T` or `H * W`, rather than as prose.
bool is_size(std::string_view word) {
  const bool has_operator = word.find_first_of("*+-/") != word.npos;
  return !word.empty() && std::ranges::all_of(word, is_size_character) &&
         (has_operator || word.find(' ') == word.npos);
}

/// The sizes in `# (B, T)`, `# shape: [B, T]` or `# (B, C) -> (B, T)`; none for other comments.
std::optional<Words> claimed_sizes(std::string_view comment) {
  const std::size_t arrow = comment.rfind("->");
  comment = trimmed(comment.substr(arrow == comment.npos ? 1 : arrow + 2));
  for (const std::string_view lead : {"shape", "Shape", ":", "="}) {
    if (comment.starts_with(lead)) comment = trimmed(comment.substr(lead.size()));
  }
  if (!comment.starts_with('(') && !comment.starts_with('[')) return std::nullopt;
  const std::size_t close = comment.find_first_of(")]");
  if (close == comment.npos || comment.find_first_of("([", close) != comment.npos) {
    return std::nullopt;
  }
  std::string_view list = comment.substr(1, close - 1);
  if (list.find(',') == list.npos) return std::nullopt;
  Words words;
  while (!trimmed(list).empty()) {
    const std::size_t comma = std::min(list.find(','), list.size());
    words.push_back(trimmed(list.substr(0, comma)));
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  const auto is_run = [](std::string_view word) { return word == "..." || word.starts_with('*'); };
  const bool is_shape = std::ranges::all_of(words, is_size) && std::ranges::none_of(words, is_run);
  return is_shape ? std::optional(words) : std::nullopt;
}

class ShapeCommentChecker final : public Inspector {
 public:
  explicit ShapeCommentChecker(const SourceFile& file) : file_(file) {
    std::map<int, Claim> by_line;
    for (const Span comment : file.comments()) {
      if (std::optional<Words> sizes = claimed_sizes(file.text_of(comment))) {
        by_line[file.position_of(comment.begin).line] = {comment, std::move(*sizes)};
      }
    }
    visit_nodes(*file.top().body, [&](const Node& node) {
      const bool is_plain = node.kind == NodeKind::Assign || node.kind == NodeKind::AnnAssign ||
                            node.kind == NodeKind::Return;
      const Node* value = is_plain ? value_of_statement(node) : nullptr;
      if (value == nullptr) return;
      const auto claim = by_line.find(file.position_of(node.span.end).line);
      if (claim == by_line.end()) return;
      // A comment on a line of several statements is about the last.
      std::erase_if(claims_, [&](const auto& entry) {
        return same_span(entry.second.comment, claim->second.comment);
      });
      claims_[value] = claim->second;
      claims_[value].function = function_of({&file, &node});
    });
  }

  bool wants_traces() const override { return !claims_.empty(); }

  void on_value(Place place, const Value& value) override {
    if (place.file != &file_) return;
    if (place.node->kind == NodeKind::Variable && value.is(Value::Tag::Int)) {
      integers_[place.node->name.text()] = {place.node, value.size()};
    }
    const auto claim = claims_.find(place.node);
    const Tensor* tensor = tensor_of(value);
    if (claim == claims_.end() || tensor == nullptr || tensor->shape.is_open()) return;
    const std::string objection = objection_to(claim->second, tensor->shape);
    if (objection.empty()) return;
    warnings_.push_back(
        {.code = "wrong-shape-comment",
         .severity = Severity::Warning,
         .location = Location::of(file_, claim->second.comment),
         .message = fmt::format("the shape is {}, but {}", tensor->shape, objection)});
    claims_.erase(claim);
  }

  void on_finish(Evaluator& /*evaluator*/, Report& report) override {
    report.diagnostics.insert(report.diagnostics.end(), warnings_.begin(), warnings_.end());
  }

 private:
  struct Claim {
    Span comment;
    Words sizes;
    const Code* function = nullptr;
  };

  /// The integer that a variable of this name last held, if it belongs to the claim's function.
  std::optional<Size> variable(std::string_view name, const Claim& claim) const {
    const auto found = integers_.find(name);
    if (found == integers_.end()) return std::nullopt;
    const auto& [node, size] = found->second;
    const bool is_visible = node->binding.slot == Binding::kGlobal
                                ? claim.function == nullptr
                                : claim.function != nullptr &&
                                      claim.function->header.begin <= node->span.begin &&
                                      node->span.end <= claim.function->body->span.end;
    return is_visible ? std::optional(size) : std::nullopt;
  }

  std::string objection_to(const Claim& claim, const Shape& shape) const {
    const Words& words = claim.sizes;
    if (std::ssize(words) != shape.listed()) {
      return fmt::format("the comment has {} {}", words.size(),
                         words.size() == 1 ? "axis" : "axes");
    }
    for (int axis = 0; axis < shape.listed(); ++axis) {
      const std::string_view word = words[axis];
      std::int64_t number = 0;
      const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number);
      if (parsed.ptr == word.data() + word.size()) {
        if (number < 0 || equal(shape[axis], number) != Truth::No) continue;
        return fmt::format("the comment gives {} for axis {}", number, axis);
      }
      const std::optional<Size> size = variable(word, claim);
      if (size && fits(*size, shape[axis]) == Truth::No) {
        return fmt::format("the comment gives {}, which is {}, for axis {}", word, *size, axis);
      }
      const auto first = static_cast<int>(std::ranges::find(words, word) - words.begin());
      if (word != "?" && word != "_" && fits(shape[first], shape[axis]) == Truth::No) {
        return fmt::format("the comment gives {} for both axes {} and {}", word, first, axis);
      }
    }
    return {};
  }

  const SourceFile& file_;
  std::unordered_map<const Node*, Claim> claims_;
  std::unordered_map<std::string_view, std::pair<const Node*, Size>> integers_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::unique_ptr<Inspector> make_shape_comment_checker(const SourceFile& checked) {
  return std::make_unique<ShapeCommentChecker>(checked);
}

}  // namespace tsensor
