#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "analyzer/driver.hpp"

namespace tsensor::hints {

/// An expression or a statement, in a form that outlives its evaluation.
struct Extent {
  std::string file;
  Span span;

  static Extent of(Place place) { return {place.file->path(), place.node->span}; }
  bool operator<(const Extent& other) const {
    return std::tie(span.begin, span.end, file) <
           std::tie(other.span.begin, other.span.end, other.file);
  }
};

/// What an evaluation learnt of one expression, on its best turn.
struct Knowledge {
  /// Most first.
  enum class Grade : std::uint8_t { Exact, UnknownSize, UnknownRank, Unknown, NoValue };
  Grade grade = Grade::NoValue;
  /// How often it was carried out as an operation, or as an assertion.
  std::int64_t operations = 0;
  bool was_proved = false;
  bool has_failed = false;
  bool was_abandoned = false;
  /// The first axis of the first tensor that it gave.
  std::optional<Size> leading;
};

using Knowledges = std::map<Extent, Knowledge>;

/// Several nodes may have one extent, as a call and the statement that it makes up do.
void add_knowledge(Knowledges& all, const Extent& extent, const Knowledge& more);

/// Keeps account of what is known, so that two evaluations can be compared.
class Ledger : public Inspector {
 public:
  bool wants_traces() const override { return true; }
  void on_failure(const Failure& failure) override;
  void on_operation(const Operation& operation) override;
  void on_assertion(Place place, bool is_proved) override;
  void on_abandoned(Place place, std::string_view reason) override;
  void on_value(Place place, const Value& value) override;

  std::int64_t operations_at(const Node* node) const;
  /// The evaluator must still be alive.
  void visit(const std::function<void(Place, const Knowledge&)>& visitor) const;

 private:
  Knowledge& knowledge_at(Place place);

  std::unordered_map<const Node*, std::pair<const SourceFile*, Knowledge>> entries_;
};

}  // namespace tsensor::hints
