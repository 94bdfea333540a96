#pragma once

// Matrices for complete factors, and the check of their solves.

#include <map>

#include "reference.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {

template <class T>
using Entries = std::vector<std::map<Index, T>>;

template <class T>
T conjugate_if(bool conjugates, T value) {
  return scalar<T>(std::real(value), (conjugates ? -1 : 1) * std::imag(value));
}

template <class T>
HostMatrix<T> in_order(const Entries<T>& entries, const Order& rows, const Order& columns) {
  Order places(columns.size());
  for (Index k = 0; k < std::ssize(columns); ++k) places[columns[k]] = k;
  HostMatrix<T> a{{std::ssize(columns)}};
  for (const Index row : rows) {
    for (const auto& [column, value] : entries[row]) {
      a.columns.push_back(static_cast<LocalIndex>(places[column]));
      a.values.push_back(value);
    }
    a.offsets.push_back(a.entries());
  }
  return a;
}

template <class T>
Entries<T> entries_of(const HostMatrix<T>& a) {
  Entries<T> entries(a.rows());
  a.for_each_entry([&](Index row, Index k) { entries[row][a.columns[k]] += a.values[k]; });
  return entries;
}

/// [εK Bᴴ; B 0], shuffled, for a definite K and a dominant B. It has as many positive eigenvalues as negative
/// ones.
template <class T>
HostMatrix<T> saddle_point(int side, double epsilon, bool is_hermitian) {
  const Index half = Index{side} * side;
  const auto k = dominant_matrix<T>(stencil(side, side), Symmetry::hermitian);
  const auto b = dominant_matrix<T>(stencil(side, side), Symmetry::none);
  Entries<T> entries(2 * half);
  k.for_each_entry([&](Index row, Index at) {
    const Index column = k.columns[at];
    entries[row][column] = scalar<T>(epsilon) * conjugate_if(!is_hermitian && column > row, k.values[at]);
    entries[half + row][column] = b.values[at];
    entries[column][half + row] = conjugate_if(is_hermitian, b.values[at]);
  });
  return in_order(entries, shuffled_order(2 * half), shuffled_order(2 * half));
}

/// Unrefined solves in each form find a known x.
template <class T>
void expect_inverts(SparseFactorisation<T>& factors, const SparseMatrix<T>& a,
                    double allowed = std::is_same_v<Real<T>, float> ? 1e-3 : 1e-9) {
  const Vector<T> known(a.context(), random_values<T>(a.rows(), 5));
  Vector<T> b(a.context(), a.rows());
  for (const Form form : {Form::plain, Form::transposed, Form::adjoint, Form::conjugated}) {
    a.multiply(known, b, {.form = form});
    Vector<T> x = poisoned<T>(a.context(), a.rows());
    factors.solve(b, x, form);
    x.axpy(-1, known);
    EXPECT_LE(x.norm_infinity(), allowed) << static_cast<int>(form);
  }
}

}  // namespace resolvent::testing
