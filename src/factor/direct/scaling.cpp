#include "factor/direct/scaling.hpp"

#include "factor/direct/scaling_rules.hpp"
#include "ordering/graph.hpp"
#include "ordering/matching.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

/// The exponents of the scales.
struct Shifts {
  std::vector<Index> rows;
  std::vector<Index> columns;
};

/// `visit(row, column, k, mirror)` for each entry, where `mirror` is the position of (column, row), or −1.
template <class Visit>
void for_each_with_mirror(PatternView pattern, std::vector<Index>& next, Visit visit) {
  next.assign(pattern.offsets.begin(), pattern.offsets.end());
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    Index& mirror = next[column];
    const Index end = pattern.offsets[column + 1];
    while (mirror < end && pattern.columns[mirror] < row) ++mirror;
    visit(row, column, k, mirror < end && pattern.columns[mirror] == row ? mirror : -1);
  });
}

/// LU's rows get a largest entry of about 1, and a symmetric matrix gets a diagonal of about 1.
Shifts plain_shifts(PatternView pattern, const std::vector<int>& exponents, Symmetry symmetry) {
  const bool is_lu = symmetry == Symmetry::none;
  std::vector<Index> shifts(pattern.rows(), no_exponent);
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    if (is_lu || row == column) shifts[row] = std::max<Index>(shifts[row], exponents[k]);
  });
  for (Index& shift : shifts) shift = plain_shift(static_cast<int>(shift), symmetry);
  return {shifts, is_lu ? std::vector<Index>(pattern.rows()) : shifts};
}

bool has_strong_diagonal(PatternView pattern, const std::vector<int>& exponents, const Shifts& shifts) {
  std::vector<Index> largest(pattern.rows(), no_exponent / 2);
  std::vector<Index> diagonal(pattern.rows());
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    const Index exponent = exponents[k] + shifts.rows[row];
    largest[column] = std::max(largest[column], exponent);
    if (row == column) diagonal[column] = exponent;
  });
  return std::ranges::equal(diagonal, largest,
                            [](Index own, Index most) { return most - own <= strong_within; });
}

std::optional<LocalIndex> first_empty_column(PatternView pattern, const std::vector<int>& exponents) {
  std::vector<bool> is_used(pattern.rows());
  for_each_entry(pattern, [&](LocalIndex, LocalIndex column, Index k) {
    if (exponents[k] != no_exponent) is_used[column] = true;
  });
  const auto empty = std::find(is_used.begin(), is_used.end(), false);
  if (empty == is_used.end()) return std::nullopt;
  return static_cast<LocalIndex>(empty - is_used.begin());
}

bool is_nearly_symmetric(PatternView pattern, const std::vector<int>& exponents) {
  double entries = 0;
  double paired = 0;
  std::vector<Index> work;
  for_each_with_mirror(pattern, work, [&](LocalIndex row, LocalIndex column, Index k, Index mirror) {
    if (row == column || exponents[k] == no_exponent) return;
    ++entries;
    paired += mirror >= 0 && exponents[mirror] != no_exponent ? 1 : 0;
  });
  return paired >= symmetric_from * entries;
}

/// Matched unknowns whose diagonal entries are both weak can be eliminated only together.
std::vector<LocalIndex> pair_weak_diagonals(PatternView pattern, const std::vector<int>& exponents,
                                            const Matching& matching) {
  std::vector<bool> is_weak(pattern.rows());
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    if (row == column)
      is_weak[row] = exponents[k] + matching.row_shifts[row] + matching.column_shifts[row] < -strong_within;
  });
  Order partners = natural_order(pattern.rows());
  for (LocalIndex own = 0; own < pattern.rows(); ++own) {
    const LocalIndex other = matching.rows[own];
    if (is_weak[own] && is_weak[other] && partners[own] == own && partners[other] == other)
      std::swap(partners[own], partners[other]);
  }
  return std::ranges::is_sorted(partners) ? Order() : partners;
}

int lightening_of(PatternView pattern, Index row, Symmetry symmetry) {
  return lightening(std::ssize(columns_of(pattern, row)), pattern.rows(), symmetry);
}

std::vector<double> powers_of_two(const std::vector<Index>& shifts) {
  std::vector<double> scales(shifts.size());
  std::ranges::transform(shifts, scales.begin(),
                         [](Index shift) { return std::ldexp(1.0, static_cast<int>(shift)); });
  return scales;
}

/// Zeros are left out, since away from the diagonal they would cause fill like any other entry.
template <class S>
void reorder_rows(PatternView pattern, const std::vector<int>& exponents, ScaledMatrix<S>& matrix) {
  std::vector<S> values;
  values.reserve(matrix.values.size());
  matrix.pattern.offsets = {0};
  for (const LocalIndex row : matrix.origins) {
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      if (exponents[k] == no_exponent) continue;
      matrix.pattern.columns.push_back(pattern.columns[k]);
      values.push_back(matrix.values[k]);
    }
    matrix.pattern.offsets.push_back(std::ssize(values));
  }
  matrix.values = std::move(values);
}

/// A symmetric matrix takes the geometric mean of the two scales (Duff and Pralet, 2005).
std::optional<Shifts> matched_shifts(const Matching& matching, Symmetry symmetry) {
  Shifts shifts{matching.row_shifts, matching.column_shifts};
  for (std::size_t i = 0; i < shifts.rows.size(); ++i) {
    if (symmetry != Symmetry::none)
      shifts.rows[i] = shifts.columns[i] = (shifts.rows[i] + shifts.columns[i]) >> 1;
    if (is_extreme(shifts.rows[i]) || is_extreme(shifts.columns[i])) return std::nullopt;
  }
  return shifts;
}

}  // namespace

template <class S>
ScaledMatrix<S> scale_for_pivoting(PatternView pattern, std::vector<S> values, Symmetry symmetry,
                                   const FactorWatch& watch, bool is_scaled) {
  const std::vector<int> exponents = exponents_of(values);
  ScaledMatrix<S> scaled;
  scaled.values = std::move(values);
  Shifts shifts = plain_shifts(pattern, exponents, symmetry);
  if (symmetry != Symmetry::definite) {
    if (!has_strong_diagonal(pattern, exponents, shifts)) {
      scaled.empty_column = first_empty_column(pattern, exponents);
      const Matching matching = heaviest_matching(pattern, exponents, matching_leeway, watch);
      scaled.spare_row = matching.unmatched_row;
      if (!scaled.spare_row) {
        shifts = matched_shifts(matching, symmetry).value_or(shifts);
        if (symmetry == Symmetry::none && !is_nearly_symmetric(pattern, exponents))
          scaled.origins = matching.rows;
        if (symmetry != Symmetry::none) scaled.partners = pair_weak_diagonals(pattern, exponents, matching);
      }
    }
  }
  if (is_scaled) shifts = {std::vector<Index>(pattern.rows()), std::vector<Index>(pattern.rows())};
  for (Index row = 0; row < pattern.rows(); ++row) shifts.rows[row] -= lightening_of(pattern, row, symmetry);
  if (symmetry != Symmetry::none) shifts.columns = shifts.rows;
  scaled.row_scales = powers_of_two(shifts.rows);
  scaled.column_scales = powers_of_two(shifts.columns);
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    scaled.values[k] = scaled.values[k] * scaled.row_scales[row] * scaled.column_scales[column];
  });
  if (!scaled.origins.empty()) reorder_rows(pattern, exponents, scaled);
  return scaled;
}

template <class S>
std::optional<LocalIndex> first_asymmetry(PatternView pattern, std::span<const S> values, Symmetry symmetry,
                                          double tolerance, std::vector<Index>& work) {
  const auto unit = [&](Index row) {
    return 1.0 / static_cast<double>(Index{1} << lightening_of(pattern, row, symmetry));
  };
  std::optional<LocalIndex> first;
  for_each_with_mirror(pattern, work, [&](LocalIndex row, LocalIndex column, Index k, Index mirror) {
    const S other = mirror >= 0 ? mirrored(values[mirror], symmetry) : S{};
    if (!first && values[k] != other && differs(values[k], other, unit(row) * unit(column), tolerance))
      first = row;
  });
  return first;
}

void refuse_asymmetry(Symmetry symmetry, Index row) {
  throw InputError(fmt::format(
      "{} matrix with both triangles stored, but row {}, counted from 0, does not match its "
      "column; try -pc_type lu",
      symmetry == Symmetry::definite ? "cholesky needs a Hermitian" : "ldlt needs a symmetric or Hermitian",
      row));
}

void refuse_if_singular(Symmetry symmetry, std::optional<LocalIndex> empty_column,
                        std::optional<LocalIndex> spare_row) {
  const char* name = name_of(symmetry);
  if (empty_column)
    refuse(name, "the matrix is singular: there is no pivot for column", Cause::zero_pivot, *empty_column);
  if (spare_row)
    refuse(name, "the matrix is singular: there is no pivot for row", Cause::zero_pivot, *spare_row);
}

#define RV_INSTANTIATE(S)                                                                                \
  template ScaledMatrix<S> scale_for_pivoting(PatternView, std::vector<S>, Symmetry, const FactorWatch&, \
                                              bool);                                                     \
  template std::optional<LocalIndex> first_asymmetry(PatternView, std::span<const S>, Symmetry, double,  \
                                                     std::vector<Index>&);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
