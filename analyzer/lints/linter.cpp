#include "analyzer/lints/linter.hpp"

#include <algorithm>

#include "analyzer/cause.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/lint.hpp"
#include "interpreter/modules/installed.hpp"

namespace tsensor {
namespace lints {

std::string Step::text_of(const Node* operand) const {
  return quoted_source({place().file, operand});
}

std::string Step::line_of(Place other) const { return line_text(other, place().file->path()); }

Diagnostic* Findings::warn(std::string_view code, const Step& step, std::string message) {
  if (is_settled(code, &step.node())) return nullptr;
  std::unique_ptr<Diagnostic>& warning = findings_[{&step.node(), code}].warning;
  warning = std::make_unique<Diagnostic>(
      Diagnostic{.code = std::string(code),
                 .severity = Severity::Warning,
                 .location = Location::of(step.place()),
                 .message = std::move(message),
                 .mark = mark_of(step.node()),
                 .operands = tensor_operands(step.place(), step.operation.operands)});
  return warning.get();
}

void Findings::excuse(std::string_view code, const Node* node) {
  findings_[{node, code}].is_excused = true;
}

void Findings::tie(const Diagnostic& warning, const Node* node) {
  for (auto& [key, finding] : findings_) {
    if (finding.warning.get() == &warning) finding.tied_to = node;
  }
}

bool Findings::is_settled(std::string_view code, const Node* node) const {
  return findings_.contains({node, code});
}

std::vector<Diagnostic> Findings::take() {
  std::vector<Diagnostic> warnings;
  for (auto& [key, finding] : findings_) {
    const auto tied = findings_.find({finding.tied_to, key.second});
    if (finding.is_excused || (tied != findings_.end() && tied->second.is_excused)) continue;
    warnings.push_back(std::move(*finding.warning));
  }
  findings_.clear();
  // A formula that uses a misshapen tensor twice holds one mistake.
  sort_and_merge(warnings);
  const auto is_repeat = [](const Diagnostic& a, const Diagnostic& b) {
    return a.code == b.code && a.location.file == b.location.file &&
           a.location.begin.line == b.location.begin.line;
  };
  warnings.erase(std::unique(warnings.begin(), warnings.end(), is_repeat), warnings.end());
  return warnings;
}

const Facts& State::facts_of(const Tensor* tensor) const {
  static const Facts kNone;
  const Facts* found = facts.find(tensor);
  return found != nullptr ? *found : kNone;
}

Shape without_unit_axes(const Shape& shape) {
  Shape rest({}, shape.run);
  for (const Size size : shape.sizes) {
    if (!size.is(1)) rest.sizes.push_back(size);
  }
  return rest;
}

std::int64_t readable_elements(const Tensor& tensor) {
  return tensor.has_data() ? std::min(tensor.shape.element_count().number(), kMostElementsRead) : 0;
}

void note_maker(Diagnostic& warning, const Step& step, const TensorUse& operand,
                const State& state) {
  const Place made = state.facts_of(operand.tensor).made_at;
  if (made.node == nullptr) return;
  if (made.file == step.place().file && contains(step.node().span, made.node->span)) return;
  warning.notes.push_back({fmt::format("{} comes from {} on {}", step.text_of(operand.node),
                                       quoted_source(made), step.line_of(made)),
                           Location::of(made)});
}

bool has_rank(const Tensor& tensor, int rank) {
  return !tensor.shape.is_open() && tensor.shape.listed() == rank;
}

bool is_plural(Size size) {
  const std::optional<std::int64_t> number = size.known();
  return number ? *number > 1 : size.is_spelled();
}

}  // namespace lints

namespace {

class Linter final : public Inspector {
 public:
  void on_start(const SharedSource& file) override { checked_ = file->path(); }

  void on_operation(const Operation& operation) override {
    const OperandList operands(operation.place, operation.operands);
    const lints::Step step{operation, operands, operands.tensors(), library_name(operation),
                           tensor_of(operation.result)};
    for (const auto check :
         {lints::meet_operands, lints::check_outer_broadcast, lints::check_loss_target,
          lints::check_reduction_alignment, lints::check_reshape, lints::check_squeeze,
          lints::check_softmax, lints::check_truncating_store, lints::check_clamped_index,
          lints::record_facts}) {
      check(step, state_);
    }
  }

  std::uint64_t digest_of(const Tensor& input) override {
    return lints::digest_of(state_.facts_of(&input));
  }

  void on_copied(const TensorPairs& copies, const TensorPairs& inputs) override {
    for (const auto& [original, copy] : copies) lints::copy_facts(*original, copy, inputs, state_);
  }

  void on_finish(Evaluator& evaluator, Report& report) override {
    for (Diagnostic& warning : state_.findings.take()) {
      const std::string& path = warning.location.file;
      if (path == checked_ || !is_installed_file(evaluator.interpreter(), path))
        report.diagnostics.push_back(std::move(warning));
    }
    state_ = {};
  }

 private:
  std::string checked_;
  lints::State state_;
};

}  // namespace

std::unique_ptr<Inspector> make_linter() { return std::make_unique<Linter>(); }

}  // namespace tsensor
