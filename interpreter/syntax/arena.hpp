#pragma once

#include <algorithm>
#include <forward_list>
#include <list>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "interpreter/syntax/top_names.hpp"

namespace tsensor {

/// What it takes to lower a function's body later. No function is around it, so it has no closure.
struct DeferredBody {
  SourceFile::Arena* arena = nullptr;
  Code* code = nullptr;
  /// From its first token to its last.
  Span span;
  /// The class whose private names are mangled in it.
  Name class_name;
  /// How deep in the tree it starts.
  int depth = 0;
  /// Its lowered form, if an earlier run has made one.
  std::string_view packed;
  bool is_lowered = false;
  std::vector<SyntaxProblem> problems;
};

/// Owns a file's tree.
struct SourceFile::Arena {
  explicit Arena(std::size_t first_size) : memory(first_size) {}

  Node* make_node() { return std::pmr::polymorphic_allocator<>(&memory).new_object<Node>(); }
  std::span<const Node*> make_children(std::size_t count) {
    if (count == 0) return {};
    return {std::pmr::polymorphic_allocator<>(&memory).allocate_object<const Node*>(count), count};
  }
  std::string_view keep(std::string_view text) {
    if (text.empty()) return "";
    char* copy = static_cast<char*>(memory.allocate(text.size(), 1));
    std::ranges::copy(text, copy);
    return {copy, text.size()};
  }

  /// Once the file is made, this guards the rest.
  std::mutex mutex;
  std::pmr::monotonic_buffer_resource memory;
  std::forward_list<Code> codes;
  /// Those outside the deferred bodies.
  std::vector<SyntaxProblem> problems;
  std::list<DeferredBody> deferred;
  bool has_parsed = false;
  std::optional<TopNames> top_names;
};

}  // namespace tsensor
