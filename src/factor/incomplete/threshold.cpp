#include "factor/incomplete/threshold.hpp"

#include "factor/incomplete/working_row.hpp"
#include "ordering/graph.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

constexpr const char* name = "threshold ILU";

/// Eliminates one row after another, each in double precision.
template <class T>
class ThresholdElimination {
  using V = Native<T>;
  using W = Wide<T>;

 public:
  ThresholdElimination(PatternView pattern, std::span<const T> values, const Order& order,
                       double drop_tolerance, Index max_row_fill)
      : pattern_(pattern),
        values_(values),
        order_(order),
        steps_(steps_of(order, pattern.rows())),
        drop_tolerance_(drop_tolerance),
        max_row_fill_(max_row_fill < 0 ? pattern.rows() : std::min(max_row_fill, pattern.rows())),
        row_(pattern.rows()) {}

  Factors<T> factors(const FactorWatch& watch) && {
    for (LocalIndex step = 0; step < pattern_.rows(); ++step) {
      if (step % 16 == 0) watch.report(FactorPhase::numeric, step / static_cast<double>(pattern_.rows()));
      eliminate(step);
    }
    Rows<T> rows = gather_rows<T>(pattern_.rows(), [&](auto emit) {
      for (LocalIndex step = 0; step < pattern_.rows(); ++step) {
        emit(order_[step], order_[step], from_native<T>(pivots_[step]));
        for (const auto side : {lower_[step], upper_[step]}) {
          for (const auto& entry : side)
            emit(order_[step], order_[entry.column], from_native<T>(entry.value));
        }
      }
    });
    return {std::move(rows.pattern), std::move(rows.values), order_};
  }

 private:
  struct Limits {
    double least_size = 0;
    Index lower_entries;
    Index upper_entries;
  };

  Limits load(LocalIndex step) {
    Limits limits{0, max_row_fill_, max_row_fill_};
    const LocalIndex row = order_[step];
    row_.start(step);
    for (Index k = pattern_.offsets[row]; k < pattern_.offsets[row + 1]; ++k) {
      const W value = widen(to_native(values_[k]));
      require_finite_entry(name, value, row, pattern_.columns[k]);
      const LocalIndex column = steps_[pattern_.columns[k]];
      row_.at(column) = value;
      limits.least_size = std::hypot(limits.least_size, drop_tolerance_ * modulus(value));
      limits.lower_entries += column < step;
      limits.upper_entries += column > step;
    }
    return limits;
  }

  void eliminate(LocalIndex step) {
    const Limits limits = load(step);
    W& diagonal = row_.at(step);
    double largest_term = modulus(diagonal);
    row_.eliminate([&](LocalIndex pivot, W value) {
      if (modulus(value) < limits.least_size) return;
      kept_.push_back({pivot, rounded(value, step)});
      // row −= (l / d) u
      const W multiplier = value / widen(pivots_[pivot]);
      for (const auto& entry : upper_[pivot]) {
        const W term = multiplier * widen(entry.value);
        row_.at(entry.column) -= term;
        if (entry.column == step) largest_term = std::max(largest_term, modulus(term));
      }
    });
    store_largest(limits.lower_entries, lower_);

    pivots_.push_back(rounded(diagonal, step));
    if (modulus(pivots_.back()) <= 4 * epsilon<T> * largest_term) {
      refuse(name, "the pivot is zero, to working precision, in row", Cause::zero_pivot, order_[step]);
    }

    for (const LocalIndex column : row_.upper()) {
      const V value = rounded(row_.at(column), step);
      if (modulus(value) >= limits.least_size) kept_.push_back({column, value});
    }
    store_largest(limits.upper_entries, upper_);
  }

  V rounded(W value, LocalIndex step) const {
    const auto result = static_cast<V>(value);
    if (!is_finite(result)) refuse_overflow(name, order_[step]);
    return result;
  }

  /// Empties kept_ into the triangle's next row.
  void store_largest(Index count, Triangle<V>& triangle) {
    if (std::ssize(kept_) > count) {
      const auto rank = [](const Entry<V>& entry) { return std::pair(-modulus(entry.value), entry.column); };
      std::ranges::nth_element(kept_, kept_.begin() + count, {}, rank);
      kept_.resize(count);
    }
    triangle.append(kept_);
    kept_.clear();
  }

  PatternView pattern_;
  std::span<const T> values_;
  const Order& order_;
  std::vector<LocalIndex> steps_;
  double drop_tolerance_;
  Index max_row_fill_;

  WorkingRow<W> row_;
  std::vector<Entry<V>> kept_;
  Triangle<V> lower_;
  Triangle<V> upper_;
  std::vector<V> pivots_;
};

}  // namespace

template <class T>
Factors<T> threshold_factors(PatternView pattern, std::span<const T> values, const Order& order,
                             double drop_tolerance, Index max_row_fill, const FactorWatch& watch) {
  require_value_count(name, pattern, values.size());
  if (drop_tolerance < 0 || !std::isfinite(drop_tolerance)) {
    throw InputError(fmt::format("the drop tolerance must be finite and 0 or more, not {}", drop_tolerance));
  }
  return within_memory(name, pattern, [&] {
    return ThresholdElimination<T>(pattern, values, order, drop_tolerance, max_row_fill).factors(watch);
  });
}

#define INSTANTIATE(T)                                                                                \
  template Factors<T> threshold_factors(PatternView, std::span<const T>, const Order&, double, Index, \
                                        const FactorWatch&);
RV_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace resolvent::detail::host
