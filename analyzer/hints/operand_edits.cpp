#include <algorithm>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/notes.hpp"
#include "runtime/call.hpp"

namespace tsensor::hints {
namespace {

/// One operand, and how its library spells each change to it.
class Rewriter {
 public:
  Rewriter(Proposals& proposals, const TensorUse& operand)
      : proposals_(proposals),
        node_(*operand.node),
        library_(operand.tensor->library),
        text_(proposals.text_of(node_)),
        atom_(proposals.atom_of(node_)) {}

  void offer(std::string text, std::string_view idea) const {
    proposals_.replace(proposals_.failure.place, node_, std::move(text),
                       fmt::format("{} {}", idea, node_.span.begin));
  }
  void offer_suffix(std::string_view suffix, std::string_view idea) const {
    offer(atom_ + std::string(suffix), idea);
  }

  void transpose() const {
    if (node_.kind == NodeKind::Attribute && node_.name == std::string_view("T")) {
      return offer(proposals_.atom_of(node_[0]), "transpose");
    }
    offer(is_tensorflow() ? fmt::format("tf.transpose({})", text_) : atom_ + ".T", "transpose");
  }
  void permute(const Integers& axes) const {
    std::string list;
    for (const std::int64_t axis : axes) list += (list.empty() ? "" : ", ") + std::to_string(axis);
    const std::string_view method = library_ == Library::Torch ? "permute" : "transpose";
    offer(is_tensorflow() ? fmt::format("tf.transpose({}, [{}])", text_, list)
                          : fmt::format("{}.{}({})", atom_, method, list),
          "transpose");
  }
  void swap_axes(int rank, int first, int second) const {
    if (!is_tensorflow()) {
      const std::string_view method = library_ == Library::Torch ? "transpose" : "swapaxes";
      return offer(fmt::format("{}.{}({}, {})", atom_, method, first, second), "transpose");
    }
    Integers axes = identity(rank);
    std::swap(axes[(first + rank) % rank], axes[(second + rank) % rank]);
    permute(axes);
  }
  void move_axis(int rank, int from, int to) const {
    Integers axes = identity(rank);
    axes.erase_at(from);
    axes.insert_at(to, from);
    permute(axes);
  }

  /// Adds `count` axes of size 1 before axis `at`.
  void add_axes(int rank, int at, int count) const {
    if (library_ == Library::Torch && count == 1) {
      return offer_suffix(fmt::format(".unsqueeze({})", at == rank && rank > 1 ? -1 : at), "add");
    }
    std::string index = at == rank && rank > 1 ? "..., " : "";
    for (int i = 0; i < at && index != "..., "; ++i) index += ":, ";
    for (int i = 0; i < count; ++i) index += i == 0 ? "None" : ", None";
    offer_suffix("[" + index + "]", "add");
  }
  /// Adds a last axis for the length of the failing call, and takes it off the result.
  void lend_axis() const {
    const Place call = proposals_.failure.place;
    const bool is_torch = library_ == Library::Torch;
    proposals_.add(call, {node_.span.begin, call.node->span.end},
                   fmt::format("{}{}{}{}", atom_, is_torch ? ".unsqueeze(-1)" : "[..., None]",
                               call.file->text_of({node_.span.end, call.node->span.end}),
                               is_torch ? ".squeeze(-1)" : "[..., 0]"),
                   fmt::format("add {}", node_.span.begin));
  }
  void squeeze(int axis) const {
    offer(is_tensorflow() ? fmt::format("tf.squeeze({}, {})", text_, axis)
                          : fmt::format("{}.squeeze({})", atom_, axis),
          "remove");
  }
  void flatten_samples() const {
    if (library_ == Library::Torch) return offer_suffix(".flatten(1)", "flatten");
    offer(is_tensorflow() ? fmt::format("tf.reshape({0}, [len({0}), -1])", text_)
                          : fmt::format("{}.reshape(len({}), -1)", atom_, text_),
          "flatten");
  }
  void take_classes() const {
    offer(is_tensorflow() ? fmt::format("tf.argmax({}, -1)", text_) : atom_ + ".argmax(-1)",
          "classes");
  }

  void cast(DType dtype) const {
    const std::string_view name = name_of(dtype);
    if (is_tensorflow()) return offer(fmt::format("tf.cast({}, tf.{})", text_, name), "cast");
    if (library_ != Library::Torch) {
      const bool is_python_type = dtype == DType::Int64 || dtype == DType::Float64;
      return offer_suffix(dtype == DType::Bool ? ".astype(bool)"
                          : is_python_type
                              ? fmt::format(".astype({})", is_float(dtype) ? "float" : "int")
                              : fmt::format(".astype(\"{}\")", name),
                          "cast");
    }
    const std::string_view method = dtype == DType::Float32   ? "float"
                                    : dtype == DType::Float64 ? "double"
                                    : dtype == DType::Int64   ? "long"
                                    : dtype == DType::Bool    ? "bool"
                                                              : "";
    offer_suffix(method.empty() ? fmt::format(".to(torch.{})", name) : fmt::format(".{}()", method),
                 "cast");
  }

 private:
  bool is_tensorflow() const { return library_ == Library::TensorFlow; }
  static Integers identity(int rank) {
    Integers axes;
    for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
    return axes;
  }

  Proposals& proposals_;
  const Node& node_;
  Library library_;
  std::string text_;
  std::string atom_;
};

/// Whether the operand is written to, indexed or reshaped, so that changing it misses the point.
bool is_subject(const Proposals& proposals, const TensorUse& operand) {
  const Node& node = *proposals.failure.place.node;
  if (operand.node != proposals.failure.operands.front().node) return false;
  if (node.kind == NodeKind::Call) {
    return called_name(node).ends_with('_') || is_among(called_name(node), "view reshape");
  }
  return node.kind == NodeKind::Subscript || is_statement(node);
}

/// The operands whose shapes may be changed, those of lower rank first.
std::vector<TensorUse> reshapable(const Proposals& proposals) {
  std::vector<TensorUse> found = proposals.tensors;
  if (proposals.has_code("index-out-of-range axis-out-of-range")) return {};
  std::erase_if(found, [&](const TensorUse& operand) {
    return operand.tensor->shape.is_open() || is_subject(proposals, operand);
  });
  std::ranges::stable_sort(found, {},
                           [](const TensorUse& use) { return use.tensor->shape.listed(); });
  return found;
}

int highest_rank(const Proposals& proposals) {
  int rank = 0;
  for (const TensorUse& use : proposals.tensors) rank = std::max(rank, use.tensor->shape.listed());
  return rank;
}

/// Where a size or an index was divided with `/`, which gives a float.
void propose_floor_division(Proposals& proposals) {
  const Place place = proposals.failure.place;
  visit_nodes(*place.node, [&](const Node& node) {
    if (node.op == Operator::Divide) proposals.add(place, node.mark, "//");
  });
  for (const Operand& operand : proposals.failure.operands) {
    if (operand.node == nullptr || !operand.value.is(Value::Tag::Float)) continue;
    proposals.replace(place, *operand.node,
                      fmt::format("int({})", proposals.text_of(*operand.node)));
  }
}

}  // namespace

void propose_casts(Proposals& proposals) {
  if (proposals.has_code("invalid-type invalid-index uncaught-exception")) {
    propose_floor_division(proposals);
  }
  for (const TensorUse& operand : proposals.tensors) {
    if (is_subject(proposals, operand)) continue;
    const Rewriter rewriter(proposals, operand);
    for (const TensorUse& other : proposals.tensors) {
      if (!proposals.has_code("device-mismatch") || other.tensor->device == Device::Cpu) continue;
      if (other.tensor->device == operand.tensor->device) continue;
      rewriter.offer_suffix(fmt::format(".to({}.device)", proposals.atom_of(*other.node)), "move");
    }
    if (proposals.has_code("device-mismatch") && proposals.tensors.size() == 1 &&
        operand.tensor->device == Device::Cpu) {
      rewriter.offer_suffix(".cuda()", "move");
    }
    if (!is_about_dtypes(proposals.failure)) continue;
    const DType own = operand.tensor->dtype;
    const Library library = operand.tensor->library;
    // Casting to another operand's dtype is offered only where it keeps the fractions.
    for (const TensorUse& other : proposals.tensors) {
      const DType theirs = other.tensor->dtype;
      if (theirs != own && theirs != DType::Unknown && kind_of(theirs) >= kind_of(own)) {
        rewriter.cast(theirs);
      }
    }
    const bool is_numpy_like = library == Library::NumPy || library == Library::Jax;
    for (const DType dtype :
         {is_numpy_like ? DType::Float64 : DType::Float32,
          library == Library::TensorFlow ? DType::Int32 : DType::Int64, DType::Bool}) {
      const bool is_mask = proposals.failure.message.find("bool") != std::string::npos;
      // A cast that loses fractions is only for what is refused for having them.
      proposals.rank = is_float(own) && !is_float(dtype) ? Rank::Fallback : Rank::Always;
      if (dtype != own && (dtype != DType::Bool || is_mask)) rewriter.cast(dtype);
    }
    proposals.rank = Rank::Always;
  }
}

void propose_transposes(Proposals& proposals) {
  for (const TensorUse& operand : reshapable(proposals)) {
    const Rewriter rewriter(proposals, operand);
    const int rank = operand.tensor->shape.listed();
    if (rank == 2) rewriter.transpose();
    if (rank < 3) continue;
    if (rank == 3) rewriter.swap_axes(rank, 1, 2);
    if (rank > 3) rewriter.swap_axes(rank, -2, -1);
    // Channels first for channels last, and the reverse.
    const int channels = rank == 3 ? 0 : 1;
    rewriter.move_axis(rank, rank - 1, channels);
    rewriter.move_axis(rank, channels, rank - 1);
    rewriter.swap_axes(rank, 0, 1);
    if (rank > 3) rewriter.swap_axes(rank, 1, 2);
  }
}

void propose_axes(Proposals& proposals) {
  const int highest = highest_rank(proposals);
  const bool broadcasts = proposals.has_code("broadcast-mismatch") && proposals.tensors.size() > 1;
  const bool is_loss = proposals.failure.place.node->kind == NodeKind::Call && !broadcasts &&
                       proposals.tensors.size() == 2;
  for (const TensorUse& operand : reshapable(proposals)) {
    const Shape& shape = operand.tensor->shape;
    for (int axis = shape.listed() - 1; axis >= 0; --axis) {
      if (shape[axis].is(1)) Rewriter(proposals, operand).squeeze(axis);
    }
  }
  for (const TensorUse& operand : reshapable(proposals)) {
    const Rewriter rewriter(proposals, operand);
    const int rank = operand.tensor->shape.listed();
    if (rank > 2 && proposals.has_code("inner-size-mismatch rank-mismatch")) {
      rewriter.flatten_samples();
    }
    // With enough new axes anything broadcasts, so they only ever make up for a lower rank.
    const int missing = highest - rank;
    // Nor do the scores of a classifier want another axis.
    const bool outranks = is_loss && operand.node == proposals.tensors.front().node &&
                          proposals.failure.message.starts_with("the scores") && rank > 1;
    if (missing > 0 || (!broadcasts && !outranks)) {
      rewriter.add_axes(rank, rank, 1);
      const std::string_view name = called_name(*proposals.failure.place.node);
      if (is_among(name, "gather take_along_axis take_along_dim solve bmm mm matmul")) {
        rewriter.lend_axis();
      }
      for (int at = rank - 1; at >= 0; --at) rewriter.add_axes(rank, at, 1);
    }
    for (int at = rank; at > 0 && missing > 1; --at) rewriter.add_axes(rank, at, missing);
    if (missing == 3 && rank == 1) rewriter.offer_suffix("[:, None, None]", "add");
    const auto is_one_hot = [](const auto& step) { return is_among(step->name, "one_hot eye"); };
    if (is_loss &&
        std::ranges::any_of(proposals.provenance.lineage_of(operand.tensor), is_one_hot)) {
      rewriter.take_classes();
    }
  }
}

void propose_spreads(Proposals& proposals) {
  if (proposals.tensors.size() != 2) return;
  const std::string_view called = called_name(*proposals.failure.place.node);
  for (const auto& [given, wanted] : proposals.clashing_sides()) {
    for (const int side : {0, 1}) {
      const TensorUse& own = proposals.tensors[side];
      const TensorUse& other = proposals.tensors[1 - side];
      const int axis = axis_holding(own.tensor->shape, given);
      const int theirs = axis_holding(other.tensor->shape, wanted);
      if (axis < 0 || theirs < 0 || is_subject(proposals, own) ||
          other.node->kind != NodeKind::Variable)
        continue;
      const std::string other_name = proposals.text_of(*other.node);
      if (given.is(1) && own.tensor->library == Library::Torch && is_among(called, "cat concat")) {
        // Joining does not broadcast.
        std::string sizes;
        for (int i = 0; i < std::min(own.tensor->shape.listed(), other.tensor->shape.listed());
             ++i) {
          const std::optional<Operand> joined = proposals.operands.axis();
          const std::int64_t along = joined ? joined->value.known_integer().value_or(0) : 0;
          const bool spreads =
              own.tensor->shape[i].is(1) && i != along && i != along + own.tensor->shape.listed();
          sizes +=
              (i == 0 ? "" : ", ") + (spreads ? fmt::format("{}.size({})", other_name, i) : "-1");
        }
        Rewriter(proposals, own).offer_suffix(".expand(" + sizes + ")", "expand");
      } else if (own.node->kind == NodeKind::Attribute && less(wanted, given) == Truth::Yes &&
                 axis + 1 < own.tensor->shape.listed() &&
                 proposals.has_code("broadcast-mismatch")) {
        // A model's table of positions, or its mask, is made for the longest input.
        std::string index;
        for (int i = 0; i < axis; ++i) index += ":, ";
        Rewriter(proposals, own)
            .offer_suffix(fmt::format("[{}:{}.shape[{}]]", index, other_name, theirs), "trim");
      }
    }
  }
}

void propose_trims(Proposals& proposals) {
  if (!proposals.failure.clash) return;
  const std::optional<std::int64_t> first = proposals.failure.clash->first.known();
  const std::optional<std::int64_t> second = proposals.failure.clash->second.known();
  if (!first || !second) return;
  const std::int64_t longer = std::max(*first, *second);
  const std::int64_t excess = longer - std::min(*first, *second);
  // Differences and interior points fall short by one or two; among few elements that is chance.
  if (excess > 2 || longer < 4 * excess + 2) return;
  for (const TensorUse& operand : reshapable(proposals)) {
    std::string lead;
    for (const Size size : operand.tensor->shape.sizes) {
      if (size.is(longer)) {
        Rewriter(proposals, operand)
            .offer_suffix(fmt::format("[{}{}]", lead, excess == 1 ? ":-1" : "1:-1"), "trim");
      }
      lead += ":, ";
    }
  }
}

}  // namespace tsensor::hints
