#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/driver.hpp"

namespace tsensor {

/// The shapes that each expression of one file took, for hovers and inlay hints.
class ShapeIndex final : public Inspector {
 public:
  struct Entry {
    Span span;
    /// `(B, T) float32`; several are joined by ` | `.
    std::string text;
  };

  explicit ShapeIndex(SharedSource file) : file_(std::move(file)) {}

  bool wants_traces() const override { return true; }
  bool wants_names() const override { return true; }
  void on_value(Place place, const Value& value) override;

  const SourceFile& file() const { return *file_; }
  /// The smallest tensor expression around an offset.
  std::optional<Entry> at(std::uint32_t offset) const;
  /// The targets of assignments and loops, with their shapes alone, in order.
  std::vector<Entry> targets() const;

 private:
  struct Seen {
    std::vector<TensorSummary> tensors;
    int times = 0;
  };

  static std::string text_of(const Seen& seen, bool with_dtypes);
  void add_target(const Node& target, std::vector<Entry>& entries) const;

  SharedSource file_;
  std::unordered_map<const Node*, Seen> seen_;
};

}  // namespace tsensor
