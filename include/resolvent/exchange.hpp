#pragma once

// Moving entries between ranks. Whatever makes or moves something here is collective, and works on one rank
// too. Indices are global.

#include <memory>
#include <span>

#include "resolvent/dense_matrix.hpp"

namespace resolvent {

namespace detail {
template <class T>
class GhostExchange;
template <class T>
class ScatterPlans;
}  // namespace detail

/// A distributed vector, whose own entries are followed in memory by ghosts: copies of other ranks' entries.
/// Vector's operations leave the ghosts alone.
template <Scalar T>
class GhostedVector : public Vector<T> {
 public:
  /// All zeros. Each rank lists its ghosts, in any order. Throws InputError for one that is out of range,
  /// repeated, or the rank's own.
  GhostedVector(const RowLayout& rows, std::span<const Index> ghosts);

  /// A local view of this rank's own entries, and then its ghosts as they were listed.
  Vector<T> with_ghosts() { return Vector<T>(padded()); }
  Vector<T> with_ghosts() const { return Vector<T>(padded().view({0, 0, padded().rows(), 1}, false)); }

  /// A new vector with the same values, ghosts and binding, which needs no new plan.
  GhostedVector duplicate() const;
  /// The same with zeros.
  GhostedVector duplicate(WithoutValues) const;

  /// Sets each ghost to its owner's entry.
  void update_ghosts();
  /// Adds each ghost to its owner's entry, in the order of the ranks. The ghosts keep their values.
  void add_ghosts_to_owners();

 private:
  using Exchange = std::shared_ptr<const detail::GhostExchange<T>>;

  explicit GhostedVector(const Exchange& exchange);
  GhostedVector(Exchange exchange, detail::Window padded);
  const detail::Window& padded() const;

  Exchange exchange_;
  detail::Window padded_;
};

/// What a scatter does to its targets.
enum class ScatterMode {
  insert,  ///< Sets them. A target that is listed twice is an InputError.
  add,     ///< Adds to them in the order of the pairs, rank after rank.
};

/// Pairs of entries (x[from[k]], y[to[k]]) in vectors of two layouts. Any rank may list any pair. Copies
/// share the plan.
template <Scalar T>
class Scatter {
 public:
  Scatter(const RowLayout& x_rows, std::span<const Index> from, const RowLayout& y_rows,
          std::span<const Index> to);

  // There is no move, which would leave nothing behind.
  Scatter(const Scatter&) = default;
  Scatter& operator=(const Scatter&) = default;

  /// y[to[k]] = x[from[k]], or +=. Other entries are left alone. x and y must not overlap.
  void forward(const Vector<T>& x, Vector<T>& y, ScatterMode mode = ScatterMode::insert) const;
  /// x[from[k]] = y[to[k]], or +=.
  void reverse(const Vector<T>& y, Vector<T>& x, ScatterMode mode = ScatterMode::insert) const;
  /// The same, into a view.
  void forward(const Vector<T>& x, Vector<T>&& y, ScatterMode mode = ScatterMode::insert) const {
    forward(x, y, mode);
  }
  void reverse(const Vector<T>& y, Vector<T>&& x, ScatterMode mode = ScatterMode::insert) const {
    reverse(y, x, mode);
  }

 private:
  std::shared_ptr<const detail::ScatterPlans<T>> plans_;
};

/// A copy in another layout. The original may also be a local object that every rank holds whole.
template <Scalar T>
Vector<T> redistribute(const Vector<T>& x, const RowLayout& rows);
template <Scalar T>
DenseMatrix<T> redistribute(const DenseMatrix<T>& a, const RowLayout& rows);

/// A copy in Context::local(), which has all the rows on that rank, and none on the others.
template <Scalar T>
Vector<T> collect(const Vector<T>& x, int rank);
template <Scalar T>
DenseMatrix<T> collect(const DenseMatrix<T>& a, int rank);

}  // namespace resolvent
