#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/lsp/positions.hpp"
#include "interpreter/evaluator.hpp"

namespace tsensor::lsp {

/// What the protocol calls a text document: a whole file, or one cell of a notebook.
struct Part {
  std::string uri;
  std::string text;
  std::optional<std::int64_t> version;
  /// Differs after each change and each save, even if the client gives no versions.
  std::uint64_t revision = 0;
  /// These two are for cells.
  bool is_python = false;
  std::vector<std::string> tags;
};

/// A file or notebook as the editor held it at one moment. Threads may share one.
class Buffer {
 public:
  struct Identity {
    std::string uri;
    /// Absolute. An untitled document has one that is made up.
    std::string path;
    /// What diagnostics and imports call it. Its ending says how it is read.
    std::string name;
  };

  Buffer(Identity identity, std::vector<Part> parts)
      : identity_(std::move(identity)), parts_(std::move(parts)) {}

  const Identity& identity() const { return identity_; }
  const std::string& name() const { return identity_.name; }
  const std::vector<Part>& parts() const { return parts_; }
  bool is_notebook() const;
  /// Whether the disk has the same text under its name.
  bool matches_disk() const;

  /// Parses on first use, so it is not for the thread that answers. Throws ReadError.
  SharedSource source() const;

  /// The part that holds a location in this buffer; null in a notebook without that cell.
  const Part* part_at(const Location& location) const;
  Range range_of(const Location& location) const;
  /// Where a point of a part is in `parsed`, which is this buffer's source. Empty for a cell that
  /// is not checked.
  std::optional<std::uint32_t> offset_in(const SourceFile& parsed, const Part& part,
                                         Point point) const;

 private:
  /// The parser drops a byte-order mark, which the editor counts if it sent one.
  int dropped_from(std::int64_t line) const;

  Identity identity_;
  std::vector<Part> parts_;
  mutable std::mutex mutex_;
  mutable SharedSource source_;
};

using SharedBuffer = std::shared_ptr<const Buffer>;
/// By name.
using Buffers = std::map<std::string, SharedBuffer>;

}  // namespace tsensor::lsp
