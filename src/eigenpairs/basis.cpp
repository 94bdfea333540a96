#include "eigenpairs/basis.hpp"

#include <algorithm>

namespace resolvent::detail {

namespace {

constexpr int a_panel = 1;

int panel_of_metric(Metric metric) {
  return metric == Metric::identity ? 0 : metric == Metric::a ? a_panel : metric == Metric::b ? 2 : 3;
}

/// Whether G is so near the identity that one more transformation leaves only rounding.
template <class H>
bool is_nearly_identity(const ProjectedMatrix<H>& gram) {
  for (Index j = 0; j < gram.cols; ++j) {
    double distance = 0;
    for (Index i = 0; i < gram.rows; ++i) distance += std::abs(gram(i, j) - (i == j ? 1.0 : 0.0));
    if (distance > 0.5) return false;
  }
  return true;
}

}  // namespace

template <class T>
RitzBasis<T>::RitzBasis(const Pencil<T>& pencil, Index capacity)
    : pencil_(pencil),
      b_panel_(pencil.b() != nullptr ? 2 : 0),
      metric_panel_(panel_of_metric(pencil.metric())),
      scratch_(pencil.space().zeros(capacity)) {
  while (std::ssize(panels_) <= std::max({a_panel, b_panel_, metric_panel_}))
    panels_.push_back(pencil.space().zeros(capacity));
}

template <class T>
void RitzBasis<T>::apply_metric(ColumnRange range) {
  const Metric metric = pencil_.metric();
  if (metric == Metric::a || metric == Metric::sum) pencil_.multiply_a(vectors(range), part(a_panel, range));
  if (metric == Metric::b || metric == Metric::sum) pencil_.multiply_b(vectors(range), part(b_panel_, range));
  if (metric != Metric::sum) return;
  DenseMatrix<T> sum = part(metric_panel_, range);
  sum.copy_from(part(a_panel, range));
  sum.axpy(static_cast<Real<T>>(pencil_.typical_ratio()), part(b_panel_, range));
}

template <class T>
void RitzBasis<T>::apply_others(ColumnRange range) {
  if (pencil_.metric() == Metric::a) {
    pencil_.multiply_b(vectors(range), part(b_panel_, range));
  } else if (pencil_.metric() != Metric::sum) {
    pencil_.multiply_a(vectors(range), part(a_panel, range));
  }
}

template <class T>
void RitzBasis<T>::apply_all(ColumnRange range) {
  apply_metric(range);
  apply_others(range);
}

template <class T>
void RitzBasis<T>::project(ColumnRange range) {
  const PanelSpace<T>& space = pencil_.space();
  const ColumnRange earlier{0, range.first};
  pencil_.confine(vectors(range));
  space.combine(vectors(earlier), space.inner_products(part(metric_panel_, earlier), vectors(range)),
                vectors(range), -1, 1);
}

/// Cholesky QR where that is safe, since it keeps the columns apart. Otherwise SVQB (Stathopoulos and Wu,
/// SIAM J. Sci. Comput. 23, 2002), which drops the directions that rounding has swamped. What a projection
/// takes almost wholly from orthonormal columns lay in the span of the earlier ones, and is dropped too.
template <class T>
Coefficients<T> RitzBasis<T>::orthonormalising(const Coefficients<T>& gram, ColumnRange range,
                                               bool was_orthonormal) {
  const double root_of_epsilon = std::sqrt(epsilon<T>);
  Coefficients<T> scales(gram.rows, gram.rows);
  bool has_collapsed = false;
  for (Index j = 0; j < gram.rows; ++j) {
    const double square = std::abs(gram(j, j));
    has_collapsed |= was_orthonormal && square < root_of_epsilon;
    scales(j, j) = was_orthonormal ? 1 : square > 0 ? 1 / std::sqrt(square) : 0;
  }
  if (auto c = gram.inverse_cholesky(1 / std::sqrt(root_of_epsilon)); c && !has_collapsed) return *c;

  const auto [squares, rotation] = eigensystem(gram.in_basis(scales));
  const Coefficients<T> directions = scales.times(rotation);
  if (squares.front() < 0) {
    pencil_.space().combine(vectors(range), directions.part(0, 0, gram.rows, 1), scratch({0, 1}));
    examine_negative_square(pencil_, scratch({0, 1}));
  }
  const double least = was_orthonormal ? root_of_epsilon : 16 * epsilon<T> * std::max(squares.back(), 1.0);
  Coefficients<T> kept(gram.rows, 0);
  for (Index j = gram.rows - 1; j >= 0 && squares[j] > least; --j) {
    Coefficients<T> direction = directions.part(0, j, gram.rows, 1);
    for (auto& value : direction.values) value /= std::sqrt(squares[j]);
    kept.append(direction);
  }
  return kept;
}

template <class T>
Index RitzBasis<T>::orthonormalise(ColumnRange range) {
  const PanelSpace<T>& space = pencil_.space();
  constexpr int most_rounds = 5;
  range.count = std::min(range.count, pencil_.dimension() - range.first);
  if (range.count <= 0) return 0;
  space.normalise(vectors(range));
  for (int round = 0; round < most_rounds; ++round) {
    project(range);
    apply_metric(range);
    const Coefficients<T> gram = space.inner_products(vectors(range), part(metric_panel_, range));
    const Coefficients<T> c = orthonormalising(gram, range, round > 0);
    if (c.cols == 0) return 0;
    space.combine(vectors(range), c, scratch({0, c.cols}));
    range.count = c.cols;
    vectors(range).copy_from(scratch({0, c.cols}));
    if (round > 0 && is_nearly_identity(gram)) break;
  }
  apply_metric(range);
  return range.count;
}

template <class T>
Coefficients<T> RitzBasis<T>::gram_matrix(Index count) const {
  return pencil_.space().inner_products(vectors({0, count}), part(metric_panel_, {0, count}));
}

template <class T>
Coefficients<T> RitzBasis<T>::objective(Index count, SpectrumEnd end) const {
  const bool is_buckling = pencil_.is_buckling();
  Coefficients<T> matrix =
      pencil_.space().inner_products(vectors({0, count}), part(is_buckling ? b_panel_ : a_panel, {0, count}));
  for (auto& value : matrix.values) value *= is_buckling ? -1 : end;
  return matrix;
}

template <class T>
void RitzBasis<T>::transform(const Coefficients<T>& c) {
  for (DenseMatrix<T>& panel : panels_) {
    pencil_.space().combine(columns_of(panel, 0, c.rows), c, scratch({0, c.cols}));
    std::swap(panel, scratch_);
  }
}

template <class T>
std::vector<RitzPair> RitzBasis<T>::measure(Index count) {
  const ColumnRange range{0, count};
  return measure_pairs(pencil_, vectors(range), part(a_panel, range), part(b_panel_, range), scratch(range));
}

#define RV_INSTANTIATE(T) template class RitzBasis<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
