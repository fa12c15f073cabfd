// Factorisations of batches of matrices. They are computed in double precision and then narrowed.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/algorithms/decompositions.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::ops {
namespace {

using algorithms::MatrixView;
using Complex = std::complex<double>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// A tensor seen as a batch of matrices.
struct MatrixBatch {
  Shape batch;
  Size rows;
  Size columns;

  Shape with(std::initializer_list<Size> last) const {
    Shape shape = batch;
    for (const Size size : last) shape.sizes.push_back(size);
    return shape;
  }
};

MatrixBatch matrices_of(Call& call, const Tensor& x, std::string_view what) {
  if (x.dtype == DType::String) call.fail(Fault::DtypeMismatch, "{} must hold numbers", what);
  const Shape shape = call.require_min_rank(x.shape, 2, what);
  MatrixBatch matrices{shape, shape[-2], shape[-1]};
  matrices.batch.sizes.resize(shape.sizes.size() - 2);
  return matrices;
}

MatrixBatch square_matrices_of(Call& call, const Tensor& x) {
  MatrixBatch a = matrices_of(call, x, "the matrix");
  a.rows = a.columns = call.require_equal(
      a.rows, a.columns, Fault::SizeMismatch,
      "the matrix must be square, but {} has {} rows and {} columns", x.shape, a.rows, a.columns);
  return a;
}

DType solving_dtype(Call& call, DType dtype) {
  return is_integer(dtype) || dtype == DType::Bool ? call.default_float() : dtype;
}

/// Matrix `index` of a packed batch.
template <typename T>
MatrixView<T> matrix_at(const Tensor& x, std::int64_t index) {
  const std::int64_t rows = x.shape[-2].number();
  const std::int64_t columns = x.shape[-1].number();
  return {x.data<T>() + index * rows * columns, rows, columns};
}

template <typename T>
T* vector_at(const Tensor& x, std::int64_t index) {
  return x.data<T>() + index * x.shape[-1].number();
}

template <typename T>
void set_identity(MatrixView<T> matrix) {
  std::fill_n(matrix.data, matrix.rows * matrix.columns, T(0));
  for (std::int64_t i = 0; i < std::min(matrix.rows, matrix.columns); ++i)
    matrix.data[i * matrix.columns + i] = 1;
}

template <typename T>
void set_nan(MatrixView<T> matrix) {
  std::fill_n(matrix.data, matrix.rows * matrix.columns, T(kNaN));
}

template <typename T>
bool is_finite(MatrixView<T> matrix) {
  return std::all_of(matrix.data, matrix.data + matrix.rows * matrix.columns,
                     [](T value) { return std::isfinite(std::abs(value)); });
}

struct Output {
  Shape shape;
  DType dtype;
};

/// Calls `kernel(matrix, results, index)` for each matrix of `x`, with everything widened to
/// double precision, and returns the results as `outputs` describes them.
template <typename Kernel>
Tensors for_each_matrix(Call& call, const Tensor& x, const Inputs& inputs, const Shape& batch,
                        const std::vector<Output>& outputs, const Kernel& kernel) {
  const auto widened = [](DType dtype) {
    return is_complex(dtype) ? DType::Complex128 : DType::Float64;
  };
  Tensors results;
  results.reserve(outputs.size());
  bool computes = true;
  for (const Output& output : outputs) {
    results.push_back(call.shaped(output.shape, widened(output.dtype), inputs));
    computes = computes && call.allocate(results.back(), inputs);
  }
  const bool has_elements = std::any_of(results.begin(), results.end(), [](const Tensor& result) {
    return !result.shape.element_count().is(0);
  });
  if (computes && has_elements) {
    const Tensor a = packed(call, x, widened(outputs.front().dtype));
    const std::int64_t count = batch.element_count().number();
    for (std::int64_t index = 0; index < count; ++index) {
      if (is_complex(a.dtype)) {
        kernel(matrix_at<Complex>(a, index), results, index);
      } else {
        kernel(matrix_at<double>(a, index), results, index);
      }
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    results[i] = computes ? cast(call, results[i], outputs[i].dtype)
                          : call.shaped(outputs[i].shape, outputs[i].dtype, inputs);
  return results;
}

/// For an op that only the values can prove to succeed.
Tensor unless_singular(Call& call, const Tensor& result, bool checked) {
  if (checked && !result.has_data() && !result.shape.element_count().is(0)) call.wants_data();
  return result;
}

[[noreturn]] void fail_singular(Call& call, const Tensor& x, std::int64_t index,
                                std::string_view problem) {
  if (x.shape.listed() == 2) call.fail(Fault::SingularMatrix, "the {} matrix {}", x.shape, problem);
  call.fail(Fault::SingularMatrix, "matrix {} of the batch {} {}", index, x.shape, problem);
}

Tensor solve(Call& call, const Tensor& left, const Tensor& right, bool checked) {
  MatrixBatch a = square_matrices_of(call, left);
  const MatrixBatch b = matrices_of(call, right, "the right-hand side");
  const Size rows = call.require_equal(
      a.rows, b.rows, Fault::InnerSizeMismatch,
      "cannot solve {} for {}: the matrix has {} rows and the right-hand side {}", left.shape,
      right.shape, a.rows, b.rows);
  a.batch = call.broadcast(a.batch, b.batch);
  const Inputs inputs{&left, &right};
  const Output output{a.with({rows, b.columns}), solving_dtype(call, call.promote(inputs))};
  const Tensor systems = broadcast_to(call, left, a.with({rows, rows}));
  const auto kernel = [&]<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    if (index == 0) copy_elements(broadcast_to(call, right, output.shape), out[0]);
    if (!algorithms::solve(matrix, matrix_at<T>(out[0], index)) && checked)
      fail_singular(call, systems, index, "is singular");
  };
  return unless_singular(
      call, for_each_matrix(call, systems, inputs, a.batch, {output}, kernel).front(), checked);
}

Tensor inv(Call& call, const Tensor& x, bool checked) {
  const MatrixBatch a = square_matrices_of(call, x);
  const Output output{a.with({a.rows, a.rows}), solving_dtype(call, x.dtype)};
  const auto kernel = [&]<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    set_identity(matrix_at<T>(out[0], index));
    if (!algorithms::solve(matrix, matrix_at<T>(out[0], index)) && checked)
      fail_singular(call, x, index, "is singular, so it has no inverse");
  };
  return unless_singular(call, for_each_matrix(call, x, {&x}, a.batch, {output}, kernel).front(),
                         checked);
}

template <typename T>
std::vector<T> determinant_factors(MatrixView<T> matrix) {
  std::vector<T> factors(matrix.rows);
  if (!factors.empty()) algorithms::determinant_factors(matrix, factors.data());
  return factors;
}

Tensor det(Call& call, const Tensor& x) {
  const MatrixBatch a = square_matrices_of(call, x);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    T product = 1;
    for (const T factor : determinant_factors(matrix)) product *= factor;
    out[0].data<T>()[index] = product == T(0) ? T(0) : product;
  };
  return for_each_matrix(call, x, {&x}, a.batch, {{a.batch, solving_dtype(call, x.dtype)}}, kernel)
      .front();
}

Tensors slogdet(Call& call, const Tensor& x) {
  const MatrixBatch a = square_matrices_of(call, x);
  const DType dtype = solving_dtype(call, x.dtype);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    T& sign = out[0].data<T>()[index] = 1;
    double& logarithm = out[1].data<double>()[index] = 0;
    for (const T factor : determinant_factors(matrix)) {
      sign = factor == T(0) || sign == T(0) ? T(0) : sign * factor / std::abs(factor);
      logarithm += std::log(std::abs(factor));
    }
  };
  return for_each_matrix(call, x, {&x}, a.batch, {{a.batch, dtype}, {a.batch, real_part_of(dtype)}},
                         kernel);
}

Tensor cholesky(Call& call, const Tensor& x, bool checked) {
  const MatrixBatch a = square_matrices_of(call, x);
  const Output output{a.with({a.rows, a.rows}), solving_dtype(call, x.dtype)};
  const auto kernel = [&]<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    if (algorithms::cholesky(matrix, matrix_at<T>(out[0], index))) return;
    if (checked) fail_singular(call, x, index, "is not positive definite");
    set_nan(matrix_at<T>(out[0], index));
  };
  return unless_singular(call, for_each_matrix(call, x, {&x}, a.batch, {output}, kernel).front(),
                         checked);
}

Tensors qr(Call& call, const Tensor& x, bool complete) {
  const MatrixBatch a = matrices_of(call, x, "the matrix");
  const DType dtype = solving_dtype(call, x.dtype);
  const Size width = complete ? a.rows : min(a.rows, a.columns);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    if (matrix.columns == 0) return set_identity(matrix_at<T>(out[0], index));
    algorithms::qr(matrix, matrix_at<T>(out[0], index), matrix_at<T>(out[1], index));
  };
  return for_each_matrix(call, x, {&x}, a.batch,
                         {{a.with({a.rows, width}), dtype}, {a.with({width, a.columns}), dtype}},
                         kernel);
}

template <typename T>
void fill_svd(MatrixView<T> matrix, MatrixView<T> u, double* values, MatrixView<T> vh) {
  const std::int64_t count = std::min(matrix.rows, matrix.columns);
  if (count == 0) {
    set_identity(u);
    set_identity(vh);
  } else if (is_finite(matrix)) {
    algorithms::svd(matrix, u, values, vh);
  } else {
    set_nan(u);
    set_nan(vh);
    std::fill_n(values, count, kNaN);
  }
}

Tensors svd(Call& call, const Tensor& x, bool full) {
  const MatrixBatch a = matrices_of(call, x, "the matrix");
  const DType dtype = solving_dtype(call, x.dtype);
  const Size count = min(a.rows, a.columns);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    fill_svd(matrix, matrix_at<T>(out[0], index), vector_at<double>(out[1], index),
             matrix_at<T>(out[2], index));
  };
  return for_each_matrix(call, x, {&x}, a.batch,
                         {{a.with({a.rows, full ? a.rows : count}), dtype},
                          {a.with({count}), real_part_of(dtype)},
                          {a.with({full ? a.columns : count, a.columns}), dtype}},
                         kernel);
}

Tensor svdvals(Call& call, const Tensor& x) {
  const MatrixBatch a = matrices_of(call, x, "the matrix");
  const DType dtype = solving_dtype(call, x.dtype);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    fill_svd<T>(matrix, {}, vector_at<double>(out[1], index), {});
  };
  // The first output is empty, and only says which dtype to compute in.
  return for_each_matrix(call, x, {&x}, a.batch,
                         {{{0}, dtype}, {a.with({min(a.rows, a.columns)}), real_part_of(dtype)}},
                         kernel)
      .back();
}

Tensors eigh(Call& call, const Tensor& x) {
  const MatrixBatch a = square_matrices_of(call, x);
  const DType dtype = solving_dtype(call, x.dtype);
  const auto kernel = []<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    auto* values = vector_at<double>(out[1], index);
    if (algorithms::eigh(matrix, values, matrix_at<T>(out[0], index))) return;
    set_nan(matrix_at<T>(out[0], index));
    std::fill_n(values, matrix.rows, kNaN);
  };
  const Tensors results = for_each_matrix(
      call, x, {&x}, a.batch,
      {{a.with({a.rows, a.rows}), dtype}, {a.with({a.rows}), real_part_of(dtype)}}, kernel);
  return {results[1], results[0]};
}

/// Turns each eigenvector so that its largest element is real, as LAPACK does. For a real matrix,
/// also drops the imaginary parts that are only the rounding errors of complex arithmetic.
void tidy_eigenpairs(Complex* values, MatrixView<Complex> vectors, bool from_real) {
  constexpr double kRoundingError = 1e-12;
  const std::int64_t size = vectors.rows;
  double scale = 0;
  for (std::int64_t i = 0; i < size; ++i) scale = std::max(scale, std::abs(values[i]));
  for (std::int64_t column = 0; column < size; ++column) {
    const bool is_real = from_real && std::abs(values[column].imag()) <= kRoundingError * scale;
    if (is_real) values[column].imag(0);
    Complex* vector = vectors.data + column;
    Complex largest = 0;
    for (std::int64_t row = 0; row < size; ++row)
      if (std::abs(vector[row * size]) > std::abs(largest)) largest = vector[row * size];
    for (std::int64_t row = 0; row < size; ++row) {
      vector[row * size] *= std::abs(largest) / largest;
      if (is_real) vector[row * size].imag(0);
    }
  }
}

Tensors eig(Call& call, const Tensor& x) {
  const MatrixBatch a = square_matrices_of(call, x);
  const DType dtype =
      x.dtype == DType::Unknown ? x.dtype : complex_of(solving_dtype(call, x.dtype));
  const auto kernel = [&]<typename T>(MatrixView<T> matrix, Tensors& out, std::int64_t index) {
    if constexpr (std::is_same_v<T, Complex>) {
      auto* values = vector_at<Complex>(out[0], index);
      const MatrixView<Complex> vectors = matrix_at<Complex>(out[1], index);
      if (is_finite(matrix) && algorithms::eig(matrix, values, vectors))
        return tidy_eigenpairs(values, vectors, !is_complex(x.dtype));
      set_nan(vectors);
      std::fill_n(values, matrix.rows, kNaN);
    }
  };
  return for_each_matrix(call, x, {&x}, a.batch,
                         {{a.with({a.rows}), dtype}, {a.with({a.rows, a.rows}), dtype}}, kernel);
}

constexpr Op kLinalgOps[] = {
    declare<solve>("solve",
                   "solve(a, b, checked): x such that a @ x is the matrix b. A singular a is an "
                   "error if checked, and otherwise gives infinities."),
    declare<inv>("inv", "inv(a, checked): the inverse."),
    declare<det>("det", "det(a): the determinant."),
    declare<slogdet>("slogdet", "slogdet(a): the determinant's sign, and the log of its size."),
    declare<cholesky>("cholesky", "cholesky(a, checked): the lower factor, from a's lower half."),
    declare<qr>("qr", "qr(a, complete): the orthogonal and the triangular factor."),
    declare<svd>("svd", "svd(a, full): u, the singular values in descending order, and vh."),
    declare<svdvals>("svdvals", "svdvals(a): the singular values in descending order."),
    declare<eigh>("eigh", "eigh(a): ascending eigenvalues and eigenvectors, from a's lower half."),
    declare<eig>("eig", "eig(a): complex eigenvalues and eigenvectors, in no particular order."),
};
const OpFamily kLinalgFamily(kLinalgOps);

}  // namespace
}  // namespace tsensor::ops
