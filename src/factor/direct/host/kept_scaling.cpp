#include "factor/direct/host/kept_scaling.hpp"

#include "factor/direct/scaling_rules.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail::host {

template <class S>
void KeptScaling<S>::find_profiles(PatternView pattern, std::vector<Profile>& profiles) const {
  profiles.assign(pattern.rows(), {no_exponent, no_exponent, no_exponent});
  for_each_entry(matrix_.pattern_for(pattern), [&](LocalIndex row, LocalIndex column, Index k) {
    const int exponent = exponent_of(matrix_.values[k]);
    profiles[row].row = std::max(profiles[row].row, exponent);
    profiles[column].column = std::max(profiles[column].column, exponent);
    if (row == column) profiles[row].diagonal = exponent;
  });
}

template <class S>
void KeptScaling<S>::keep(PatternView pattern, ScaledMatrix<S> matrix) {
  is_kept_ = false;
  matrix_ = std::move(matrix);
  find_profiles(pattern, first_);
  latest_.reserve(first_.size());
  is_kept_ = !matrix_.spare_row && !matrix_.empty_column;
}

/// A new zero might make the matrix singular, which only a matching is sure to show. Reordered rows have no
/// place for the entries that were zero.
template <class S>
bool KeptScaling<S>::load(PatternView pattern, std::span<const S> values) {
  const PatternView scaled = matrix_.pattern_for(pattern);
  for (Index place = 0; place < pattern.rows(); ++place) {
    const Index row = matrix_.origins.empty() ? place : matrix_.origins[place];
    Index next = scaled.offsets[place];
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      const LocalIndex column = pattern.columns[k];
      const bool has_place = next < scaled.offsets[place + 1] && scaled.columns[next] == column;
      if (values[k] == S{} ? has_place && matrix_.values[next] != S{} : !has_place) return false;
      if (has_place)
        matrix_.values[next++] = values[k] * matrix_.row_scales[row] * matrix_.column_scales[column];
    }
  }
  return true;
}

template <class S>
bool KeptScaling<S>::follow(PatternView pattern, std::span<const S> values) {
  constexpr int drift = 3;  // In exponents.
  is_kept_ = is_kept_ && load(pattern, values);
  if (!is_kept_) return false;
  find_profiles(pattern, latest_);
  is_kept_ = std::ranges::equal(first_, latest_, [](const Profile& first, const Profile& latest) {
    return std::abs(latest.row - first.row) <= drift && std::abs(latest.column - first.column) <= drift &&
           first.diagonal - latest.diagonal <= drift;
  });
  return is_kept_;
}

#define RV_INSTANTIATE(S) template class KeptScaling<S>;
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
