#pragma once

// Naive sparse algebra in higher precision, which keeps track of how much rounding error to allow.

#include <gmock/gmock.h>

#include <map>

#include "support/host_matrix.hpp"

namespace resolvent::testing {

struct Reference {
  struct Entry {
    Exact value;
    long double size = 0;  ///< The sum of the moduli of its terms.
    Index terms = 0;

    void add(const Entry& other, Exact factor = 1);
  };

  Index rows = 0;
  Index cols = 0;
  std::map<std::pair<Index, Index>, Entry> entries;

  Reference() = default;
  Reference(Index row_count, Index col_count) : rows(row_count), cols(col_count) {}

  template <class T>
  explicit Reference(const HostMatrix<T>& host) : Reference(host.rows(), host.cols) {
    host.for_each_entry([&](Index row, Index k) { add(row, host.columns[k], exact(host.values[k])); });
  }

  /// From column-major values.
  template <class T>
  Reference(Index row_count, Index col_count, const std::vector<T>& values)
      : Reference(row_count, col_count) {
    for (Index k = 0; k < rows * cols; ++k) add(k % rows, k / rows, exact(values[k]));
  }

  void add(Index row, Index col, Exact value) { entries[{row, col}].add({value, std::abs(value), 1}); }
  Reference in_form(Form form) const;
  Reference selected(const std::vector<Index>& row_list, const std::vector<Index>& col_list) const;
  long double norm() const;
  long double norm_infinity() const;
};

Reference operator*(const Reference& a, const Reference& b);
Reference operator*(Exact factor, const Reference& a);
Reference operator+(const Reference& a, const Reference& b);

inline constexpr std::array forms{Form::plain, Form::transposed, Form::adjoint, Form::conjugated};

/// An entry that `expected` lacks must be zero.
void expect_values(const Reference& found, const Reference& expected, long double roundoff);

template <class T>
HostMatrix<T> host_copy(const SparseMatrix<T>& a) {
  return {{a.cols(), a.row_offsets().to_host(), a.columns().to_host()}, a.values().to_host()};
}

/// The same pattern, once repeats are merged, and the same values.
template <class T>
void expect_matrix(const SparseMatrix<T>& a, const Reference& expected) {
  const Reference found(host_copy(a));
  EXPECT_EQ(found.entries.size(), expected.entries.size());
  expect_values(found, expected, roundoff<T>);
}

/// Whether each row's columns ascend, with no repeats.
bool ascends(const HostPattern& pattern);

/// Empty, unsorted, repeated, rectangular, mostly empty and long rows, all small enough for a Reference.
const std::vector<NamedPattern>& small_patterns();

inline auto says(const std::string& text) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(text));
}

}  // namespace resolvent::testing
