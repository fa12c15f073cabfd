#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/arena.hpp"

/// Lowered trees as bytes, which are read in a small part of the time that parsing takes. Each
/// deferred body is packed apart, and read only when it is needed.
namespace tsensor::syntax {

std::string pack(const SourceFile& file, const SourceFile::Arena& arena);

/// Gives the module's Code. `file` has the text that was packed; that is not checked.
const Code& unpack(Packed packed, const SourceFile& file, SourceFile::Arena& arena,
                   std::vector<Span>& comments);
/// Gives the Block, and sets the slots of its Code.
const Node* unpack_body(DeferredBody& body);

}  // namespace tsensor::syntax
