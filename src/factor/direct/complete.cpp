#include "factor/direct/complete.hpp"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <variant>

#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/pivoting.hpp"
#include "ordering/refusals.hpp"

// When SparseLU fails to grow its factors, Eigen 3.4 frees their memory twice. This grows them in place, and
// lets std::bad_alloc out.
#define GROW_SAFELY(S, Element)                                                             \
  template <>                                                                               \
  template <>                                                                               \
  Eigen::Index Eigen::internal::SparseLUImpl<S, resolvent::Index>::expand(                  \
      Eigen::Matrix<Element, Eigen::Dynamic, 1>& array, Eigen::Index& length, Eigen::Index, \
      Eigen::Index keep_length, Eigen::Index& expansions) {                                 \
    if (expansions > 0 && !keep_length) length += length / 2 + 1;                           \
    array.conservativeResize(length);                                                       \
    return 0;                                                                               \
  }
GROW_SAFELY(double, double)
GROW_SAFELY(double, resolvent::Index)
GROW_SAFELY(std::complex<double>, std::complex<double>)
GROW_SAFELY(std::complex<double>, resolvent::Index)

namespace resolvent::detail::host {
namespace {

/// Eigen is instantiated for these two scalars only, called S below.
template <class T>
using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;

/// With 64-bit indices, memory runs out before they do.
template <class S>
using Matrix = Eigen::SparseMatrix<S, Eigen::ColMajor, Index>;

/// `produce` is as for gather_rows, but emits (column, row, value).
template <class S, class Produce>
Matrix<S> gather_columns(Index size, Produce produce) {
  const Rows<S> columns = gather_rows<S>(size, produce);
  Matrix<S> matrix(size, size);
  matrix.resizeNonZeros(std::ssize(columns.values));
  std::ranges::copy(columns.pattern.offsets, matrix.outerIndexPtr());
  std::ranges::copy(columns.pattern.columns, matrix.innerIndexPtr());
  std::ranges::copy(columns.values, matrix.valuePtr());
  return matrix;
}

Order given_or_amd(PatternView pattern, Order order) {
  return order.empty() ? approximate_minimum_degree(pattern) : std::move(order);
}

template <class S>
class Lu {
 public:
  static constexpr const char* name = "LU";

  Lu(PatternView pattern, Order order)
      : pattern_(pattern), is_order_given_(!order.empty()), order_(given_or_amd(pattern, std::move(order))) {
    steps_of(order_, pattern.rows());  // Refuses a bad order now.
  }

  Factors<S> factor(std::span<const S> values) {
    for_each_entry(pattern_, [&](Index row, Index column, Index k) {
      require_finite_entry(name, to_native(values[k]), row, column);
    });
    const std::vector<double> scales = row_scales(pattern_, values);
    const Pattern structure = structure_to_factor(pattern_, values);
    const Order& order = order_for(values, scales, structure);
    const std::vector<LocalIndex> steps = steps_of(order, pattern_.rows());
    const Matrix<S> matrix = gather_columns<S>(pattern_.rows(), [&](auto emit) {
      for_each_entry(pattern_, [&](Index row, Index column, Index k) {
        if (values[k] != S{} ||
            (row == column && std::ranges::binary_search(columns_of(structure.view(), row), row)))
          emit(steps[column], steps[row], values[k] / scales[row]);
      });
    });

    // The factors' structure follows the pivots, so Eigen has nothing worth keeping between calls.
    Solver solver;
    solver.isSymmetric(true);  // Keeps the order as it is.
    solver.setPivotThreshold(pivot_threshold);
    solver.compute(matrix);
    if (solver.info() != Eigen::Success) {
      const Index last_step = solver.rowsPermutation().indices().maxCoeff();
      refuse(name, "the matrix is singular: there is no pivot for column", Cause::zero_pivot,
             order[last_step]);
    }
    return extract(solver, order, scales);
  }

 private:
  using Solver = Eigen::SparseLU<Matrix<S>, Eigen::NaturalOrdering<Index>>;

  const Order& order_for(std::span<const S> values, const std::vector<double>& scales,
                         const Pattern& structure) {
    if (is_order_given_ || pivots_on_diagonal(pattern_, values, scales)) return order_;
    if (structure.offsets != ordered_.offsets || structure.columns != ordered_.columns) {
      column_order_ = column_minimum_degree(structure.view());
      ordered_ = structure;
    }
    return column_order_;
  }

  /// Eigen has P S⁻¹ A = L̂ Û, with a unit L̂. So D + U = S Û and D + L = S L̂ diag(Û), for the pivot rows' S.
  static Factors<S> extract(const Solver& solver, const Order& order, const std::vector<double>& scales) {
    const Index size = std::ssize(order);
    std::vector<LocalIndex> pivot_rows(size);
    for (Index k = 0; k < size; ++k) pivot_rows[order[solver.rowsPermutation().indices()[k]]] = order[k];

    // The supernodes hold L̂ and the part of Û that is in their diagonal blocks, padded with zeros.
    const auto& supernodes = solver.matrixU().m_mapL;
    const auto& rest_of_upper = solver.matrixU().m_mapU;
    const std::vector<LocalIndex> steps = steps_of(order, size);
    Rows<S> rows = gather_rows<S>(size, [&](auto emit) {
      for (const Index step : steps) {
        const auto emit_scaled = [&](Index row_step, S value) {
          const LocalIndex row = order[row_step];
          if (value != S{}) emit(row, order[step], value * scales[pivot_rows[row]]);
        };
        S pivot{};  // A supernode's rows start with its diagonal block, in order.
        for (typename Solver::SCMatrix::InnerIterator entry(supernodes, step); entry; ++entry) {
          if (entry.row() == step) pivot = entry.value();
          emit_scaled(entry.row(), entry.row() > step ? entry.value() * pivot : entry.value());
        }
        for (Index k = rest_of_upper.outerIndexPtr()[step]; k < rest_of_upper.outerIndexPtr()[step + 1];
             ++k) {
          emit_scaled(rest_of_upper.innerIndexPtr()[k], rest_of_upper.valuePtr()[k]);
        }
      }
    });
    if (std::ranges::is_sorted(pivot_rows)) pivot_rows = {};
    return {std::move(rows.pattern), std::move(rows.values), order, std::move(pivot_rows)};
  }

  PatternView pattern_;
  bool is_order_given_;
  Order order_;
  Order column_order_;  ///< Made on first use,
  Pattern ordered_;     ///< for this structure.
};

template <class S>
class Cholesky {
 public:
  static constexpr const char* name = "Cholesky";

  Cholesky(PatternView pattern, Order order)
      : pattern_(pattern),
        order_(given_or_amd(pattern, std::move(order))),
        steps_(steps_of(order_, pattern.rows())) {
    if (pattern.rows() > 0) solver_.analyzePattern(ordered_upper(std::vector<S>(pattern.columns.size())));
  }

  /// Eigen has A = L̂ D L̂ᴴ, with a unit L̂. So L = L̂ D.
  Factors<S> factor(std::span<const S> values) {
    solver_.factorize(ordered_upper(values));
    const std::vector<double> pivots = checked_pivots();
    const Matrix<S>& unit_lower = solver_.matrixL().nestedExpression();
    Rows<S> rows = gather_rows<S>(pattern_.rows(), [&](auto emit) {
      for (Index step = 0; step < pattern_.rows(); ++step) {
        emit(order_[step], order_[step], pivots[step]);
        for (typename Matrix<S>::InnerIterator entry(unit_lower, step); entry; ++entry) {
          const S value = entry.value() * pivots[step];
          emit(order_[entry.row()], order_[step], value);
          emit(order_[step], order_[entry.row()], Eigen::numext::conj(value));
        }
      }
    });
    return {std::move(rows.pattern), std::move(rows.values), order_, {}};
  }

 private:
  /// The upper triangle of the ordered matrix, from the lower triangle of A.
  Matrix<S> ordered_upper(std::span<const S> values) const {
    return gather_columns<S>(pattern_.rows(), [&](auto emit) {
      for_each_entry(pattern_, [&](Index row, Index column, Index k) {
        if (column > row) return;
        require_finite_entry(name, to_native(values[k]), row, column);
        const auto [first, last] = std::minmax(steps_[row], steps_[column]);
        emit(last, first, first == steps_[row] ? values[k] : Eigen::numext::conj(values[k]));
      });
    });
  }

  /// Eigen stops at a zero pivot, and leaves the later ones unset.
  std::vector<double> checked_pivots() const {
    const auto diagonal = solver_.vectorD();
    std::vector<double> pivots;
    for (const LocalIndex row : order_) {
      const double pivot = std::real(diagonal[std::ssize(pivots)]);
      pivots.push_back(pivot);
      if (!std::isfinite(pivot)) refuse_overflow(name, row);
      if (pivot == 0) {
        refuse(name, "the matrix is singular or indefinite: the pivot is zero in row", Cause::zero_pivot,
               row);
      }
      if ((pivot > 0) != (pivots.front() > 0)) {
        refuse(name, "the matrix is not definite: the pivots change sign in row",
               Cause::not_positive_definite, row);
      }
    }
    return pivots;
  }

  PatternView pattern_;
  Order order_;
  std::vector<LocalIndex> steps_;
  Eigen::SimplicialLDLT<Matrix<S>, Eigen::Upper, Eigen::NaturalOrdering<Index>> solver_;
};

/// Rounding to single precision, or undoing a scale, can overflow an entry or underflow a pivot.
template <class T>
void require_in_range(const char* name, const Factors<T>& factors) {
  for (const LocalIndex row : factors.order) {
    for (Index k = factors.pattern.offsets[row]; k < factors.pattern.offsets[row + 1]; ++k) {
      if (!is_finite(to_native(factors.values[k]))) refuse_overflow(name, row);
      if (factors.pattern.columns[k] == row && factors.values[k] == T{}) {
        refuse(name, "the pivot underflows to zero in column", Cause::zero_pivot, row);
      }
    }
  }
}

template <class T, class Method>
Factors<T> factor_in_double(Method& method, std::span<const T> values) {
  if constexpr (std::is_same_v<T, Double<T>>) {
    return method.factor(values);
  } else {
    Factors<Double<T>> wide = method.factor(std::vector<Double<T>>(values.begin(), values.end()));
    return {std::move(wide.pattern), std::vector<T>(wide.values.begin(), wide.values.end()),
            std::move(wide.order), std::move(wide.pivot_rows)};
  }
}

}  // namespace

template <class T>
struct CompleteFactoriser<T>::Analysis {
  using Method = std::variant<Lu<Double<T>>, Cholesky<Double<T>>>;

  Analysis(Kind kind, PatternView original, Order order)
      : pattern{{original.offsets.begin(), original.offsets.end()},
                {original.columns.begin(), original.columns.end()}},
        method(kind == Kind::lu ? Method(std::in_place_index<0>, pattern.view(), std::move(order))
                                : Method(std::in_place_index<1>, pattern.view(), std::move(order))) {}

  Pattern pattern;
  Method method;
};

template <class T>
CompleteFactoriser<T>::CompleteFactoriser(Kind kind, PatternView pattern, Order order)
    : analysis_(within_memory("the symbolic factorisation", pattern,
                              [&] { return std::make_unique<Analysis>(kind, pattern, std::move(order)); })) {}

template <class T>
CompleteFactoriser<T>::CompleteFactoriser(CompleteFactoriser&&) noexcept = default;

template <class T>
CompleteFactoriser<T>& CompleteFactoriser<T>::operator=(CompleteFactoriser&&) noexcept = default;

template <class T>
CompleteFactoriser<T>::~CompleteFactoriser() = default;

template <class T>
Factors<T> CompleteFactoriser<T>::factor(std::span<const T> values) {
  const PatternView pattern = analysis_->pattern.view();
  const auto factor_by = [&]<class Method>(Method& method) -> Factors<T> {
    require_value_count(Method::name, pattern, values.size());
    if (pattern.rows() == 0) return {analysis_->pattern};
    Factors<T> factors =
        within_memory(Method::name, pattern, [&] { return factor_in_double(method, values); });
    require_in_range(Method::name, factors);
    return factors;
  };
  return std::visit(factor_by, analysis_->method);
}

#define INSTANTIATE(T) template class CompleteFactoriser<T>;
RV_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace resolvent::detail::host
