#include "interpreter/syntax/packed_syntax.hpp"

#include <cstring>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace tsensor::syntax {
namespace {

constexpr std::uint8_t kHasFirst = 1;
constexpr std::uint8_t kHasNext = 2;

/// A node. Its children follow it, and then its next sibling.
struct PackedNode {
  Rule rule;
  std::uint8_t links;
  std::uint16_t begin;
  std::uint16_t end;
};
static_assert(std::has_unique_object_representations_v<PackedNode>);

void pack_siblings(Syntax* first, std::string& bytes) {
  for (const Syntax& node : Siblings{first}) {
    const PackedNode packed{node.rule,
                            static_cast<std::uint8_t>((node.first != nullptr ? kHasFirst : 0) |
                                                      (node.next != nullptr ? kHasNext : 0)),
                            static_cast<std::uint16_t>(node.span.begin),
                            static_cast<std::uint16_t>(node.span.end)};
    bytes.append(reinterpret_cast<const char*>(&packed), sizeof packed);
    pack_siblings(node.first, bytes);
  }
}

Syntax* unpack_siblings(std::string_view& bytes, std::pmr::polymorphic_allocator<> allocator) {
  Syntax* first = nullptr;
  for (Syntax** link = &first; link != nullptr;) {
    PackedNode packed{};
    std::memcpy(&packed, bytes.data(), sizeof packed);
    bytes.remove_prefix(sizeof packed);
    Syntax* node = allocator.new_object<Syntax>(Syntax{packed.rule, {packed.begin, packed.end}});
    if ((packed.links & kHasFirst) != 0) node->first = unpack_siblings(bytes, allocator);
    *link = node;
    link = (packed.links & kHasNext) != 0 ? &node->next : nullptr;
  }
  return first;
}

}  // namespace

std::string pack(std::string_view text) {
  std::pmr::monotonic_buffer_resource memory;
  const Parse parsed = parse(text, Novelty::New, memory);
  if (parsed.stand_in.size() > std::numeric_limits<std::uint16_t>::max())
    throw std::length_error("a statement of 64 KiB or more cannot be packed");
  std::string bytes;
  pack_siblings(parsed.module, bytes);
  return bytes;
}

Parse unpack(std::string_view text, Packed packed, std::pmr::memory_resource& memory) {
  Outline outline = scan_lines(text);
  arrange_lines(text, outline);
  return {.module = unpack_siblings(packed.bytes, &memory),
          .stand_in = std::move(outline.stand_in),
          .comments = std::move(outline.comments)};
}

}  // namespace tsensor::syntax
