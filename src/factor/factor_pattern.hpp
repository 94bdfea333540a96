#pragma once

#include "core/buffer.hpp"
#include "ordering/pattern.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The pattern of D + L + U, on the device. Each row's columns ascend, do not repeat, and include the
/// diagonal.
class FactorPattern {
 public:
  /// The least such pattern that holds a square matrix's. If that is the matrix's own, it is shared.
  FactorPattern(Backend& backend, const Pattern& matrix);
  FactorPattern(Backend& backend, const host::Pattern& pattern);

  const Pattern& view() const { return view_; }
  host::Pattern on_host(Backend& backend) const;

 private:
  Buffer<Index> offsets_;
  Buffer<LocalIndex> columns_;
  Pattern view_;
};

struct FindIrregularRow {
  using Sum = FirstIndex;
  Pattern pattern;

  RV_KERNEL void operator()(Index row, Sum& irregular) const {
    bool ascends = true;
    bool has_diagonal = false;
    LocalIndex previous = -1;
    for (Index k = pattern.begin(row), end = pattern.end(row); k < end; previous = pattern.columns[k++]) {
      ascends &= pattern.columns[k] > previous;
      has_diagonal |= pattern.columns[k] == row;
    }
    irregular.note(row, !ascends || !has_diagonal);
  }
};

/// key = row × rows + column, for each entry of a row and for its diagonal.
struct ListKeysWithDiagonal {
  Pattern pattern;
  Index* keys;

  RV_KERNEL void operator()(Index row) const {
    for (Index k = pattern.begin(row); k <= pattern.end(row); ++k) {
      keys[k + row] = row * pattern.rows + (k < pattern.end(row) ? pattern.columns[k] : row);
    }
  }
};

/// Counts each row's distinct sorted keys into `offsets`; or, given `columns`, lists them from there.
struct MergeKeys {
  Pattern pattern;
  const Index* keys;
  Index* offsets;
  LocalIndex* columns;

  RV_KERNEL void operator()(Index row) const {
    Index count = 0;
    for (Index k = pattern.begin(row) + row; k <= pattern.end(row) + row; ++k) {
      if (k > 0 && keys[k] == keys[k - 1]) continue;
      if (columns != nullptr)
        columns[offsets[row] + count] = static_cast<LocalIndex>(keys[k] - row * pattern.rows);
      ++count;
    }
    if (columns == nullptr) offsets[row] = count;
  }
};

}  // namespace resolvent::detail
