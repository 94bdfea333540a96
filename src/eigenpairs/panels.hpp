#pragma once

// Tall matrices of a few columns. Each rank holds its own rows, as objects of Context::local().

#include <functional>

#include "core/ranks/communicator.hpp"
#include "core/scalar.hpp"
#include "eigenpairs/small/projected_matrix.hpp"
#include "resolvent/linear_operator.hpp"
#include "resolvent/report.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

template <class T>
using HostScalar = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <class T>
using Coefficients = ProjectedMatrix<HostScalar<T>>;

/// Writes a function of each column of x into y.
template <class T>
using PanelMap = std::function<void(const DenseMatrix<T>& x, DenseMatrix<T>& y)>;

/// Ends the search from within. All ranks throw it at the same point.
struct SearchEnded : std::runtime_error {
  SearchEnded(StopReason why, const std::string& detail) : std::runtime_error(detail), reason(why) {}

  StopReason reason;
};

template <class T>
DenseMatrix<T> columns_of(const DenseMatrix<T>& panel, Index first, Index count) {
  return shared(panel).view(0, first, panel.rows(), count);
}

/// The rows of one problem, and the work on panels for which the ranks need each other.
template <class T>
class PanelSpace {
 public:
  explicit PanelSpace(const RowLayout& layout) : layout_(layout), local_(layout.context().local()) {}

  const RowLayout& layout() const { return layout_; }
  const Context& context() const { return layout_.context(); }
  const Communicator& ranks() const { return ranks_of(context()); }

  DenseMatrix<T> zeros(Index cols) const { return {local_, layout_.local_rows(), cols}; }
  Vector<T> constant(T value) const;
  /// The same entries, as an object of the problem's own context.
  DenseMatrix<T> joined(const DenseMatrix<T>& panel) const;
  /// Calls the user's function for each column.
  PanelMap<T> by_columns(Apply<T> function) const;

  /// XᴴY. Throws SearchEnded if that is not finite.
  Coefficients<T> inner_products(const DenseMatrix<T>& x, const DenseMatrix<T>& y) const;
  /// Y = alpha X C + beta Y
  void combine(const DenseMatrix<T>& x, const Coefficients<T>& c, DenseMatrix<T> y, T alpha = 1,
               T beta = 0) const;
  /// Gives each column that is not zero the 2-norm 1, and returns the norms that they had.
  std::vector<double> normalise(DenseMatrix<T> x) const;
  void scale_columns(DenseMatrix<T> x, const std::vector<double>& factors) const;

 private:
  RowLayout layout_;
  Context local_;
};

}  // namespace resolvent::detail
