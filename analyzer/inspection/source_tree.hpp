#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"

/// Questions about where a node stands in its file. Those that take a Place search the tree, so
/// they are for diagnostics and not for each step of an evaluation.
namespace tsensor {

using NodePath = std::vector<const Node*>;

/// Visits `node` and all below it, the bodies and defaults of functions included.
void visit_nodes(const Node& node, const std::function<void(const Node&)>& visit);
/// Visits the statements in `block` at any depth, but not those that stand for a lambda's or a
/// comprehension's body.
void visit_statements(const Node& block, const std::function<void(const Node&)>& visit);
/// The nodes from the top of the file down to `place`, which comes last.
NodePath path_to(Place place);
/// The node directly above `place`, or null.
const Node* enclosing_node(Place place);
/// The innermost call that `place` is written in, within its statement; or null.
const Node* enclosing_call(Place place);
/// The innermost statement around `place`; a lambda or a comprehension is part of its statement.
Place statement_of(Place place);
/// The innermost function around `place`, or null.
const Code* function_of(Place place);

bool is_statement(const Node& node);
/// The expression that a simple statement computes, or that a compound one starts with; or null.
const Node* value_of_statement(const Node& statement);
inline bool contains(Span outer, Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}
inline bool same_span(Span left, Span right) {
  return contains(left, right) && contains(right, left);
}

/// The last name in what a call calls: `sum` for `np.sum(x)` and `x.sum()`. Otherwise empty.
std::string_view called_name(const Node& node);
/// The value that a call passes as `keyword`, or null.
const Node* keyword_argument(const Node& call, std::string_view keyword);
/// Whether `name` is one of the space-separated `names`.
bool is_among(std::string_view name, std::string_view names);

/// Source text without its line breaks and the indentation after them.
std::string on_one_line(std::string_view source);
/// An expression's text on one line, with the middle of a long one left out.
std::string quoted_source(Place place);
/// `line 3`, or `line 3 of model.py` for a place outside the file `seen_from`.
std::string line_text(Place place, const std::string& seen_from);

}  // namespace tsensor
