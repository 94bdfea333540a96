#pragma once

#include <optional>

#include "resolvent/vector.hpp"
#include "sparse/packed_matrix.hpp"
#include "sparse/row_plan.hpp"

namespace resolvent::detail {

/// What a SparseMatrix and its solvers share: the checked CSR arrays, and what is derived from them.
template <class T>
class SparseStorage {
 public:
  using V = Native<T>;

  SparseStorage(Index cols, Array<Index> row_offsets, Array<LocalIndex> columns, Vector<T> values);

  const Context& context() const { return values_.context(); }
  Index rows() const { return pattern_.rows; }
  Index cols() const { return pattern_.cols; }
  const Array<Index>& row_offsets() const { return row_offsets_; }
  const Array<LocalIndex>& columns() const { return columns_; }
  Vector<T>& values() { return values_; }
  const RowPlan& plan() const { return plan_; }

  /// Changes with every write to the values.
  Index version() const;

  /// The guard is the caller's proof that the values are on the device, and that nothing writes to them.
  Csr<V> csr(const DeviceAccess<const T>& values) const {
    return {pattern_, reinterpret_cast<const V*>(values.data())};
  }

  /// The packed form of the current values, made or refreshed as needed. It has no slices if packing would
  /// not pay. Its arrays never move.
  Packed<V> packed(const Csr<V>& matrix);

  /// The same for one more product, once there have been enough with these values to suggest that more will
  /// come.
  Packed<V> packed_if_in_use(const Csr<V>& matrix);

  /// Writes entry (i, i) for each i below the smaller dimension.
  void find_diagonal(const Csr<V>& matrix, V* diagonal) const;

 private:
  Array<Index> row_offsets_;
  Array<LocalIndex> columns_;
  Vector<T> values_;
  DeviceAccess<const Index> device_row_offsets_;  // The pattern never changes, so these two guards never end.
  DeviceAccess<const LocalIndex> device_columns_;
  Pattern pattern_;
  RowPlan plan_;

  bool packing_tried_ = false;
  std::optional<PackedMatrix<V>> packed_;
  std::optional<Index> packed_version_;
  std::optional<Index> counted_version_;
  int products_ = 0;
};

}  // namespace resolvent::detail
