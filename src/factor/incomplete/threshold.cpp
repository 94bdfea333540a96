#include "factor/incomplete/threshold.hpp"

#include "factor/incomplete/working_row.hpp"
#include "ordering/graph.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

constexpr const char* name = "threshold ILU";

/// Eliminates one row after another, each in double precision. Later exchanges may move the columns of U, so
/// those are kept in the matrix's numbering, and only L's by their steps.
template <class T>
class ThresholdElimination {
  using V = Native<T>;
  using W = Wide<T>;

 public:
  ThresholdElimination(PatternView pattern, std::span<const T> values, const Order& order,
                       double drop_tolerance, Index max_row_fill, double pivot_threshold)
      : pattern_(pattern),
        values_(values),
        order_(order),
        columns_(order),
        steps_(steps_of(order, pattern.rows())),
        drop_tolerance_(drop_tolerance),
        max_row_fill_(max_row_fill < 0 ? pattern.rows() : std::min(max_row_fill, pattern.rows())),
        pivot_threshold_(pivot_threshold),
        row_(pattern.rows()) {}

  Factors<T> factors(const FactorWatch& watch) && {
    for (LocalIndex step = 0; step < pattern_.rows(); ++step) {
      if (step % 16 == 0) watch.report(FactorPhase::numeric, step / static_cast<double>(pattern_.rows()));
      eliminate(step);
    }
    // Each row takes the number of its pivot's column, which puts the pivots on the diagonal.
    Rows<T> rows = gather_rows<T>(pattern_.rows(), [&](auto emit) {
      for (LocalIndex step = 0; step < pattern_.rows(); ++step) {
        const LocalIndex row = columns_[step];
        emit(row, row, from_native<T>(pivots_[step]));
        for (const auto& entry : lower_[step]) emit(row, columns_[entry.column], from_native<T>(entry.value));
        for (const auto& entry : upper_[step]) emit(row, entry.column, from_native<T>(entry.value));
      }
    });
    std::vector<LocalIndex> origins(columns_ != order_ ? order_.size() : 0);
    for (std::size_t step = 0; step < origins.size(); ++step) origins[columns_[step]] = order_[step];
    return {std::move(rows.pattern), std::move(rows.values), std::move(columns_), std::move(origins)};
  }

 private:
  struct Limits {
    double norm = 0;
    double least_size = 0;
    Index lower_entries;
    Index upper_entries;
  };

  Limits load(LocalIndex step) {
    Limits limits{0, 0, max_row_fill_, max_row_fill_};
    const LocalIndex row = order_[step];
    row_.start(step);
    for (Index k = pattern_.offsets[row]; k < pattern_.offsets[row + 1]; ++k) {
      const W value = widen(to_native(values_[k]));
      require_finite_entry(name, value, row, pattern_.columns[k]);
      const LocalIndex column = steps_[pattern_.columns[k]];
      row_.at(column) = value;
      limits.least_size = std::hypot(limits.least_size, drop_tolerance_ * modulus(value));
      limits.norm = std::max(limits.norm, modulus(value));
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
      if (drops(modulus(value), limits)) return;
      kept_.push_back({pivot, rounded(value, step)});
      // row −= (l / d) u
      const W multiplier = value / widen(pivots_[pivot]);
      for (const auto& entry : upper_[pivot]) {
        const W term = multiplier * widen(entry.value);
        const LocalIndex place = steps_[entry.column];
        row_.at(place) -= term;
        if (place == step) largest_term = std::max(largest_term, modulus(term));
      }
    });
    store_largest(limits.lower_entries, lower_);

    if (pivot_threshold_ > 0) {
      if (exchange_for_largest(step)) largest_term = limits.norm;
      constexpr double stand_in = 1e-3;
      if (has_dropped_ && modulus(diagonal) <= 4 * epsilon<T> * largest_term)
        diagonal = stand_in * limits.norm;
    }
    pivots_.push_back(rounded(diagonal, step));
    if (modulus(pivots_.back()) <= 4 * epsilon<T> * largest_term) {
      refuse(name, "the pivot is zero, to working precision, in row", Cause::zero_pivot, order_[step]);
    }

    for (const LocalIndex column : row_.upper()) {
      const V value = rounded(row_.at(column), step);
      if (!drops(modulus(value), limits)) kept_.push_back({columns_[column], value});
    }
    store_largest(limits.upper_entries, upper_);
  }

  bool drops(double size, const Limits& limits) {
    has_dropped_ |= size > 0 && size < limits.least_size;
    return size < limits.least_size;
  }

  /// False if the pivot is large enough to stay.
  bool exchange_for_largest(LocalIndex step) {
    if (row_.upper().empty()) return false;
    const auto size = [&](LocalIndex place) { return modulus(row_.at(place)); };
    const LocalIndex best = std::ranges::max(row_.upper(), {}, size);
    if (size(step) >= pivot_threshold_ * size(best)) return false;
    std::swap(row_.at(step), row_.at(best));
    std::swap(columns_[step], columns_[best]);
    std::swap(steps_[columns_[step]], steps_[columns_[best]]);
    return true;
  }

  V rounded(W value, LocalIndex step) const {
    const auto result = static_cast<V>(value);
    if (!is_finite(result)) refuse_overflow(name, order_[step]);
    return result;
  }

  /// Empties kept_ into the triangle's next row.
  void store_largest(Index count, Triangle<V>& triangle) {
    if (std::ssize(kept_) > count) {
      const auto rank = [&](const Entry<V>& entry) {
        return std::pair(-modulus(entry.value), &triangle == &upper_ ? steps_[entry.column] : entry.column);
      };
      std::ranges::nth_element(kept_, kept_.begin() + count, {}, rank);
      kept_.resize(count);
      has_dropped_ = true;
    }
    triangle.append(kept_);
    kept_.clear();
  }

  PatternView pattern_;
  std::span<const T> values_;
  const Order& order_;
  Order columns_;                  // The one that each step eliminates.
  std::vector<LocalIndex> steps_;  // Of each column.
  double drop_tolerance_;
  Index max_row_fill_;
  double pivot_threshold_;
  bool has_dropped_ = false;

  WorkingRow<W> row_;
  std::vector<Entry<V>> kept_;
  Triangle<V> lower_;
  Triangle<V> upper_;
  std::vector<V> pivots_;
};

}  // namespace

template <class T>
Factors<T> threshold_factors(PatternView pattern, std::span<const T> values, const Order& order,
                             double drop_tolerance, Index max_row_fill, const FactorWatch& watch,
                             double pivot_threshold) {
  require_value_count(name, pattern, values.size());
  if (drop_tolerance < 0 || !std::isfinite(drop_tolerance)) {
    throw InputError(fmt::format("the drop tolerance must be finite and 0 or more, not {}", drop_tolerance));
  }
  return within_memory(name, pattern, [&] {
    return ThresholdElimination<T>(pattern, values, order, drop_tolerance, max_row_fill, pivot_threshold)
        .factors(watch);
  });
}

#define INSTANTIATE(T)                                                                                \
  template Factors<T> threshold_factors(PatternView, std::span<const T>, const Order&, double, Index, \
                                        const FactorWatch&, double);
RV_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace resolvent::detail::host
