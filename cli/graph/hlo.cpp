#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>

#include "analyzer/inspection/source_tree.hpp"
#include "cli/graph/views.hpp"
#include "cli/output/terminal.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

using Axes = std::vector<std::int64_t>;
using Table = std::initializer_list<std::pair<std::string_view, std::string_view>>;

const Table kUnary = {{"abs", "abs"},         {"absolute", "abs"},
                      {"negative", "negate"}, {"exp", "exponential"},
                      {"log", "log"},         {"expm1", "exponential-minus-one"},
                      {"sqrt", "sqrt"},       {"log1p", "log-plus-one"},
                      {"rsqrt", "rsqrt"},     {"cbrt", "cbrt"},
                      {"sin", "sine"},        {"cos", "cosine"},
                      {"tan", "tan"},         {"tanh", "tanh"},
                      {"erf", "erf"},         {"sigmoid", "logistic"},
                      {"floor", "floor"},     {"ceil", "ceil"},
                      {"sign", "sign"},       {"rint", "round-nearest-even"},
                      {"logical_not", "not"}, {"invert", "not"}};
const Table kBinary = {{"add", "add"},         {"subtract", "subtract"},  {"multiply", "multiply"},
                       {"divide", "divide"},   {"true_divide", "divide"}, {"power", "power"},
                       {"maximum", "maximum"}, {"minimum", "minimum"},    {"arctan2", "atan2"},
                       {"fmod", "remainder"},  {"logical_and", "and"},    {"logical_or", "or"},
                       {"logical_xor", "xor"}, {"bitwise_and", "and"},    {"bitwise_or", "or"},
                       {"bitwise_xor", "xor"}};
const Table kComparisons = {{"equal", "EQ"},      {"not_equal", "NE"}, {"less", "LT"},
                            {"less_equal", "LE"}, {"greater", "GT"},   {"greater_equal", "GE"}};
const Table kReducers = {{"reduce_sum", "add"},
                         {"reduce_prod", "multiply"},
                         {"reduce_max", "maximum"},
                         {"reduce_min", "minimum"}};
const Table kIdentities = {
    {"add", "0"}, {"multiply", "1"}, {"maximum", "-inf"}, {"minimum", "inf"}};

std::string_view look_up(const Table& table, std::string_view key) {
  const auto* found = std::ranges::find(table, key, &Table::value_type::first);
  return found != table.end() ? found->second : "";
}

/// Empty where XLA has no such type.
std::string element_type(DType dtype) {
  const std::size_t bits = 8 * item_size(dtype);
  switch (kind_of(dtype)) {
    case DTypeKind::Bool:
      return "pred";
    case DTypeKind::Unsigned:
      return fmt::format("u{}", bits);
    case DTypeKind::Signed:
      return fmt::format("s{}", bits);
    case DTypeKind::Float:
      return fmt::format("{}f{}", dtype == DType::BFloat16 ? "b" : "", bits);
    case DTypeKind::Complex:
      return dtype == DType::Complex32 ? "" : fmt::format("c{}", bits);
    default:
      return "";
  }
}

std::string listed_axes(const Axes& numbers) {
  std::string text;
  for (const std::int64_t number : numbers)
    text += (text.empty() ? "" : ",") + std::to_string(number);
  return text;
}

Axes range(std::size_t begin, std::size_t end) {
  Axes axes(end - begin);
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

std::string quoted_text(std::string_view text) {
  return "\"" + replaced(replaced(printable(text), "\\", "\\\\"), "\"", "\\\"") + "\"";
}

std::string identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" + name : name;
}

/// An instruction's result, all of whose sizes are known.
struct Array {
  std::string name;
  DType dtype = DType::Unknown;
  Axes sizes;

  std::string type() const {
    return fmt::format("{}[{}]", element_type(dtype), listed_axes(sizes));
  }
};

std::string type_of(const TensorSummary& tensor) {
  std::vector<std::string> sizes;
  for (const TensorSummary::Axis& axis : tensor.axes) {
    if (axis.text == "...") return "opaque[]";
    sizes.push_back(axis.number ? axis.text : "?");
  }
  const std::string element = element_type(tensor.dtype);
  return element.empty() ? "opaque[]" : fmt::format("{}[{}]", element, joined(sizes, ","));
}

/// Empty for a Python number that is symbolic, unknown or complex.
std::string constant(const std::string& value) {
  if (value == "True" || value == "False")
    return value == "True" ? "constant(true)" : "constant(false)";
  double number = 0;
  const char* end = value.data() + value.size();
  return std::from_chars(value.data(), end, number).ptr == end ? "constant(" + value + ")" : "";
}

class HloWriter {
 public:
  explicit HloWriter(const Graph& graph) : graph_(graph) {}

  std::string write(std::string_view name) && {
    std::vector<bool> is_read(graph_.nodes.size());
    for (GraphNodeId id = 0; id < graph_.nodes.size(); ++id) {
      write_node(id);
      for (const GraphNodeId input : graph_.nodes[id].inputs) is_read[input] = true;
    }
    std::vector<std::string> types;
    std::vector<std::string> results;
    for (GraphNodeId id = 0; id < graph_.nodes.size(); ++id) {
      if (is_read[id]) continue;
      types.push_back(type_of(graph_.nodes[id].tensor));
      results.push_back(name_of(id));
    }
    std::string out = fmt::format("HloModule {}.module\n\n", identifier(name));
    for (const auto& [reducer, text] : reducers_) out += text;
    return out + fmt::format("ENTRY %main {{\n{}  ROOT %result = ({}) tuple({})\n}}\n", body_,
                             joined(types, ", "), joined(results, ", "));
  }

 private:
  std::string name_of(GraphNodeId id) const {
    return fmt::format("%{}.{}", identifier(graph_.nodes[id].name), id);
  }

  std::string names_of(const std::vector<GraphNodeId>& nodes) const {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const GraphNodeId id : nodes) names.push_back(name_of(id));
    return joined(names, ", ");
  }

  std::optional<Array> array_of(GraphNodeId id) const {
    const TensorSummary& tensor = graph_.nodes[id].tensor;
    Array array{name_of(id), tensor.dtype};
    for (const TensorSummary::Axis& axis : tensor.axes) {
      if (!axis.number) return std::nullopt;
      array.sizes.push_back(*axis.number);
    }
    return element_type(tensor.dtype).empty() ? std::nullopt : std::optional(array);
  }

  /// Writes a step that the op takes for granted and XLA spells out.
  Array step(DType dtype, Axes sizes, const std::string& instruction) {
    Array array{fmt::format("%step-{}", ++steps_), dtype, std::move(sizes)};
    body_ += fmt::format("  {} = {} {}\n", array.name, array.type(), instruction);
    return array;
  }

  Array converted(const Array& x, DType dtype) {
    return x.dtype == dtype ? x : step(dtype, x.sizes, fmt::format("convert({})", x.name));
  }

  /// The instruction that broadcasts `x` to `sizes`; XLA's does not stretch axes of size 1.
  std::string broadcast(Array x, const Axes& sizes) {
    Axes kept;
    Axes axes;
    for (std::size_t i = 0, at = sizes.size() - x.sizes.size(); i < x.sizes.size(); ++i, ++at) {
      if (x.sizes[i] != sizes[at]) continue;
      kept.push_back(x.sizes[i]);
      axes.push_back(static_cast<std::int64_t>(at));
    }
    if (kept != x.sizes) x = step(x.dtype, kept, fmt::format("reshape({})", x.name));
    return fmt::format("broadcast({}), dimensions={{{}}}", x.name, listed_axes(axes));
  }

  std::string operand(const Array& x, DType dtype, const Axes& sizes) {
    const Array cast = converted(x, dtype);
    return cast.sizes == sizes ? cast.name : step(dtype, sizes, broadcast(cast, sizes)).name;
  }

  std::string elementwise(const GraphNode& node, const std::vector<Array>& in, const Array& out) {
    const auto fitted = [&](std::size_t i, DType dtype) {
      return operand(in[i], dtype, out.sizes);
    };
    const auto both = [&](std::size_t first, DType dtype) {
      const std::string left = fitted(first, dtype);
      return left + ", " + fitted(first + 1, dtype);
    };
    if (const auto op = look_up(kUnary, node.op); !op.empty() && in.size() == 1) {
      const bool is_defined = op == "not" || (is_float(out.dtype) && !is_complex(in[0].dtype));
      return is_defined ? fmt::format("{}({})", op, fitted(0, out.dtype)) : "";
    }
    if (node.op == "where" && in.size() == 3) {
      const std::string condition = fitted(0, DType::Bool);
      return fmt::format("select({}, {})", condition, both(1, out.dtype));
    }
    if (in.size() != 2) return "";
    if (const auto op = look_up(kBinary, node.op); !op.empty()) {
      return fmt::format("{}({})", op, both(0, out.dtype));
    }
    const std::string_view direction = look_up(kComparisons, node.op);
    if (direction.empty()) return "";
    const bool is_weak = graph_.nodes[node.inputs[1]].op == "constant" &&
                         kind_of(in[1].dtype) <= kind_of(in[0].dtype);
    const DType common = is_weak ? in[0].dtype : std::max(in[0].dtype, in[1].dtype);
    return fmt::format("compare({}), direction={}", both(0, common), direction);
  }

  std::string dot(const Array& left, const Array& right, DType dtype) {
    const std::size_t batch = right.sizes.size() > 2 ? right.sizes.size() - 2 : 0;
    if (batch > 0 &&
        (left.sizes.size() != right.sizes.size() ||
         !std::equal(right.sizes.begin(), right.sizes.end() - 2, left.sizes.begin()))) {
      return "";
    }
    const std::string first = converted(left, dtype).name;
    std::string text =
        fmt::format("dot({}, {}), lhs_contracting_dims={{{}}}, rhs_contracting_dims={{{}}}", first,
                    converted(right, dtype).name, left.sizes.size() - 1, batch);
    if (batch == 0) return text;
    return fmt::format("{0}, lhs_batch_dims={{{1}}}, rhs_batch_dims={{{1}}}", text,
                       listed_axes(range(0, batch)));
  }

  std::string reduce(std::string_view op, const Axes& axes, const Array& x, const Array& out) {
    const std::string_view identity = look_up(kIdentities, op);
    if (axes.empty() || x.sizes.empty() || is_complex(out.dtype) || out.dtype == DType::Bool ||
        (!is_float(out.dtype) && identity.ends_with("inf"))) {
      return "";
    }
    const std::string scalar = element_type(out.dtype);
    const std::string reducer = fmt::format("%{}-{}", op, scalar);
    reducers_[reducer] = fmt::format(
        "{0} {{\n  %a = {1}[] parameter(0)\n  %b = {1}[] parameter(1)\n"
        "  ROOT %c = {1}[] {2}(%a, %b)\n}}\n\n",
        reducer, scalar, op);
    const std::string start = step(out.dtype, {}, fmt::format("constant({})", identity)).name;
    std::string text = fmt::format("reduce({}, {}), dimensions={{{}}}, to_apply={}",
                                   converted(x, out.dtype).name, start, listed_axes(axes), reducer);
    if (out.sizes.size() != x.sizes.size()) return text;
    Axes kept;
    for (const std::int64_t axis : range(0, x.sizes.size())) {
      if (std::ranges::count(axes, axis) == 0) kept.push_back(x.sizes[axis]);
    }
    return fmt::format("reshape({})", step(out.dtype, kept, text).name);
  }

  /// XLA's own instruction for a node, or nothing if there is none that matches.
  std::string direct(GraphNodeId id) {
    const GraphNode& node = graph_.nodes[id];
    const std::optional<Array> out = array_of(id);
    if (!out) return "";
    if (node.op == "constant") return constant(node.attributes.front());
    std::vector<Array> in;
    for (const GraphNodeId input : node.inputs) {
      std::optional<Array> array = array_of(input);
      if (!array) return "";
      in.push_back(std::move(*array));
    }
    if (in.empty()) return "";
    const std::string& x = in[0].name;
    if (node.op == "cast") return fmt::format("convert({})", x);
    if (node.op == "matmul" && in.size() == 2) return dot(in[0], in[1], out->dtype);
    if (const auto op = look_up(kReducers, node.op); !op.empty()) {
      return reduce(op, node.axes, in[0], *out);
    }
    const auto is_alike = [&](const Array& part) {
      return part.dtype == out->dtype && part.sizes.size() == out->sizes.size();
    };
    if (node.op == "concat" && node.axes.size() == 1 && std::ranges::all_of(in, is_alike)) {
      return fmt::format("concatenate({}), dimensions={{{}}}", names_of(node.inputs), node.axes[0]);
    }
    if (in.size() == 1 && in[0].dtype == out->dtype) {
      if (node.op == "copy") return fmt::format("copy({})", x);
      if (is_among(node.op, "broadcast_to expand")) return broadcast(in[0], out->sizes);
      if (is_among(node.op, "reshape view flatten unflatten squeeze expand_dims")) {
        return fmt::format("reshape({})", x);
      }
      if (node.op == "transpose" && node.axes.size() == out->sizes.size()) {
        return fmt::format("transpose({}), dimensions={{{}}}", x, listed_axes(node.axes));
      }
    }
    return elementwise(node, in, *out);
  }

  void write_node(GraphNodeId id) {
    const GraphNode& node = graph_.nodes[id];
    const bool is_given = node.op == "input" || node.op == "parameter";
    std::string text = is_given ? fmt::format("parameter({})", parameters_++) : direct(id);
    if (text.empty()) {
      text = fmt::format("custom-call({}), custom_call_target={}", names_of(node.inputs),
                         quoted_text(node.op));
      if (!node.attributes.empty()) {
        text += ", backend_config=" + quoted_text(joined(node.attributes, ", "));
      }
    }
    if (!node.control_inputs.empty()) {
      text += fmt::format(", control-predecessors={{{}}}", names_of(node.control_inputs));
    }
    std::vector<std::string> placement;
    if (!node.device.empty() && node.device != "cpu") {
      placement.push_back("device=" + quoted_text(node.device));
    }
    if (!node.colocated_with.empty()) {
      placement.push_back("colocated_with=" +
                          quoted_text(graph_.nodes[node.colocated_with.back()].name));
    }
    if (!placement.empty())
      text += fmt::format(", frontend_attributes={{{}}}", joined(placement, ","));
    body_ += fmt::format("  {} = {} {}, metadata={{op_name={} source_file={} source_line={}}}\n",
                         name_of(id), type_of(node.tensor), text, quoted_text(node.name),
                         quoted_text(node.file), node.line);
  }

  const Graph& graph_;
  std::string body_;
  std::map<std::string, std::string> reducers_;
  int parameters_ = 0;
  int steps_ = 0;
};

}  // namespace

std::string render_hlo(const Graph& graph, std::string_view name) {
  return HloWriter(graph).write(name);
}

}  // namespace tsensor
