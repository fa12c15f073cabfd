#include "cli/lsp/open_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "analyzer/driver.hpp"
#include "cli/lsp/fields.hpp"
#include "cli/project/files.hpp"
#include "cli/uri.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor::lsp {
namespace {

std::optional<std::int64_t> version_in(const Json& document) {
  const Json& version = field(document, "version");
  return version.is_number() ? std::optional(version.get<std::int64_t>()) : std::nullopt;
}

/// VS Code puts the metadata that the notebook's file has one or two levels down.
std::vector<std::string> tags_of(const Json& cell) {
  const Json& own = field(cell, "metadata");
  std::vector<std::string> tags;
  for (const Json* metadata : {&own, &field(own, "metadata"), &field(own, "custom", "metadata")}) {
    for (const Json& tag : field(*metadata, "tags")) {
      if (tag.is_string()) tags.push_back(tag);
    }
  }
  return tags;
}

Part* part_with(std::vector<Part>& parts, const std::string& uri) {
  const auto found = std::ranges::find(parts, uri, &Part::uri);
  return found != parts.end() ? &*found : nullptr;
}

}  // namespace

std::optional<OpenFiles::Event> OpenFiles::apply(std::string_view method, const Json& parameters) {
  const bool is_notebook = method.starts_with("notebookDocument/");
  if (!is_notebook && !method.starts_with("textDocument/")) return std::nullopt;
  const std::string_view action = method.substr(method.find('/') + 1);
  const Json& document = parameters.at(is_notebook ? "notebookDocument" : "textDocument");
  if (action == "didOpen") return is_notebook ? open_notebook(parameters) : open_text(document);

  const SharedBuffer buffer = with_uri(document.at("uri"), is_notebook);
  if (!buffer) return std::nullopt;
  if (action == "didClose") {
    buffers_.erase(buffer->name());
    return Event{Event::Kind::Closed, buffer};
  }
  std::vector<Part> parts = buffer->parts();
  if (action == "didSave") {
    for (Part& part : parts) part.revision = ++revisions_;
    return store(Event::Kind::Saved, buffer->identity(), std::move(parts));
  }
  if (action != "didChange") return std::nullopt;
  if (!is_notebook) {
    edit(parts[0], document, parameters.at("contentChanges"));
  } else if (!edit_cells(parts, field(parameters, "change", "cells"))) {
    return std::nullopt;
  }
  return store(Event::Kind::Edited, buffer->identity(), std::move(parts));
}

const Buffer* OpenFiles::named(const std::string& name) const {
  const auto found = buffers_.find(name);
  return found != buffers_.end() ? found->second.get() : nullptr;
}

std::optional<OpenFiles::Spot> OpenFiles::find(const std::string& uri) const {
  for (const auto& [name, buffer] : buffers_) {
    const auto part = std::ranges::find(buffer->parts(), uri, &Part::uri);
    if (part != buffer->parts().end()) return Spot{buffer, &*part};
  }
  return std::nullopt;
}

SharedBuffer OpenFiles::with_uri(const std::string& uri, bool is_notebook) const {
  for (const auto& [name, buffer] : buffers_) {
    if (buffer->identity().uri == uri && buffer->is_notebook() == is_notebook) return buffer;
  }
  return nullptr;
}

/// Other schemes, such as `git:`, show a file as it once was, among imports that have moved on.
std::optional<Buffer::Identity> OpenFiles::identify(const std::string& uri, bool is_notebook) {
  if (const SharedBuffer known = with_uri(uri, is_notebook)) return known->identity();
  std::optional<std::string> path = path_of(uri);
  if (uri.starts_with("untitled:")) path = fmt::format("untitled-{}", ++untitled_count_);
  if (!path) return std::nullopt;
  return Buffer::Identity{uri, absolute_path(*path), display_path(*path)};
}

std::optional<OpenFiles::Event> OpenFiles::open_text(const Json& item) {
  std::optional<Buffer::Identity> identity = identify(item.at("uri"), false);
  // A notebook opened as JSON has no lines that its cells' diagnostics could go on.
  if (!identity || syntax::is_notebook_name(identity->name)) return std::nullopt;
  Part part = part_of(item);
  std::string& name = identity->name;
  // With the ending alone, `cfg` would stand for `cfg.py`. No import can spell this.
  if (part.is_python && is_script(name) && !name.ends_with(".tx")) name += " (as Python).py";
  return store(Event::Kind::Opened, *identity, {std::move(part)});
}

std::optional<OpenFiles::Event> OpenFiles::open_notebook(const Json& parameters) {
  const Json& notebook = parameters.at("notebookDocument");
  std::optional<Buffer::Identity> identity = identify(notebook.at("uri"), true);
  if (!identity) return std::nullopt;
  if (!syntax::is_notebook_name(identity->name)) identity->name += " (as cells).ipynb";
  std::vector<Part> parts;
  splice(parts, 0, 0, notebook.at("cells"), parameters.at("cellTextDocuments"));
  return store(Event::Kind::Opened, *identity, std::move(parts));
}

OpenFiles::Event OpenFiles::store(Event::Kind kind, const Buffer::Identity& identity,
                                  std::vector<Part> parts) {
  const auto buffer = std::make_shared<const Buffer>(identity, std::move(parts));
  buffers_[buffer->name()] = buffer;
  return {kind, buffer};
}

Part OpenFiles::part_of(const Json& item) {
  return {.uri = item.at("uri"),
          .text = item.at("text"),
          .version = version_in(item),
          .revision = ++revisions_,
          .is_python = field(item, "languageId") == "python"};
}

void OpenFiles::edit(Part& part, const Json& document, const Json& changes) {
  part.version = version_in(document);
  part.revision = ++revisions_;
  for (const Json& change : changes) {
    std::size_t begin = 0;
    std::size_t end = part.text.size();
    if (const Json& place = field(change, "range"); !place.is_null()) {
      const Range range = Range::from(place);
      begin = offset_of(range.start, part.text);
      end = std::max(begin, offset_of(range.end, part.text));
    }
    part.text.replace(begin, end - begin, change.at("text").get<std::string>());
  }
}

/// A cell that only moves is not opened again, and keeps its text.
void OpenFiles::splice(std::vector<Part>& parts, std::size_t start, std::size_t count,
                       const Json& cells, const Json& opened) {
  for (const Json& item : opened) {
    if (Part* reopened = part_with(parts, item.at("uri"))) *reopened = part_of(item);
  }
  std::vector<Part> added;
  for (const Json& cell : cells) {
    const std::string uri = cell.at("document");
    const auto is_its = [&](const Json& item) { return item.at("uri") == uri; };
    if (const Part* known = part_with(parts, uri)) {
      added.push_back(*known);
    } else if (const auto item = std::find_if(opened.begin(), opened.end(), is_its);
               item != opened.end()) {
      added.push_back(part_of(*item));
    } else {
      added.push_back({.uri = uri});
    }
    added.back().tags = tags_of(cell);
  }
  start = std::min(start, parts.size());
  const auto first = parts.begin() + static_cast<std::ptrdiff_t>(start);
  const auto last = first + static_cast<std::ptrdiff_t>(std::min(count, parts.size() - start));
  parts.insert(parts.erase(first, last), std::make_move_iterator(added.begin()),
               std::make_move_iterator(added.end()));
}

bool OpenFiles::edit_cells(std::vector<Part>& parts, const Json& changes) {
  const Json& array = field(changes, "structure", "array");
  bool has_changed = !array.is_null();
  if (has_changed) {
    splice(parts, array.at("start"), array.at("deleteCount"), field(array, "cells"),
           field(changes, "structure", "didOpen"));
  }
  // Running a cell changes its data too.
  for (const Json& cell : field(changes, "data")) {
    Part* part = part_with(parts, cell.at("document"));
    if (part == nullptr || part->tags == tags_of(cell)) continue;
    part->tags = tags_of(cell);
    has_changed = true;
  }
  for (const Json& content : field(changes, "textContent")) {
    Part* part = part_with(parts, content.at("document").at("uri"));
    if (part == nullptr) continue;
    edit(*part, content.at("document"), content.at("changes"));
    has_changed = true;
  }
  return has_changed;
}

}  // namespace tsensor::lsp
