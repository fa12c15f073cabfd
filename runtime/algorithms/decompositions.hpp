#pragma once

#include <complex>
#include <cstdint>

/// Dense factorisations of one row-major matrix, for `double` and `std::complex<double>`. They are
/// slow to compile, so they depend on nothing else in the project. No size may be 0.
namespace tsensor::algorithms {

template <typename T>
struct MatrixView {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
};

/// Overwrites `b` with the solution of `a x = b`. False if `a` is exactly singular.
template <typename T>
bool solve(MatrixView<T> a, MatrixView<T> b);
/// Writes the pivots of the LU factorisation, with signs such that their product is det(a).
template <typename T>
void determinant_factors(MatrixView<T> a, T* factors);
/// Reads the lower triangle of `a`. False if that is not positive definite.
template <typename T>
bool cholesky(MatrixView<T> a, MatrixView<T> lower);
/// The width of `q` chooses between the reduced and the complete factorisation.
template <typename T>
void qr(MatrixView<T> a, MatrixView<T> q, MatrixView<T> r);
/// Singular values in descending order, and the vectors unless `u.data` is null. The sizes of `u`
/// and `vh` choose between the reduced and the full factorisation. `a` must be finite.
template <typename T>
void svd(MatrixView<T> a, MatrixView<T> u, double* values, MatrixView<T> vh);
/// Eigenvalues in ascending order, from the lower triangle. False if they do not converge.
template <typename T>
bool eigh(MatrixView<T> a, double* values, MatrixView<T> vectors);
/// False if the eigenvalues do not converge.
bool eig(MatrixView<std::complex<double>> a, std::complex<double>* values,
         MatrixView<std::complex<double>> vectors);

}  // namespace tsensor::algorithms
