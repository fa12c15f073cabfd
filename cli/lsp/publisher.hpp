#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/lsp/open_files.hpp"

namespace tsensor::lsp {

/// What the check of each open document found, wherever it lies, and what the client has been told.
class Publisher {
 public:
  explicit Publisher(const OpenFiles& files) : files_(files) {}

  /// Takes what the check of `finder` found, and gives the files whose diagnostics may now differ.
  std::set<std::string> replace(const std::string& finder, std::vector<Diagnostic> diagnostics);
  /// Drops what lies in a file whose text has changed.
  void drop_from(const std::string& name);

  /// The parameters of each `textDocument/publishDiagnostics` that is news about this file.
  std::vector<Json> news_of(const std::string& name);
  /// The documents whose checks found an error on the lines of `range`.
  std::set<std::string> finders_at(const OpenFiles::Spot& spot, const Range& range) const;
  Json quick_fixes_at(const OpenFiles::Spot& spot, const Range& range) const;

 private:
  /// For each URI, the revision of its text and its diagnostics.
  using Publications = std::map<std::string, std::pair<std::uint64_t, Json>>;

  /// Those of its own check, and those of other checks that lie in it.
  std::vector<Diagnostic> diagnostics_for(const std::string& name) const;
  bool is_shown_at(const Diagnostic& diagnostic, const OpenFiles::Spot& spot,
                   const Range& range) const;

  const OpenFiles& files_;
  std::map<std::string, std::vector<Diagnostic>> found_;
  /// By the file's name.
  std::map<std::string, Publications> published_;
};

}  // namespace tsensor::lsp
