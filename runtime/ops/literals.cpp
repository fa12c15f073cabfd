// Between tensors and Python's numbers and nested lists.
#include <algorithm>
#include <complex>
#include <cstring>
#include <optional>
#include <vector>

#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

using Kind = Datum::Kind;

/// Works out the shape and dtype of a nested list.
class Survey {
 public:
  explicit Survey(Call& call) : call_(call) {}

  /// Nothing if not even the rank is known.
  std::optional<Shape> shape_of(const Datum& datum, int depth) {
    if (depth > kMaxRank) throw CannotTell{};
    if (datum.is_sequence()) return shape_of_rows(datum.items, depth);
    if (datum.is(Kind::Tensor)) return shape_of_tensor(*datum.tensor, depth);
    if (datum.is(Kind::OpenShape)) {
      note_number(DType::Int64, false);
      return Shape{datum.tensor->shape.rank()};
    }
    if (datum.is(Kind::Bool) || datum.is(Kind::Int)) {
      note_number(datum.is(Kind::Bool) ? DType::Bool : DType::Int64,
                  datum.integer.known().has_value());
    } else if (datum.is(Kind::Float) || datum.is(Kind::UnknownFloat)) {
      note_number(DType::Float64, datum.is(Kind::Float));
    } else if (datum.is(Kind::Complex)) {
      note_number(DType::Complex128, true);
    } else if (datum.is(Kind::Text) || datum.is(Kind::None)) {
      note_text_or_none(datum);
    } else {
      has_unknown_ = true;
      return std::nullopt;
    }
    return Shape();
  }

  DType inferred_dtype() {
    if (has_unknown_) return DType::Unknown;
    if (has_text_) return DType::String;
    if (kinds_.empty()) return numbers_ ? default_for(*numbers_) : call_.default_float();
    Tensors operands = kinds_;
    if (numbers_) {
      const Dialect::Promotion promotion = call_.dialect().promotion;
      const bool is_weak =
          promotion == Dialect::Promotion::Jax || promotion == Dialect::Promotion::ExactMatch;
      Tensor& number = operands.emplace_back();
      number.dtype = is_weak ? *numbers_ : default_for(*numbers_);
      number.strength = is_weak ? Strength::PythonScalar : Strength::Strong;
    }
    return call_.canonical(operands.size() == 1 ? operands[0].dtype : call_.promote(operands));
  }

  /// The dtype that holds all the Python scalars, if there are any.
  std::optional<DType> scalar_dtype() const { return has_text_ ? DType::String : numbers_; }
  bool has_values_for(DType dtype) const {
    const bool has_numbers = numbers_ || std::ranges::any_of(kinds_, [](const Tensor& kind) {
                               return kind.dtype != DType::String;
                             });
    return has_values_ && !has_unknown_ && (dtype == DType::String ? !has_numbers : !has_text_);
  }

 private:
  DType default_for(DType scalar) const {
    if (scalar == DType::Int64) return call_.default_int();
    if (scalar == DType::Float64) return call_.default_float();
    if (scalar == DType::Bool || call_.dialect().library == Library::TensorFlow) return scalar;
    return complex_of(call_.default_float());
  }

  void note_number(DType dtype, bool is_known) {
    numbers_ = std::max(numbers_.value_or(dtype), dtype);
    has_values_ = has_values_ && is_known;
  }

  void note_text_or_none(const Datum& datum) {
    const Library library = call_.dialect().library;
    if (library == Library::Torch || (library == Library::Jax && datum.is(Kind::Text)))
      call_.fail(Fault::InvalidType, "a tensor cannot hold a {}", datum.type_name());
    (datum.is(Kind::Text) ? has_text_ : has_unknown_) = true;
  }

  std::optional<Shape> shape_of_tensor(const Tensor& tensor, int depth) {
    has_values_ = has_values_ && tensor.has_data();
    has_text_ = has_text_ || tensor.dtype == DType::String;
    if (std::ranges::count(kinds_, tensor.dtype, &Tensor::dtype) == 0)
      kinds_.emplace_back().dtype = tensor.dtype;
    const Shape shape = tensor.shape.resolved();
    if (depth > 0 && tensor.library == Library::Torch &&
        call_.dialect().library == Library::Torch) {
      if (shape.element_count().is(0)) throw CannotTell{};
      call_.require(is_equal(shape.element_count(), 1), Fault::InvalidType,
                    "a tensor of shape {} in a list is not one number; stack joins tensors", shape);
      return Shape();
    }
    return shape.is_open() ? std::nullopt : std::optional(shape);
  }

  std::optional<Shape> shape_of_rows(const std::vector<Datum>& rows, int depth) {
    std::optional<Shape> common = rows.empty() ? std::optional(Shape()) : std::nullopt;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::optional<Shape> row = shape_of(rows[i], depth + 1);
      if (!row) {
        call_.leave_undecided();
      } else if (!common) {
        common = row;
      } else {
        require_like(*common, *row, i);
      }
    }
    if (common) common->sizes.insert_at(0, std::ssize(rows));
    return common;
  }

  void require_like(Shape& common, const Shape& row, std::size_t position) {
    constexpr std::string_view kMessage =
        "the items differ in shape: item {} is {}, but the ones before it are {}";
    // PyTorch does not look past an empty first row.
    if (call_.dialect().library == Library::Torch && common.element_count().is(0)) return;
    if (row.listed() != common.listed())
      call_.fail(Fault::RaggedLiteral, kMessage, position, row, common);
    for (int axis = 0; axis < row.listed(); ++axis)
      common[axis] = call_.require_equal(common[axis], row[axis], Fault::RaggedLiteral, kMessage,
                                         position, row, common);
  }

  Call& call_;
  std::optional<DType> numbers_;
  /// One stand-in for each dtype among the tensors.
  Tensors kinds_;
  bool has_text_ = false;
  bool has_unknown_ = false;
  bool has_values_ = true;
};

void put_scalar(const Datum& scalar, const Tensor& out, std::int64_t at) {
  const bool is_whole = scalar.is(Kind::Bool) || scalar.is(Kind::Int);
  const std::int64_t whole = is_whole ? scalar.integer.known().value_or(0) : 0;
  const std::complex<double> number = is_whole ? static_cast<double>(whole) : scalar.number;
  switch (out.dtype) {
    case DType::Bool:
      out.data<bool>()[at] = whole != 0;
      break;
    case DType::Int64:
      out.data<std::int64_t>()[at] = whole;
      break;
    case DType::Float64:
      out.data<double>()[at] = number.real();
      break;
    case DType::String:
      out.data<std::int64_t>()[at] = intern_text(scalar.text);
      break;
    default:
      out.data<std::complex<double>>()[at] = number;
  }
}

/// Writes the literal's scalars, or else its tensors, into the row-major `out` from `at` on.
void put_leaves(const Datum& datum, bool tensors, const Tensor& out, std::int64_t& at) {
  if (datum.is_sequence()) {
    for (const Datum& item : datum.items) put_leaves(item, tensors, out, at);
  } else if (datum.is(Kind::Tensor)) {
    Tensor part = out;
    part.shape = datum.tensor->shape;
    part.offset += at;
    if (tensors) copy_elements(*datum.tensor, part);
    at += part.shape.element_count().number();
  } else {
    if (!tensors) put_scalar(datum, out, at);
    ++at;
  }
}

void fill(Call& call, const Datum& literal, std::optional<DType> scalars, Tensor& out) {
  if (out.shape.element_count().is(0)) return;
  std::int64_t at = 0;
  if (scalars) {
    Tensor wide = out;
    wide.dtype = *scalars;
    if (wide.dtype != out.dtype && !call.allocate(wide, {})) return forget_data(out);
    std::memset(wide.data(), 0, wide.storage->size());
    put_leaves(literal, false, wide, at);
    if (wide.dtype != out.dtype) copy_elements(wide, out);
  }
  at = 0;
  put_leaves(literal, true, out, at);
}

Datum element(const Tensor& x, std::int64_t at) {
  const bool is_known = x.has_data();
  switch (kind_of(x.dtype)) {
    case DTypeKind::Bool:
      return is_known ? truth_of(x.integer_at(at) != 0) : Truth::Unknown;
    case DTypeKind::Signed:
      return is_known ? Size(x.integer_at(at)) : Size::unknown_integer();
    case DTypeKind::Unsigned:
      return is_known && x.integer_at(at) >= 0 ? Size(x.integer_at(at)) : Size::unknown();
    case DTypeKind::Float:
      return is_known ? Datum::real(x.real_at(at)) : Datum::of_kind(Kind::UnknownFloat);
    case DTypeKind::Complex: {
      if (!is_known) return Datum::unknown();
      Datum number = Datum::of_kind(Kind::Complex);
      number.number = x.complex_at(at);
      return number;
    }
    default:
      return is_known ? Datum::string(x.text_at(at)) : Datum::unknown();
  }
}

Datum item(Call& call, const Tensor& x) {
  const Size count = x.shape.element_count();
  call.require(is_equal(count, 1), Fault::SizeMismatch,
               "only one element can become a Python number, but {} has {}", x.shape, count);
  if (!x.has_data() && !is_float(x.dtype)) call.wants_data();
  return element(x, 0);
}

Datum nested_list(const Tensor& x, int axis, std::int64_t& at) {
  if (axis == x.shape.listed()) return element(x, at++);
  std::vector<Datum> rows(x.shape[axis].number());
  for (Datum& row : rows) row = nested_list(x, axis + 1, at);
  return Datum::list(std::move(rows));
}

Datum tolist(Call& call, const Tensor& x) {
  if (!x.has_data()) call.wants_data();
  if (!x.shape.is_concrete()) return Datum::unknown();
  Size lists_and_items = 1;
  for (const Size size : x.shape.sizes) lists_and_items = lists_and_items * max(size, 1);
  const std::size_t affordable =
      x.has_data() ? call.environment().memory_limit / sizeof(Datum) : Environment::kStaticElements;
  if (less(static_cast<std::int64_t>(affordable), lists_and_items) != Truth::No)
    return Datum::unknown();
  std::int64_t at = 0;
  return nested_list(x, 0, at);
}

/// `tensor` as the calling library holds it.
Tensor adopted(Call& call, Tensor tensor) {
  const Library library = call.dialect().library;
  if (tensor.library == library) return tensor;
  if (!call.dialect().is_mutable || !dialect_of(tensor.library).is_mutable)
    tensor = copy_of(call, tensor);
  tensor.library = library;
  tensor.strength = Strength::Strong;
  if (library == Library::NumPy) tensor.device = Device::Cpu;
  return tensor;
}

Tensor asarray(Call& call, const Datum& data, std::optional<DType> dtype) {
  if (!data.is(Kind::Tensor) && !data.is(Kind::Unknown)) return from_literal(call, data, dtype);
  const Tensor x = adopted(call, data.is(Kind::Tensor) ? *data.tensor : call.tensor(data));
  Tensor result = dtype || call.canonical(x.dtype) != x.dtype
                      ? cast(call, x, call.canonical(dtype.value_or(x.dtype)))
                      : x;
  result.shape = result.shape.resolved();
  if (dtype) result.strength = Strength::Strong;
  return result;
}

constexpr Op kOps[] = {
    declare<asarray>("asarray",
                     "asarray(data, dtype=None): a number, nested list or any library's tensor as "
                     "this library's, sharing memory where it can."),
    declare<item>("item", "item(x): the only element, as a Python number."),
    declare<tolist>("tolist", "tolist(x): the elements, as nested lists of Python numbers."),
};
const OpFamily kFamily(kOps);

}  // namespace

Tensor from_literal(Call& call, const Datum& literal, std::optional<DType> dtype) {
  Survey survey(call);
  std::optional<Shape> shape;
  try {
    shape = survey.shape_of(literal, 0);
  } catch (const OpFailure&) {
    // The dtype may be NumPy's `object`, which holds anything.
    if (dtype == DType::Unknown && call.dialect().library == Library::NumPy) throw CannotTell{};
    throw;
  }
  Tensor out = call.shaped(shape ? *shape : Shape::unknown(),
                           dtype ? call.canonical(*dtype) : survey.inferred_dtype(), {});
  if (survey.has_values_for(out.dtype) && call.allocate(out, {}))
    fill(call, literal, survey.scalar_dtype(), out);
  const bool is_number = !literal.is_sequence() && !literal.is(Kind::Tensor);
  if (call.dialect().promotion == Dialect::Promotion::Jax && is_number && !dtype &&
      out.dtype != DType::Bool)
    out.strength = Strength::Weak;
  return out;
}

}  // namespace tsensor::ops
