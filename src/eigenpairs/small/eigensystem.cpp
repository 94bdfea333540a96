// All eigenpairs of a small Hermitian matrix (Golub and Van Loan, Matrix Computations, sections 8.3 and 8.5).
// LAPACK would do it too, but a GPU's solve would then have to load OpenBLAS.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "eigenpairs/small/projected_matrix.hpp"

namespace resolvent::detail {

namespace {

constexpr double host_epsilon = std::numeric_limits<double>::epsilon();

template <class H>
H phase_of(H value) {
  return value == H{0} ? H{1} : value / std::abs(value);
}

/// The Hermitian part, divided by a scale that keeps its squares in range.
template <class H>
std::pair<ProjectedMatrix<H>, double> scaled_hermitian_part(const ProjectedMatrix<H>& matrix) {
  double scale = std::numeric_limits<double>::min();
  for (const H& value : matrix.values) scale = std::max(scale, std::abs(value));
  ProjectedMatrix<H> part = matrix.adjoint();
  for (std::size_t k = 0; k < part.values.size(); ++k)
    part.values[k] = (part.values[k] / scale + matrix.values[k] / scale) / 2.0;
  return {std::move(part), scale};
}

template <class H>
Eigensystem<H> in_ascending_order(const std::vector<double>& values, double scale,
                                  const ProjectedMatrix<H>& vectors) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return values[k]; });
  Eigensystem<H> sorted{{}, {vectors.rows, 0}};
  for (const Index k : order) {
    sorted.values.push_back(scale * values[k]);
    sorted.vectors.append(vectors.part(0, k, vectors.rows, 1));
  }
  return sorted;
}

/// Columns p and q become c p + s̄ q and c q − s p.
template <class H, class Sine>
void rotate_columns(ProjectedMatrix<H>& matrix, Index p, Index q, double c, Sine s) {
  H* left = &matrix(0, p);
  H* right = &matrix(0, q);
  for (Index i = 0; i < matrix.rows; ++i) {
    const H old = left[i];
    left[i] = c * old + conjugate_of(s) * right[i];
    right[i] = c * right[i] - s * old;
  }
}

/// The product of the first rows and the first v.size() columns with v.
template <class H>
std::vector<H> leading_product(const ProjectedMatrix<H>& matrix, Index rows, const std::vector<H>& v) {
  std::vector<H> product(rows);
  for (Index j = 0; j < std::ssize(v); ++j) {
    for (Index i = 0; i < rows; ++i) product[i] += matrix(i, j) * v[j];
  }
  return product;
}

/// Takes 2 x yᴴ from the leading block.
template <class H>
void subtract_twice(ProjectedMatrix<H>& matrix, const std::vector<H>& x, const std::vector<H>& y) {
  for (Index j = 0; j < std::ssize(y); ++j) {
    const H factor = 2.0 * conjugate_of(y[j]);
    for (Index i = 0; i < std::ssize(x); ++i) matrix(i, j) -= x[i] * factor;
  }
}

/// A = Q T Qᴴ, where T is real and tridiagonal.
template <class H>
struct TridiagonalForm {
  std::vector<double> diagonal;
  std::vector<double> beside;  // Entry k couples k and k + 1.
  ProjectedMatrix<H> q;
};

/// Householder's reflections, from the last column on. They leave the tridiagonal end of Lanczos's matrix as
/// it is, so the eigenvectors' last entries, which give the residuals, stay accurate when they are tiny.
template <class H>
TridiagonalForm<H> tridiagonal_form(ProjectedMatrix<H> a) {
  const Index n = a.rows;
  TridiagonalForm<H> form{std::vector<double>(n), std::vector<double>(n), ProjectedMatrix<H>::identity(n)};
  for (Index k = n - 1; k > 1; --k) {
    std::vector<H> v(&a(0, k), &a(k, k));
    double above = 0;
    for (Index i = 0; i + 1 < k; ++i) above += std::norm(v[i]);
    if (above < std::numeric_limits<double>::min()) continue;
    a(k - 1, k) = -phase_of(v.back()) * std::sqrt(above + std::norm(v.back()));
    v.back() -= a(k - 1, k);
    const double length = std::sqrt(above + std::norm(v.back()));
    for (H& value : v) value /= length;

    std::vector<H> w = leading_product(a, k, v);
    double overlap = 0;
    for (Index i = 0; i < k; ++i) overlap += std::real(conjugate_of(v[i]) * w[i]);
    for (Index i = 0; i < k; ++i) w[i] -= overlap * v[i];
    subtract_twice(a, v, w);
    subtract_twice(a, w, v);
    subtract_twice(form.q, leading_product(form.q, n, v), v);
  }
  H phase = 1;
  for (Index k = 0; k < n; ++k) {
    form.diagonal[k] = std::real(a(k, k));
    for (Index i = 0; i < n; ++i) form.q(i, k) *= phase;
    if (k + 1 == n) break;
    form.beside[k] = std::abs(a(k, k + 1));
    phase = phase_of(phase * phase_of(conjugate_of(a(k, k + 1))));
  }
  return form;
}

/// One implicit QR step with Wilkinson's shift, on the rows from low to high.
template <class H>
void chase_bulge(TridiagonalForm<H>& form, Index low, Index high) {
  std::vector<double>& d = form.diagonal;
  std::vector<double>& e = form.beside;
  const double half = (d[high - 1] - d[high]) / 2;
  const double last = e[high - 1];
  double x = d[low] - d[high] + last * (last / (half + std::copysign(std::hypot(half, last), half)));
  double bulge = e[low];
  for (Index k = low; k < high; ++k) {
    const double length = std::hypot(x, bulge);
    const double c = length > 0 ? x / length : 1;
    const double s = length > 0 ? bulge / length : 0;
    if (k > low) e[k - 1] = length;
    const double gap = d[k + 1] - d[k];
    const double moved = s * (s * gap + 2 * c * e[k]);
    d[k] += moved;
    d[k + 1] -= moved;
    x = e[k] = c * s * gap + (c * c - s * s) * e[k];
    if (k + 1 < high) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    rotate_columns(form.q, k, k + 1, c, s);
  }
}

/// Zeroes entry (p, q), and says whether that took a rotation.
template <class H>
bool annihilate(ProjectedMatrix<H>& a, ProjectedMatrix<H>& vectors, Index p, Index q) {
  const double first = std::real(a(p, p));
  const double second = std::real(a(q, q));
  const double size = std::abs(a(p, q));
  if (size * size <= host_epsilon * host_epsilon * std::abs(first * second)) return false;
  const double cotangent = (second - first) / (2 * size);
  const double t = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::hypot(1.0, cotangent));
  const double c = 1 / std::sqrt(1 + t * t);
  const H s = -t * c * phase_of(a(p, q));
  rotate_columns(a, p, q, c, s);
  rotate_columns(vectors, p, q, c, s);
  a(p, p) = first - t * size;
  a(q, q) = second + t * size;
  a(p, q) = a(q, p) = 0;
  for (Index j = 0; j < a.rows; ++j) {
    a(p, j) = conjugate_of(a(j, p));
    a(q, j) = conjugate_of(a(j, q));
  }
  return true;
}

}  // namespace

template <class H>
Eigensystem<H> eigensystem(const ProjectedMatrix<H>& matrix) {
  const auto [scaled, scale] = scaled_hermitian_part(matrix);
  TridiagonalForm<H> form = tridiagonal_form(scaled);
  const auto is_split_after = [&](Index k) {
    const double neighbours = std::abs(form.diagonal[k]) + std::abs(form.diagonal[k + 1]);
    return form.beside[k] == 0 || std::abs(form.beside[k]) <= host_epsilon / 2 * (neighbours + host_epsilon);
  };
  constexpr Index most_steps_for_a_row = 30;
  Index steps_left = most_steps_for_a_row * matrix.rows;
  for (Index high = matrix.rows - 1; high > 0;) {
    Index low = high;
    while (low > 0 && !is_split_after(low - 1)) --low;
    if (low > 0) form.beside[low - 1] = 0;
    if (low == high) {
      --high;
    } else if (--steps_left > 0) {
      chase_bulge(form, low, high);
    } else {
      return graded_eigensystem(matrix);
    }
  }
  return in_ascending_order(form.diagonal, scale, form.q);
}

template <class H>
Eigensystem<H> graded_eigensystem(const ProjectedMatrix<H>& matrix) {
  auto [a, scale] = scaled_hermitian_part(matrix);
  auto vectors = ProjectedMatrix<H>::identity(a.rows);
  constexpr int most_sweeps = 50;
  bool has_rotated = true;
  for (int sweep = 0; sweep < most_sweeps && has_rotated; ++sweep) {
    has_rotated = false;
    for (Index q = 1; q < a.rows; ++q) {
      for (Index p = 0; p < q; ++p) has_rotated |= annihilate(a, vectors, p, q);
    }
  }
  std::vector<double> values(a.rows);
  for (Index k = 0; k < a.rows; ++k) values[k] = std::real(a(k, k));
  return in_ascending_order(values, scale, vectors);
}

template Eigensystem<double> eigensystem(const ProjectedMatrix<double>&);
template Eigensystem<double> graded_eigensystem(const ProjectedMatrix<double>&);
template Eigensystem<std::complex<double>> eigensystem(const ProjectedMatrix<std::complex<double>>&);
template Eigensystem<std::complex<double>> graded_eigensystem(const ProjectedMatrix<std::complex<double>>&);

}  // namespace resolvent::detail
