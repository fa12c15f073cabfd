#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "runtime/tensor.hpp"

/// Diagnostics are plain data. They outlive the evaluation and the files that they speak of.
namespace tsensor {

enum class Severity : std::uint8_t { Error, Warning, Note };

std::string_view name_of(Severity severity);
std::optional<Severity> parse_severity(std::string_view name);

struct Location {
  std::string file;
  Span span;
  Position begin;
  /// Exclusive.
  Position end;
  /// The lines that the span touches, and where this text starts in the file.
  std::string lines;
  std::uint32_t lines_offset = 0;
  /// In a notebook, the cell, from 1; lines then count from its top. Otherwise 0.
  int cell = 0;

  static Location of(const SourceFile& source, Span span);
  static Location of(Place place) { return of(*place.file, place.node->span); }
  /// As `of`, for places of which a line may have thousands: of a very long line it keeps only what
  /// is near the span, and it counts columns on from `earlier`, if that starts before it there.
  static Location around(const SourceFile& source, Span span, const Location* earlier = nullptr);
  /// For a problem with a whole file, such as one that cannot be read.
  static Location start_of(std::string path);

  /// `line 3`, or `line 3 of cell 2`: how a message refers to this place.
  std::string line_name() const;
  std::string_view text() const {
    return std::string_view(lines).substr(span.begin - lines_offset, span.end - span.begin);
  }
};

/// What was known of a tensor's shape and dtype at one moment.
struct TensorSummary {
  struct Axis {
    std::optional<std::int64_t> number;
    /// `12`, `B*T`, `?` for an unknown size, or `...` for an unknown run of axes.
    std::string text;
    bool operator==(const Axis&) const = default;
  };
  std::vector<Axis> axes;
  DType dtype = DType::Unknown;
  Device device = Device::Unknown;

  static TensorSummary of(const Tensor& tensor);

  bool is_shape_unknown() const { return axes.size() == 1 && axes.front().text == "..."; }
  /// `(3,)`, `(B, T, ?)`, `(..., 256)`.
  std::string shape_text() const;
  /// The shape, then the dtype if it is known.
  std::string text() const;
  bool operator==(const TensorSummary&) const = default;
};

struct TensorOperand {
  /// As written; `parts[1]` for an element of a list that is not spelled out.
  std::string text;
  /// In the diagnostic's file. The elements of such a list share one span.
  Span span;
  TensorSummary tensor;
};

struct Note {
  std::string message;
  std::optional<Location> location;
  /// Whether its line is shown too, as that of a configuration file is.
  bool has_excerpt = false;
};

/// An edit that was tried: the text at `location` becomes `replacement`.
struct Hint {
  std::string message;
  std::string replacement;
  Location location;
};

struct Diagnostic {
  /// Each has a section in `docs/rules.md`.
  std::string code;
  Severity severity = Severity::Error;
  Location location;
  /// Lower case, no full stop.
  std::string message;
  /// The part of `location` to point at, such as the operator; empty for all of it.
  Span mark;
  /// The `Cause:` line; empty where no tensor op failed.
  std::string cause;
  std::vector<TensorOperand> operands;
  /// Outermost first.
  std::vector<Location> called_from;
  std::vector<Note> notes;
  std::vector<Hint> hints;
  /// Whether its notes and hints were worked out. There may have been none to give.
  bool is_advised = false;
  /// The configured command line under which it was found; empty if there is none.
  std::string launch;
};

/// Orders by file, position and code. Of those that agree in all three it keeps the first that has
/// a caller, and notes the other launches and files that lead to it.
void sort_and_merge(std::vector<Diagnostic>& diagnostics);
int count_of(const std::vector<Diagnostic>& diagnostics, Severity severity);

}  // namespace tsensor
