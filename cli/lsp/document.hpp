#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "cli/lsp/shape_index.hpp"
#include "cli/project/workspace.hpp"

namespace tsensor {

/// A file that the editor has open, and the protocol's view of what is known about it. The
/// protocol counts from 0, and in UTF-16 code units.
class Document {
 public:
  Document(std::string uri, std::string path) : uri_(std::move(uri)), path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  void replace_text(Workspace& workspace, std::string text, Json version);
  /// How much is known, from least to most. Only the first is quick enough to follow each key.
  enum class Depth : std::uint8_t { Nothing, Errors, Shapes, Fixes, Values };
  void analyse(Workspace& workspace, Depth depth);
  Depth depth() const { return depth_; }

  /// The parameters of `textDocument/publishDiagnostics`.
  Json publication() const;
  Json hover(const Json& position) const;
  Json inlay_hints(const Json& range) const;
  Json quick_fixes(const Json& range) const;

 private:
  const Location* anchor_of(const Diagnostic& diagnostic) const;
  Json json_of(const Diagnostic& diagnostic) const;
  std::string uri_for(const Location& location) const;

  std::string uri_;
  std::string path_;
  Json version_;
  Depth depth_ = Depth::Nothing;
  /// Null if the text cannot be taken as source; the diagnostics then say why.
  SharedSource source_;
  std::vector<Diagnostic> diagnostics_;
  std::unique_ptr<ShapeIndex> shapes_;
};

}  // namespace tsensor
