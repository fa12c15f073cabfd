#include "runtime/ops/shortcuts.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/literal.hpp"

namespace tsensor::ops::shortcuts {
namespace {

/// Past this the rules cost little beside the work, and threads may help.
constexpr std::int64_t kMostElements = 1024;

/// A small NumPy vector or matrix of floats that fills a block of memory, by rows or by columns.
struct Dense {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_by_columns = false;

  explicit Dense(const Tensor& x) {
    const int rank = x.shape.listed();
    if (x.library != Library::NumPy || x.strength != Strength::Strong || !x.has_data() ||
        (x.dtype != DType::Float32 && x.dtype != DType::Float64) || rank < 1 || rank > 2)
      return;
    const std::int64_t height = rank == 2 ? x.shape[0].number() : 1;
    const std::int64_t width = x.shape[-1].number();
    if (height * width > kMostElements) return;
    if (!x.strides.empty()) {
      const std::int64_t down = x.strides[0].number();
      const std::int64_t across = x.strides.back().number();
      is_by_columns = across != 1;
      if (is_by_columns ? down != 1 || across != height : rank == 2 && down != width) return;
    }
    rows = height;
    columns = width;
  }

  /// 0 for any other tensor.
  std::int64_t count() const { return rows * columns; }
  bool is_like(const Dense& other) const {
    return rows == other.rows && columns == other.columns && is_by_columns == other.is_by_columns;
  }
  template <typename T>
  kernels::Matrix<T> matrix(const Tensor& x) const {
    return {x.data<T>(), is_by_columns ? 1 : columns, is_by_columns ? rows : 1};
  }
};

void allocate_small(Environment& environment, Tensor& out) {
  give_storage(Call(dialect_of(Library::NumPy), environment), out);
}

template <typename T>
void map(kernels::Map function, Operand left, Operand right, T* out, std::int64_t count) {
  // A number is spread over the output, which may be one of the inputs.
  const auto elements_of = [&](Operand operand) {
    if (operand.tensor != nullptr) return operand.tensor->data<T>();
    std::fill_n(out, count, static_cast<T>(operand.number));
    return out;
  };
  kernels::loops<T>().map(function, elements_of(left), elements_of(right), out, count);
}

template <typename T>
void multiply_dense(const Tensor& left, const Dense& a, const Tensor& right, const Dense& b,
                    T* out) {
  kernels::loops<T>().multiply(
      {a.rows, b.columns, a.columns, a.matrix<T>(left), b.matrix<T>(right), out, b.columns});
}

}  // namespace

Result arithmetic(Environment& environment, kernels::Map function, Operand left, Operand right) {
  const Tensor& x = left.tensor != nullptr ? *left.tensor : *right.tensor;
  const Tensor& y = right.tensor != nullptr ? *right.tensor : x;
  const Dense dense(x);
  if (dense.count() == 0 || x.dtype != y.dtype || x.shape.listed() != y.shape.listed() ||
      !dense.is_like(Dense(y)))
    return nullptr;
  const auto out = std::make_shared<Tensor>();
  out->shape = x.shape;
  out->dtype = x.dtype;
  out->exact_strides = x.exact_strides && y.exact_strides;
  if (dense.is_by_columns) out->strides = x.strides;
  allocate_small(environment, *out);
  if (x.dtype == DType::Float32) {
    map(function, left, right, out->data<float>(), dense.count());
  } else {
    map(function, left, right, out->data<double>(), dense.count());
  }
  return out;
}

Result matmul(Environment& environment, const Tensor& left, const Tensor& right) {
  const Dense a(left);
  Dense b(right);
  if (right.shape.listed() == 1) std::swap(b.rows, b.columns);
  if (a.count() == 0 || b.count() == 0 || a.columns != b.rows || left.dtype != right.dtype)
    return nullptr;
  const auto out = std::make_shared<Tensor>();
  if (left.shape.listed() == 2) out->shape.sizes.push_back(left.shape[0]);
  if (right.shape.listed() == 2) out->shape.sizes.push_back(right.shape[1]);
  out->dtype = left.dtype;
  allocate_small(environment, *out);
  if (left.dtype == DType::Float32) {
    multiply_dense(left, a, right, b, out->data<float>());
  } else {
    multiply_dense(left, a, right, b, out->data<double>());
  }
  return out;
}

Result transpose(const Tensor& x) {
  const Dense dense(x);
  if (dense.rows < 2 || dense.columns < 2 || !x.strides.empty()) return nullptr;
  const auto out = std::make_shared<Tensor>(x);
  std::swap(out->shape[0], out->shape[1]);
  out->strides = {1, dense.columns};
  return out;
}

bool write_back(const Environment& environment, const Tensor& target, const Tensor& result) {
  const Dense dense(target);
  if (!environment.writes_data || dense.count() == 0 || target.dtype != result.dtype ||
      target.shape.listed() != result.shape.listed() || !dense.is_like(Dense(result)))
    return false;
  std::memmove(target.data(), result.data(), dense.count() * item_size(target.dtype));
  return true;
}

}  // namespace tsensor::ops::shortcuts
