// Einstein summation and tensordot, computed as a chain of matrix products.
#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <vector>

#include "runtime/kernels/elements.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/arithmetic.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::ops {
namespace {

/// One label for each axis. Letters label themselves, and the axes under an ellipsis get negative
/// numbers, counted from its end.
using Labels = std::u32string;
constexpr char32_t kEllipsis = U'.';

bool has(const Labels& labels, char32_t label) { return labels.find(label) != Labels::npos; }

struct Equation {
  std::vector<Labels> inputs;
  Labels output;
};

Labels parse_term(const Call& call, std::string_view text) {
  Labels labels;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    if (text.substr(i, 3) == "..." && !has(labels, kEllipsis)) {
      i += 2;
    } else if (letter >= 0x80 || (std::isalpha(letter) == 0 && letter != '.' &&
                                  call.dialect().library == Library::Jax)) {
      // JAX takes any character as a label.
      throw CannotTell{};
    } else if (std::isalpha(letter) == 0) {
      call.fail(Fault::InvalidArgument,
                "the einsum term '{}' must be letters and at most one '...'", text);
    }
    labels.push_back(letter);
  }
  return labels;
}

Equation parse(const Call& call, std::string text) {
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  const std::string_view inputs = std::string_view(text).substr(0, arrow);
  Equation equation;
  Labels all;
  for (std::size_t start = 0; start <= inputs.size();) {
    const std::size_t comma = std::min(inputs.find(',', start), inputs.size());
    all += equation.inputs.emplace_back(parse_term(call, inputs.substr(start, comma - start)));
    start = comma + 1;
  }
  if (arrow == std::string::npos) {
    for (const char32_t label : all)
      if (label != kEllipsis && std::count(all.begin(), all.end(), label) == 1)
        equation.output.push_back(label);
    std::sort(equation.output.begin(), equation.output.end());
    equation.output.insert(0, 1, kEllipsis);
    return equation;
  }
  equation.output = parse_term(call, std::string_view(text).substr(arrow + 2));
  for (const char32_t label : equation.output) {
    if (label != kEllipsis && !has(all, label))
      call.fail(Fault::InvalidArgument, "the output label '{}' is in no input of '{}'",
                static_cast<char>(label), text);
    if (equation.output.find(label) != equation.output.rfind(label)) {
      if (call.dialect().library == Library::TensorFlow) throw CannotTell{};
      call.fail(Fault::InvalidArgument, "the output of '{}' has the label '{}' twice", text,
                static_cast<char>(label));
    }
  }
  return equation;
}

/// The size of each letter, and the shape under the ellipses.
class Bindings {
 public:
  explicit Bindings(Call& call) : call_(call) {}

  void bind(const Labels& term, const Shape& given) {
    const std::size_t gap = term.find(kEllipsis);
    const bool has_gap = gap != Labels::npos;
    const int letters = static_cast<int>(term.size()) - (has_gap ? 1 : 0);
    const std::string what = "the operand for '" + spelling(term) + "'";
    const Shape shape = has_gap ? call_.require_min_rank(given, letters, what)
                                : call_.require_rank(given, letters, what);
    const int before = has_gap ? static_cast<int>(gap) : 0;
    const int after = letters - before;
    // Axes counted from the front of an open shape cannot be found.
    const bool is_lost = shape.is_open() && before > 0;
    std::map<char32_t, Size> own;
    for (int i = 0; i < letters; ++i) {
      const char32_t label = i < before ? term[i] : term[term.size() - letters + i];
      const Size size = i >= before ? shape[i - letters] : is_lost ? Size::unknown() : shape[i];
      if (const auto [first, is_new] = own.emplace(label, size); !is_new) {
        // JAX takes some diagonals of axes that only broadcast.
        const auto may_be_one = [](Size one) { return equal(one, 1) != Truth::No; };
        if (call_.dialect().library == Library::Jax && equal(first->second, size) != Truth::Yes &&
            (may_be_one(first->second) || may_be_one(size)))
          throw CannotTell{};
        require_same(label, first->second, size, shape, shape);
      }
      meet(label, size, shape);
    }
    if (!has_gap) return;
    Shape middle({}, is_lost ? Size::unknown() : shape.run);
    for (int axis = before; axis < shape.listed() - after; ++axis)
      middle.sizes.push_back(shape[axis]);
    batch_ = call_.broadcast(batch_, middle);
  }

  Shape shape_of(const Labels& output) const {
    if (!has(output, kEllipsis) && batch_.listed() > 0 && call_.dialect().library == Library::NumPy)
      call_.fail(Fault::RankMismatch, "the output needs '...' for the axes {}", batch_);
    Shape shape;
    for (const char32_t label : output) {
      if (label != kEllipsis) {
        shape.sizes.push_back(letters_.at(label).size);
      } else if (batch_.is_open()) {
        shape = Shape(batch_.sizes, shape.listed() == 0 ? batch_.run : Size::unknown());
      } else {
        shape.sizes.append(batch_.sizes);
      }
    }
    return shape;
  }

  int batch_rank() const { return batch_.listed(); }

 private:
  struct Letter {
    Size size;
    Shape seen_in;
  };

  static std::string spelling(const Labels& term) {
    std::string text;
    for (const char32_t label : term)
      text.append(label == kEllipsis ? 3 : 1, static_cast<char>(label));
    return text;
  }

  Size require_same(char32_t label, Size first, Size second, const Shape& left,
                    const Shape& right) {
    return call_.require_equal(first, second, Fault::InnerSizeMismatch,
                               "the einsum label '{}' has size {} in {} but {} in {}",
                               static_cast<char>(label), first, left, second, right);
  }

  void meet(char32_t label, Size size, const Shape& shape) {
    const auto [found, is_new] = letters_.emplace(label, Letter{size, shape});
    if (is_new) return;
    Letter& letter = found->second;
    if (call_.dialect().library != Library::TensorFlow) {
      try {
        if (letter.size.is(1)) letter.seen_in = shape;
        letter.size = call_.broadcast({letter.size}, {size})[0];
        return;
      } catch (const OpFailure&) {
        // Reported below, in the words of einsum.
      }
    }
    letter.size = require_same(label, letter.size, size, letter.seen_in, shape);
  }

  Call& call_;
  std::map<char32_t, Letter> letters_;
  Shape batch_;
};

Labels spelled_out(Labels term, int batch_rank) {
  const std::size_t gap = term.find(kEllipsis);
  if (gap == Labels::npos) return term;
  Labels batch;
  for (int axis = -batch_rank; axis < 0; ++axis) batch.push_back(static_cast<char32_t>(axis));
  return term.replace(gap, 1, batch);
}

/// A tensor of concrete shape whose axes have distinct labels, and sizes other than 1.
struct Factor {
  Tensor tensor;
  Labels labels;

  Factor(const Tensor& x, const Labels& term) : tensor(x) {
    tensor.shape = {};
    tensor.strides.clear();
    const Sizes strides = x.all_strides();
    for (int axis = 0; axis < x.shape.listed(); ++axis) {
      if (x.shape[axis].is(1)) continue;
      if (const std::size_t same = labels.find(term[axis]); same != Labels::npos) {
        tensor.strides[same] = tensor.strides[same] + strides[axis];
      } else {
        labels.push_back(term[axis]);
        tensor.shape.sizes.push_back(x.shape[axis]);
        tensor.strides.push_back(strides[axis]);
      }
    }
  }

  template <typename Test>
  Labels select(const Test& test) const {
    Labels chosen = labels;
    std::erase_if(chosen, [&](char32_t label) { return !test(label); });
    return chosen;
  }
  Integers axes_of(const Labels& some) const {
    Integers axes;
    for (const char32_t label : some)
      if (has(labels, label)) axes.push_back(static_cast<std::int64_t>(labels.find(label)));
    return axes;
  }
  Shape shape_of(const Labels& some) const {
    Shape shape;
    for (const std::int64_t axis : axes_of(some)) shape.sizes.push_back(tensor.shape[axis]);
    return shape;
  }
  void sum_all_but(Call& call, const Labels& kept) {
    const Labels summed = select([&](char32_t label) { return !has(kept, label); });
    if (summed.empty()) return;
    tensor = reduce(call, "sum", tensor, axes_of(summed), false);
    labels = select([&](char32_t label) { return has(kept, label); });
  }
  Tensor as_matrices(Call& call, const Labels& batch, const Labels& rows,
                     const Labels& columns) const {
    Shape shape = shape_of(batch);
    shape.sizes.push_back(shape_of(rows).element_count());
    shape.sizes.push_back(shape_of(columns).element_count());
    return reshape(call, permute(call, tensor, axes_of(batch + rows + columns)), shape);
  }
};

Factor contract(Call& call, Factor left, Factor right, const Labels& needed) {
  left.sum_all_but(call, needed + right.labels);
  right.sum_all_but(call, needed + left.labels);
  const Labels batch =
      left.select([&](char32_t l) { return has(right.labels, l) && has(needed, l); });
  const Labels inner = left.select([&](char32_t l) { return !has(needed, l); });
  const Labels rows = left.select([&](char32_t l) { return !has(right.labels, l); });
  const Labels columns = right.select([&](char32_t l) { return !has(left.labels, l); });
  const Tensor a = left.as_matrices(call, batch, rows, inner);
  const Tensor b = right.as_matrices(call, batch, inner, columns);
  Shape shape = left.shape_of(batch + rows);
  shape.sizes.append(right.shape_of(columns).sizes);
  const Tensor product = inner.empty() ? binary(call, "multiply", a, b) : matmul(call, a, b);
  return {reshape(call, product, shape), batch + rows + columns};
}

/// Gives `out` its values, if the mode allows every step. The terms have no ellipses.
void sum_products(Call& call, const Tensors& operands, const Equation& equation, Tensor& out) {
  if (out.dtype == DType::Unknown || out.dtype == DType::String) return;
  Call plain(dialect_of(Library::NumPy), call.environment());
  const auto factor = [&](std::size_t i) {
    return Factor(cast(plain, operands[i], kernels::compute_dtype(out.dtype)), equation.inputs[i]);
  };
  Factor total = factor(0);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    Labels needed = equation.output;
    for (std::size_t later = i + 1; later < operands.size(); ++later)
      needed += equation.inputs[later];
    total = contract(plain, total, factor(i), needed);
  }
  total.sum_all_but(plain, equation.output);
  const Tensor ordered = permute(plain, total.tensor, total.axes_of(equation.output));
  const Tensor values = cast(plain, reshape(plain, ordered, out.shape), out.dtype);
  if (!values.has_data()) return;
  const Tensor row_major = packed(plain, values, out.dtype);
  out.storage = row_major.storage;
  out.offset = row_major.offset;
}

bool all_have_data(const Tensors& operands) {
  return std::all_of(operands.begin(), operands.end(),
                     [](const Tensor& x) { return x.has_data(); });
}

/// Whether each summed label is in both of two operands, with one size.
bool only_contracts(const Equation& equation, const Tensors& operands) {
  if (operands.size() != 2 || has(equation.inputs[0] + equation.inputs[1], kEllipsis)) return false;
  for (int side = 0; side < 2; ++side) {
    const Labels& own = equation.inputs[side];
    for (int axis = 0; axis < std::ssize(own); ++axis) {
      if (has(equation.output, own[axis])) continue;
      const std::size_t other = equation.inputs[1 - side].find(own[axis]);
      if (other == Labels::npos || operands[0].shape.is_open() || operands[1].shape.is_open() ||
          equal(operands[side].shape[axis], operands[1 - side].shape[other]) != Truth::Yes)
        return false;
    }
  }
  return true;
}

/// PyTorch promotes, except where it comes to a matrix product.
DType einsum_dtype(Call& call, const Equation& equation, const Tensors& operands) {
  if (call.dialect().library != Library::Torch) return call.promote(operands);
  if (call.environment().settings.autocast != Truth::No && operands.size() > 1)
    return DType::Unknown;
  // An axis that only one operand has, at more than size 1, goes through `sum`, which widens.
  const bool sums = std::ranges::any_of(equation.inputs, [&](const Labels& term) {
    return std::ranges::any_of(term, [&](char32_t label) { return !has(equation.output, label); });
  });
  const auto would_widen = [](const Tensor& x) {
    return kind_of(x.dtype) < DTypeKind::Float && x.dtype != DType::Int64;
  };
  if (sums && std::ranges::any_of(operands, would_widen) && !only_contracts(equation, operands))
    return DType::Unknown;
  if (operands.size() == 2 && operands[0].shape.is_concrete() && operands[1].shape.is_concrete() &&
      !has(equation.inputs[0] + equation.inputs[1], kEllipsis)) {
    const Labels left = Factor(operands[0], equation.inputs[0]).labels;
    for (const char32_t label : Factor(operands[1], equation.inputs[1]).labels)
      if (has(left, label) && !has(equation.output, label)) return product_dtype(call, operands);
  }
  return call.promote(operands);
}

Tensor einsum(Call& call, const std::string& text, const Tensors& operands) {
  Equation equation = parse(call, text);
  if (equation.inputs.size() != operands.size())
    call.fail(Fault::InvalidArgument, "'{}' names {} operands, but {} were given", text,
              equation.inputs.size(), operands.size());
  Bindings bindings(call);
  for (std::size_t i = 0; i < operands.size(); ++i)
    bindings.bind(equation.inputs[i], operands[i].shape);
  Tensor out = call.shaped(bindings.shape_of(equation.output),
                           einsum_dtype(call, equation, operands), operands);
  out.exact_strides = !out.shape.is_open() && out.shape.listed() < 2;
  if (!all_have_data(operands)) return out;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    Labels& term = equation.inputs[i];
    term = spelled_out(term, operands[i].shape.listed() + 1 - static_cast<int>(term.size()));
  }
  equation.output = spelled_out(equation.output, bindings.batch_rank());
  sum_products(call, operands, equation, out);
  return out;
}

std::pair<Integers, Integers> paired_axes(Call& call, const Datum& axes) {
  std::pair<Integers, Integers> pair;
  if (axes.is_sequence()) {
    if (axes.items.size() != 2) throw CannotTell{};
    read(call, axes.items[0], pair.first);
    read(call, axes.items[1], pair.second);
    if (pair.first.size() != pair.second.size())
      call.fail(Fault::InvalidArgument, "cannot pair {} axes with {}", pair.first.size(),
                pair.second.size());
    return pair;
  }
  std::int64_t count = 0;
  read(call, axes, count);
  if (count < 0 || count > kMaxRank) throw CannotTell{};
  for (std::int64_t i = 0; i < count; ++i) {
    pair.first.push_back(i - count);
    pair.second.push_back(i);
  }
  return pair;
}

Tensor tensordot(Call& call, const Tensor& left, const Tensor& right, const Datum& axes) {
  const auto [left_axes, right_axes] = paired_axes(call, axes);
  const Tensors operands{left, right};
  Shape a = left.shape;
  Shape b = right.shape;
  for (const std::int64_t axis : left_axes) call.axis(a, axis);
  for (const std::int64_t axis : right_axes) call.axis(b, axis);
  Equation equation{.inputs = {{}, {}}};
  for (int axis = 0; axis < a.listed() + b.listed(); ++axis)
    equation.inputs[axis < a.listed() ? 0 : 1].push_back(axis);
  Labels summed;
  for (std::size_t k = 0; k < left_axes.size(); ++k) {
    const std::optional<int> i = call.axis(a, left_axes[k]);
    const std::optional<int> j = call.axis(b, right_axes[k]);
    if (a.listed() == 0 || b.listed() == 0) throw CannotTell{};
    if (!i || !j) return call.shaped(Shape::unknown(), product_dtype(call, operands), operands);
    if (has(summed, *i) || has(summed, equation.inputs[1][*j]))
      call.fail(Fault::InvalidArgument, "an axis is named twice");
    // PyTorch broadcasts the summed axes.
    if (call.dialect().library != Library::Torch || !(a[*i].is(1) || b[*j].is(1)))
      call.require_equal(a[*i], b[*j], Fault::InnerSizeMismatch,
                         "cannot multiply {} by {}: inner sizes {} and {} differ", a, b, a[*i],
                         b[*j]);
    summed.push_back(equation.inputs[1][*j] = *i);
  }
  Shape shape({}, a.run);
  for (int axis = 0; axis < a.listed() + b.listed(); ++axis) {
    const bool is_left = axis < a.listed();
    if (has(summed, is_left ? axis : equation.inputs[1][axis - a.listed()])) continue;
    shape.sizes.push_back(is_left ? a[axis] : b[axis - a.listed()]);
    equation.output.push_back(axis);
  }
  Tensor out =
      call.shaped(b.is_open() ? Shape::unknown() : shape, product_dtype(call, operands), operands);
  if (all_have_data(operands)) sum_products(call, operands, equation, out);
  return out;
}

constexpr Op kEinsumOps[] = {
    declare<einsum>("einsum",
                    "einsum(equation, operands): a sum of products in Einstein's notation."),
    declare<tensordot>("tensordot",
                       "tensordot(a, b, axes): sums products over a pair of lists of axes, or over "
                       "the last n axes of a and the first n of b."),
};
const OpFamily kEinsumFamily(kEinsumOps);

}  // namespace
}  // namespace tsensor::ops
