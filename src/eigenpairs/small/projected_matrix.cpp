#include "eigenpairs/small/projected_matrix.hpp"

#include <algorithm>
#include <cmath>

namespace resolvent::detail {

namespace {

template <class H>
H dot_of_columns(const H* x, const H* y, Index size) {
  H sum{};
  for (Index i = 0; i < size; ++i) sum += conjugate_of(x[i]) * y[i];
  return sum;
}

template <class H>
double length_of(const H* x, Index size) {
  return std::sqrt(std::real(dot_of_columns(x, x, size)));
}

template <class H>
void add_multiple(H factor, const H* x, H* y, Index size) {
  for (Index i = 0; i < size; ++i) y[i] += factor * x[i];
}

}  // namespace

template <class H>
ProjectedMatrix<H> ProjectedMatrix<H>::identity(Index size) {
  ProjectedMatrix result(size, size);
  for (Index i = 0; i < size; ++i) result(i, i) = 1;
  return result;
}

template <class H>
ProjectedMatrix<H> ProjectedMatrix<H>::part(Index first_row, Index first_col, Index row_count,
                                            Index col_count) const {
  ProjectedMatrix result(row_count, col_count);
  for (Index j = 0; j < col_count; ++j) {
    for (Index i = 0; i < row_count; ++i) result(i, j) = (*this)(first_row + i, first_col + j);
  }
  return result;
}

template <class H>
ProjectedMatrix<H> ProjectedMatrix<H>::adjoint() const {
  ProjectedMatrix result(cols, rows);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) result(j, i) = conjugate_of((*this)(i, j));
  }
  return result;
}

template <class H>
ProjectedMatrix<H> ProjectedMatrix<H>::times(const ProjectedMatrix& right) const {
  ProjectedMatrix result(rows, right.cols);
  for (Index j = 0; j < right.cols; ++j) {
    for (Index k = 0; k < cols; ++k)
      add_multiple(right(k, j), values.data() + k * rows, result.values.data() + j * rows, rows);
  }
  return result;
}

template <class H>
void ProjectedMatrix<H>::append(const ProjectedMatrix& more) {
  values.insert(values.end(), more.values.begin(), more.values.end());
  cols += more.cols;
}

/// Modified Gram-Schmidt, twice.
template <class H>
ProjectedMatrix<H> ProjectedMatrix<H>::orthonormal_columns() const {
  constexpr double least_remainder = 1e-10;
  ProjectedMatrix basis(rows, 0);
  for (Index j = 0; j < cols; ++j) {
    ProjectedMatrix column = part(0, j, rows, 1);
    H* x = column.values.data();
    const double before = length_of(x, rows);
    for (Index k = 0; k < 2 * basis.cols; ++k) {
      const H* earlier = &basis(0, k % basis.cols);
      add_multiple(-dot_of_columns(earlier, x, rows), earlier, x, rows);
    }
    const double after = length_of(x, rows);
    if (!(after > least_remainder * before)) continue;
    for (H& value : column.values) value /= after;
    basis.append(column);
  }
  return basis;
}

/// Gram-Schmidt on the unit vectors, in the inner product of G.
template <class H>
std::optional<ProjectedMatrix<H>> ProjectedMatrix<H>::inverse_cholesky(double growth_limit) const {
  ProjectedMatrix c = identity(rows);
  for (Index j = 0; j < rows; ++j) {
    double pivot = std::real((*this)(j, j));
    for (Index k = 0; k < j; ++k) {
      const H overlap = dot_of_columns(&c(0, k), &(*this)(0, j), k + 1);
      add_multiple(-overlap, &c(0, k), &c(0, j), k + 1);
      pivot -= std::norm(overlap);
    }
    if (!(pivot > 0)) return std::nullopt;
    const double scale = 1 / std::sqrt(pivot);
    for (Index i = 0; i <= j; ++i) {
      c(i, j) *= scale;
      if (!(std::norm(c(i, j)) * std::real((*this)(i, i)) <= growth_limit * growth_limit))
        return std::nullopt;
    }
  }
  return c;
}

template struct ProjectedMatrix<double>;
template struct ProjectedMatrix<std::complex<double>>;

}  // namespace resolvent::detail
