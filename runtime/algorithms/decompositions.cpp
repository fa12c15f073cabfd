#include "runtime/algorithms/decompositions.hpp"

// Vector code would double the time that this file takes to compile. The namespace keeps these
// instances apart from those that other files build with other settings.
#define EIGEN_DONT_VECTORIZE
#define Eigen EigenScalar

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <complex>

namespace tsensor::algorithms {
namespace {

using Complex = std::complex<double>;
template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <typename T>
Matrix<T> load(MatrixView<T> view) {
  Matrix<T> matrix(view.rows, view.columns);
  for (Eigen::Index row = 0; row < view.rows; ++row)
    for (Eigen::Index column = 0; column < view.columns; ++column)
      matrix(row, column) = view.data[row * view.columns + column];
  return matrix;
}

template <typename T, typename Element>
void fill(MatrixView<T> view, const Element& element) {
  for (Eigen::Index row = 0; row < view.rows; ++row)
    for (Eigen::Index column = 0; column < view.columns; ++column)
      view.data[row * view.columns + column] = element(row, column);
}

/// Householder QR: returns the first `width` columns of Q, and overwrites `a` with R.
template <typename T>
Matrix<T> orthogonalise(Matrix<T>& a, Eigen::Index width) {
  const Eigen::Index steps = std::min(a.rows(), a.cols());
  Eigen::Matrix<T, Eigen::Dynamic, 1> scales(steps);
  Eigen::Matrix<T, Eigen::Dynamic, 1> scratch(std::max(width, a.cols()));
  // The unblocked form gives the same result as HouseholderQR, at a fraction of its compile time.
  Eigen::internal::householder_qr_inplace_unblocked(a, scales, scratch.data());
  Matrix<T> q = Matrix<T>::Identity(a.rows(), width);
  for (Eigen::Index step = steps - 1; step >= 0; --step) {
    const Eigen::Index height = a.rows() - step;
    q.bottomRightCorner(height, width - step)
        .applyHouseholderOnTheLeft(a.col(step).tail(height - 1), Eigen::numext::conj(scales(step)),
                                   scratch.data());
    for (Eigen::Index row = step + 1; row < a.rows(); ++row) a(row, step) = 0;
  }
  return q;
}

}  // namespace

template <typename T>
bool solve(MatrixView<T> a, MatrixView<T> b) {
  const Eigen::PartialPivLU<Matrix<T>> lu(load(a));
  const Matrix<T> x = lu.solve(load(b));
  fill(b, x);
  for (Eigen::Index i = 0; i < a.rows; ++i)
    if (lu.matrixLU()(i, i) == T(0)) return false;
  return true;
}

template <typename T>
void determinant_factors(MatrixView<T> a, T* factors) {
  const Eigen::PartialPivLU<Matrix<T>> lu(load(a));
  for (Eigen::Index i = 0; i < a.rows; ++i) factors[i] = lu.matrixLU()(i, i);
  factors[0] *= static_cast<double>(lu.permutationP().determinant());
}

template <typename T>
bool cholesky(MatrixView<T> a, MatrixView<T> lower) {
  Matrix<T> factor = load(a);
  const bool definite = Eigen::internal::llt_inplace<T, Eigen::Lower>::unblocked(factor) < 0;
  fill(lower, [&](auto row, auto column) { return row < column ? T(0) : factor(row, column); });
  return definite;
}

template <typename T>
void qr(MatrixView<T> a, MatrixView<T> q, MatrixView<T> r) {
  Matrix<T> triangle = load(a);
  fill(q, orthogonalise(triangle, q.columns));
  fill(r, triangle);
}

template <typename T>
void svd(MatrixView<T> a, MatrixView<T> u, double* values, MatrixView<T> vh) {
  // A wide matrix is transposed, and a tall one is reduced to its square triangular factor.
  const bool wide = a.rows < a.columns;
  const bool wants_vectors = u.data != nullptr;
  Matrix<T> tall = load(a);
  if (wide) tall = Matrix<T>(tall.transpose());
  const Eigen::Index size = tall.cols();
  const Eigen::Index width = wide ? vh.rows : u.columns;
  const Matrix<T> q = orthogonalise(tall, wants_vectors ? width : size);
  const Eigen::JacobiSVD<Matrix<T>, Eigen::NoQRPreconditioner> square(
      Matrix<T>(tall.topRows(size)), wants_vectors ? Eigen::ComputeFullU | Eigen::ComputeFullV : 0);
  std::copy_n(square.singularValues().data(), size, values);
  if (!wants_vectors) return;

  const auto left = [&](Eigen::Index row, Eigen::Index column) {
    if (column >= size) return q(row, column);
    T sum = 0;
    for (Eigen::Index k = 0; k < size; ++k) sum += q(row, k) * square.matrixU()(k, column);
    return sum;
  };
  const auto right = [&](Eigen::Index row, Eigen::Index column) -> T {
    return Eigen::numext::conj(square.matrixV()(column, row));
  };
  fill(u, [&](auto row, auto column) { return wide ? right(column, row) : left(row, column); });
  fill(vh, [&](auto row, auto column) { return wide ? left(column, row) : right(row, column); });
}

template <typename T>
bool eigh(MatrixView<T> a, double* values, MatrixView<T> vectors) {
  const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(load(a));
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.eigenvalues().data(), a.rows, values);
  fill(vectors, solver.eigenvectors());
  return true;
}

bool eig(MatrixView<Complex> a, Complex* values, MatrixView<Complex> vectors) {
  const Eigen::ComplexEigenSolver<Matrix<Complex>> solver(load(a));
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.eigenvalues().data(), a.rows, values);
  fill(vectors, solver.eigenvectors());
  return true;
}

template bool solve(MatrixView<double>, MatrixView<double>);
template bool solve(MatrixView<Complex>, MatrixView<Complex>);
template void determinant_factors(MatrixView<double>, double*);
template void determinant_factors(MatrixView<Complex>, Complex*);
template bool cholesky(MatrixView<double>, MatrixView<double>);
template bool cholesky(MatrixView<Complex>, MatrixView<Complex>);
template void qr(MatrixView<double>, MatrixView<double>, MatrixView<double>);
template void qr(MatrixView<Complex>, MatrixView<Complex>, MatrixView<Complex>);
template void svd(MatrixView<double>, MatrixView<double>, double*, MatrixView<double>);
template void svd(MatrixView<Complex>, MatrixView<Complex>, double*, MatrixView<Complex>);
template bool eigh(MatrixView<double>, double*, MatrixView<double>);
template bool eigh(MatrixView<Complex>, double*, MatrixView<Complex>);

}  // namespace tsensor::algorithms
