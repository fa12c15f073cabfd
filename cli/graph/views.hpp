#pragma once

#include <string>
#include <string_view>

#include "analyzer/graph/graph.hpp"

namespace tsensor {

/// `format` is `text`, `dot` or `hlo`. `name` names the graph in the last two. With `folds`, the
/// first two show once what repeats.
std::string render_graph(const Graph& graph, std::string_view format, std::string_view name,
                         bool folds = false);

/// XLA's text. The tensors that nothing reads are the result.
std::string render_hlo(const Graph& graph, std::string_view name);

}  // namespace tsensor
