#include <algorithm>
#include <complex>
#include <type_traits>

#include "runtime/checkpoint.hpp"
#include "runtime/kernels/elements.hpp"
#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/arithmetic.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/work.hpp"

namespace tsensor::ops {
namespace {

/// A batch of matrices with data, each of which has a unit stride.
class Matrices {
 public:
  /// A vector gets a new axis of size 1 at `vector_axis`.
  Matrices(Call& call, const Tensor& x, DType dtype, int vector_axis) : tensor_(x) {
    if (x.shape.listed() == 1) {
      tensor_.strides = x.all_strides();
      tensor_.shape.sizes.insert_at(vector_axis, 1);
      tensor_.strides.insert_at(vector_axis, 0);
    }
    if (x.dtype != dtype || !read_strides()) {
      tensor_ = packed(call, tensor_, dtype);
      read_strides();
    }
  }

  std::int64_t rows() const { return tensor_.shape[-2].number(); }
  std::int64_t columns() const { return tensor_.shape[-1].number(); }
  /// Whether the whole batch is one tall matrix.
  bool is_stacked() const { return tensor_.is_contiguous() == Truth::Yes && column_stride_ == 1; }
  bool is_single() const { return tensor_.shape.listed() == 2; }

  /// The matrix at a row-major position in `batch`, which this batch broadcasts to.
  template <typename T>
  kernels::Matrix<T> at(const Integers& batch, std::int64_t position) const {
    const T* data = tensor_.data<T>();
    std::size_t batch_axis = batch.size();
    for (int axis = tensor_.shape.listed() - 3; axis >= 0; --axis) {
      const std::int64_t size = batch[--batch_axis];
      if (tensor_.shape[axis].number() != 1) data += position % size * strides_[axis].number();
      position /= size;
    }
    return {data, row_stride_, column_stride_};
  }

 private:
  bool read_strides() {
    strides_ = tensor_.all_strides();
    column_stride_ = columns() <= 1 ? 1 : strides_.back().number();
    row_stride_ = strides_[strides_.size() - 2].number();
    if (rows() <= 1) row_stride_ = column_stride_ == 1 ? columns() : 1;
    return column_stride_ == 1 ? row_stride_ >= columns()
                               : row_stride_ == 1 && column_stride_ >= rows();
  }

  Tensor tensor_;
  Sizes strides_;
  std::int64_t row_stride_ = 0;
  std::int64_t column_stride_ = 0;
};

template <typename T>
void multiply(const kernels::Product<T>& product) {
  if constexpr (std::is_floating_point_v<T>) {
    kernels::gemm(product);
  } else {
    const auto& [rows, columns, depth, left, right, out, out_row_stride, accumulates] = product;
    std::fill_n(out, rows * columns, T(0));
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t k = 0; k < depth; ++k) {
        const T factor = left.data[i * left.row_stride + k * left.column_stride];
        for (std::int64_t j = 0; j < columns; ++j)
          out[i * columns + j] +=
              factor * right.data[k * right.row_stride + j * right.column_stride];
      }
    }
  }
}

/// A product can take minutes, so a large one is made in bands of rows, with a checkpoint between.
template <typename T>
void multiply_in_bands(kernels::Product<T> product) {
  constexpr std::int64_t kStepsPerBand = std::int64_t{1} << (std::is_floating_point_v<T> ? 34 : 28);
  const std::int64_t band = kStepsPerBand / (product.columns * product.depth + 1) + 1;
  for (std::int64_t rows = product.rows; rows > band; product.rows = rows -= band) {
    product.rows = band;
    multiply(product);
    Checkpoints::pass();
    product.left.data += band * product.left.row_stride;
    product.out += band * product.out_row_stride;
  }
  multiply(product);
}

template <typename T>
void multiply_batch(const Matrices& left, const Matrices& right, const Integers& batch,
                    const Tensor& out) {
  std::int64_t count = 1;
  for (const std::int64_t size : batch) count *= size;
  std::int64_t rows = left.rows();
  if (right.is_single() && left.is_stacked()) rows *= std::exchange(count, 1);
  const std::int64_t columns = right.columns();
  const std::int64_t depth = left.columns();
  const std::int64_t grain = kernels::grain_for(rows * columns * (depth / 32 + 1));
  kernels::parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i)
      multiply_in_bands<T>({rows, columns, depth, left.at<T>(batch, i), right.at<T>(batch, i),
                            out.data<T>() + i * rows * columns, columns});
  });
}

void compute_product(Call& call, const Tensor& left, const Tensor& right, const Shape& batch,
                     const Tensor& out) {
  if (out.shape.element_count().is(0)) return;
  work::count(out.shape.element_count().number() / work::kVisit * left.shape[-1].number());
  const DType dtype = kernels::compute_dtype(out.dtype);
  Tensor wide = out;
  if (dtype != out.dtype) {
    wide.dtype = dtype;
    give_storage(call, wide);
  }
  const auto run = dtype == DType::Float32      ? multiply_batch<float>
                   : dtype == DType::Float64    ? multiply_batch<double>
                   : dtype == DType::Complex128 ? multiply_batch<std::complex<double>>
                                                : multiply_batch<std::uint64_t>;
  run(Matrices(call, left, dtype, 0), Matrices(call, right, dtype, 1), batch.numbers(), wide);
  if (dtype != out.dtype) copy_elements(wide, out);
}

Shape without_last(Shape shape, int count) {
  shape.sizes.resize(std::max(shape.listed() - count, 0));
  return shape;
}

Shape broadcast_batches(Call& call, const Shape& left, const Shape& right) {
  try {
    return call.broadcast(without_last(left, 2), without_last(right, 2));
  } catch (OpFailure& failure) {
    if (failure.clash)
      failure.message = fmt::format("cannot multiply {} by {}: batch sizes {} and {} differ", left,
                                    right, failure.clash->first, failure.clash->second);
    throw;
  }
}

constexpr Op kMatmulOps[] = {
    declare<matmul>("matmul", "matmul(a, b): the matrix product, batched over leading axes."),
};
const OpFamily kMatmulFamily(kMatmulOps);

}  // namespace

DType product_dtype(Call& call, const Inputs& inputs) {
  if (!call.dialect().products_need_same_dtype) return call.promote(inputs);
  const LibrarySettings& settings = call.environment().settings;
  const Truth autocast = call.dialect().library == Library::Torch ? settings.autocast : Truth::No;
  DType common = DType::Unknown;
  for (const Tensor* input : inputs) {
    // TensorFlow converts what is not yet its own.
    if (call.dialect().promotion == Dialect::Promotion::ExactMatch &&
        (input->strength != Strength::Strong || input->library != call.dialect().library))
      return call.promote(inputs);
    DType dtype = input->dtype;
    if (autocast != Truth::No && is_float(dtype) && dtype != DType::Float64)
      dtype = autocast == Truth::Yes && input->device == Device::Cpu ? settings.autocast_dtype
                                                                     : DType::Unknown;
    if (dtype == DType::Unknown) continue;
    if (common != DType::Unknown && common != dtype) {
      // PyTorch may return from an empty product before it compares the dtypes.
      const auto is_empty = [](const Tensor* x) { return x->shape.element_count().is(0); };
      if (call.dialect().library == Library::Torch &&
          std::any_of(inputs.begin(), inputs.end(), is_empty))
        return DType::Unknown;
      call.fail(Fault::DtypeMismatch, "a product needs one dtype, but has both {} and {}", common,
                dtype);
    }
    common = dtype;
  }
  if (common == DType::Bool && call.dialect().library == Library::TensorFlow)
    call.fail(Fault::DtypeMismatch, "cannot multiply matrices of bool");
  return common;
}

Tensor matmul(Call& call, const Tensor& left, const Tensor& right) {
  const int least = call.dialect().library == Library::TensorFlow ? 2 : 1;
  const Shape a = call.require_min_rank(left.shape, least, "the left operand");
  const Shape b = call.require_min_rank(right.shape, least, "the right operand");
  const Inputs inputs{&left, &right};
  if (b.is_open() && b.listed() < 2) {
    call.leave_undecided();
    return call.shaped(Shape::unknown(), product_dtype(call, inputs), inputs);
  }
  const Size inner = b[b.listed() == 1 ? -1 : -2];
  call.require_equal(a[-1], inner, Fault::InnerSizeMismatch,
                     "cannot multiply {} by {}: inner sizes {} and {} differ", a, b, a[-1], inner);
  const Shape batch = broadcast_batches(call, a, b);
  Shape shape = batch;
  if (a.listed() > 1) {
    shape.sizes.push_back(a[-2]);
  } else if (a.is_open()) {
    // The left operand may be a vector, which leaves no axis here.
    shape = b.is_open() || b.listed() > 2 ? Shape::unknown() : without_last(a, 1);
  }
  if (b.listed() > 1) shape.sizes.push_back(b[-1]);
  const DType dtype = product_dtype(call, inputs);
  if (dtype == DType::String) call.fail(Fault::InvalidType, "cannot multiply matrices of strings");
  if (dtype == DType::Bool && call.dialect().library == Library::Torch &&
      less(0, shape.element_count() * inner) == Truth::Yes)
    call.fail(Fault::DtypeMismatch, "cannot multiply matrices of bool");
  Tensor out = call.result(shape, dtype, inputs, [&](Tensor& product) {
    compute_product(call, left, right, batch, product);
  });
  // PyTorch's products are row-major, unless it computes the transposed one to fold a batch.
  if (call.dialect().library == Library::Torch)
    out.exact_strides = a.listed() != 2 || b.listed() <= 2;
  return out;
}

}  // namespace tsensor::ops
