#include "interpreter/syntax/top_names.hpp"

#include <algorithm>

#include "interpreter/syntax/source_file.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kListName = "__all__";

/// The text is searched, since finding these in the tree would have every body parsed.
bool binds_unnamed(std::string_view text) {
  constexpr std::string_view kWays[] = {"globals(",  "exec(",     "sys.modules",
                                        "  global ", "\tglobal ", ": global "};
  return std::ranges::any_of(kWays, [&](auto way) { return text.find(way) != text.npos; });
}

std::optional<std::unordered_set<Name>> spelled_list(const SourceFile& file) {
  const std::size_t first = file.text().find(kListName);
  if (first == std::string::npos || file.text().find(kListName, first + 1) != std::string::npos)
    return std::nullopt;
  for (const Node* statement : file.top().body->children) {
    if (statement->kind != NodeKind::Assign || statement->span.begin != first ||
        statement->children.size() != 2 || (*statement)[1].name != kListName)
      continue;
    const Node& list = (*statement)[0];
    if (list.kind != NodeKind::List && list.kind != NodeKind::Tuple) break;
    std::unordered_set<Name> names;
    for (const Node* item : list.children) {
      if (item->kind != NodeKind::Text) return std::nullopt;
      names.emplace(item->text);
    }
    return names;
  }
  return std::nullopt;
}

}  // namespace

TopNames TopNames::of(const SourceFile& file) {
  TopNames names{.listed = spelled_list(file)};
  const Node& body = *file.top().body;
  for (const Node* variable : bound_variables(body)) names.bound.insert(variable->name);
  names.may_bind_more = binds_unnamed(file.text()) || has_node(&body, [&](const Node& node) {
                          if (node.kind != NodeKind::Import && node.kind != NodeKind::ImportFrom)
                            return node.kind == NodeKind::ImportAll;
                          for (std::string_view rest = node.text; !rest.empty();) {
                            const std::size_t dot = std::min(rest.find('.'), rest.size() - 1);
                            names.bound.emplace(rest.substr(0, rest.find('.')));
                            rest.remove_prefix(dot + 1);
                          }
                          return false;
                        });
  return names;
}

}  // namespace tsensor
