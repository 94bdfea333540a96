#include "sparse/reference.hpp"

namespace resolvent::testing {

void Reference::Entry::add(const Entry& other, Exact factor) {
  value += factor * other.value;
  size += std::abs(factor) * other.size;
  terms += other.terms;
}

Reference Reference::in_form(Form form) const {
  const bool swaps = form == Form::transposed || form == Form::adjoint;
  Reference result(swaps ? cols : rows, swaps ? rows : cols);
  for (auto [place, entry] : entries) {
    if (form == Form::adjoint || form == Form::conjugated) entry.value = std::conj(entry.value);
    result.entries[swaps ? std::pair(place.second, place.first) : place] = entry;
  }
  return result;
}

Reference Reference::selected(const std::vector<Index>& row_list, const std::vector<Index>& col_list) const {
  Reference left(std::ssize(row_list), rows);
  Reference right(cols, std::ssize(col_list));
  for (Index i = 0; i < left.rows; ++i) left.add(i, row_list[i], 1);
  for (Index j = 0; j < right.cols; ++j) right.add(col_list[j], j, 1);
  return left * *this * right;
}

long double Reference::norm() const {
  long double sum = 0;
  for (const auto& [place, entry] : entries) sum += std::norm(entry.value);
  return std::sqrt(sum);
}

long double Reference::norm_infinity() const {
  std::vector<long double> sums(rows + 1);
  for (const auto& [place, entry] : entries) sums[place.first] += std::abs(entry.value);
  return std::ranges::max(sums);
}

Reference operator*(const Reference& a, const Reference& b) {
  Reference result(a.rows, b.cols);
  for (const auto& [place, left] : a.entries) {
    const auto end = b.entries.lower_bound({place.second + 1, 0});
    for (auto it = b.entries.lower_bound({place.second, 0}); it != end; ++it) {
      const Reference::Entry& right = it->second;
      result.entries[{place.first, it->first.second}].add(
          {left.value * right.value, left.size * right.size, left.terms + right.terms});
    }
  }
  return result;
}

Reference operator*(Exact factor, const Reference& a) {
  Reference result(a.rows, a.cols);
  for (const auto& [place, entry] : a.entries) result.entries[place].add(entry, factor);
  return result;
}

Reference operator+(const Reference& a, const Reference& b) {
  Reference result = a;
  for (const auto& [place, entry] : b.entries) result.entries[place].add(entry);
  return result;
}

void expect_values(const Reference& found, const Reference& expected, long double roundoff) {
  ASSERT_EQ(std::pair(found.rows, found.cols), std::pair(expected.rows, expected.cols));
  Reference difference = expected;
  for (const auto& [place, entry] : found.entries) difference.entries[place].value -= entry.value;
  for (const auto& [place, entry] : difference.entries) {
    ASSERT_LE(std::abs(entry.value), (4 + std::sqrt(entry.terms)) * roundoff * entry.size)
        << "entry (" << place.first << ", " << place.second << ")";
  }
}

bool ascends(const HostPattern& pattern) {
  bool holds = true;
  pattern.for_each_entry([&](Index row, Index k) {
    holds = holds && (k == pattern.offsets[row] || pattern.columns[k - 1] < pattern.columns[k]);
  });
  return holds;
}

const std::vector<NamedPattern>& small_patterns() {
  static const std::vector<NamedPattern> all = [] {
    using Rows = std::vector<std::vector<LocalIndex>>;
    Rows few(150);
    few[3] = {60, 7, 60};
    few[64] = {0};
    few[148] = {5, 69};
    return std::vector<NamedPattern>{
        {"0 × 0", {}},
        {"0 × 5", from_rows(5, {})},
        {"3 × 0", from_rows(0, Rows(3))},
        {"no entries", from_rows(4, Rows(4))},
        {"stencil", stencil(7, 10)},
        {"uneven rows", scattered(75, 40, 0, 9, 6)},
        {"mostly empty rows", from_rows(70, few)},
        {"a long row", with_row_of_length(scattered(40, 270, 1, 2, 270), 33, 300)},
    };
  }();
  return all;
}

}  // namespace resolvent::testing
