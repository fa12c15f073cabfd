#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/lsp/buffer.hpp"

namespace tsensor::lsp {

/// The files and notebooks that the editor has open, kept in step with its notifications.
class OpenFiles {
 public:
  struct Event {
    enum class Kind : std::uint8_t { Opened, Edited, Saved, Closed };
    Kind kind = Kind::Opened;
    /// As it now is, or as it last was.
    SharedBuffer buffer;
  };
  struct Spot {
    SharedBuffer buffer;
    const Part* part = nullptr;
  };

  /// Empty if the notification is about something else, or changes nothing that is checked.
  std::optional<Event> apply(std::string_view method, const Json& parameters);

  const Buffers& buffers() const { return buffers_; }
  /// Null if it is not open.
  const Buffer* named(const std::string& name) const;
  /// The file or cell with this URI.
  std::optional<Spot> find(const std::string& uri) const;

 private:
  /// A script may be open as a notebook and as text at once.
  SharedBuffer with_uri(const std::string& uri, bool is_notebook) const;
  std::optional<Buffer::Identity> identify(const std::string& uri, bool is_notebook);
  std::optional<Event> open_text(const Json& item);
  std::optional<Event> open_notebook(const Json& parameters);
  Event store(Event::Kind kind, const Buffer::Identity& identity, std::vector<Part> parts);

  Part part_of(const Json& item);
  void edit(Part& part, const Json& document, const Json& changes);
  void splice(std::vector<Part>& parts, std::size_t start, std::size_t count, const Json& cells,
              const Json& opened);
  /// Whether anything changed that a check reads.
  bool edit_cells(std::vector<Part>& parts, const Json& changes);

  Buffers buffers_;
  std::uint64_t revisions_ = 0;
  int untitled_count_ = 0;
};

}  // namespace tsensor::lsp
