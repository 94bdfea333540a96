#pragma once

#include <array>
#include <optional>

#include "resolvent/dense_matrix.hpp"
#include "sparse/derived/derivation.hpp"
#include "sparse/pattern/patterns.hpp"
#include "sparse/product/packed_matrix.hpp"
#include "sparse/product/row_plan.hpp"

namespace resolvent::detail {

template <class T>
class SparseStorage;

/// A matrix made from others, and what computes its values again.
template <class T>
struct Derived {
  std::shared_ptr<SparseStorage<T>> matrix;
  std::function<void()> refresh;
};

/// What a SparseMatrix and its solvers share: the checked CSR arrays, and what is derived from them.
template <class T>
class SparseStorage {
 public:
  using V = Native<T>;

  /// With no back end named, it works on the context's.
  SparseStorage(Index cols, Array<Index> row_offsets, Array<LocalIndex> columns, Vector<T> values,
                SparseFormat format = SparseFormat::automatic, Backend* backend = nullptr);

  /// Another matrix that shares this pattern's arrays. With these same values, it shares their derivation.
  template <class Other>
  std::shared_ptr<SparseStorage<Other>> with_values(Vector<Other> values, SparseFormat format,
                                                    Backend* backend = nullptr) const {
    auto other = std::make_shared<SparseStorage<Other>>(cols_, shared(row_offsets()), shared(columns_),
                                                        std::move(values), format, backend);
    if (window_of(other->values()) == window_of(values_)) other->derivation = derivation;
    return other;
  }

  const Context& context() const { return values_.context(); }
  Backend& backend() const { return backend_; }
  SparseFormat format() const { return format_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  const Array<LocalIndex>& columns() const { return columns_; }
  Vector<T>& values() { return values_; }

  // A mostly empty matrix allocates the offsets of all its rows when one of these, or csr(), is first called.
  const Array<Index>& row_offsets() const { return all_rows().offsets; }
  const Pattern& pattern() const { return all_rows().pattern; }
  const RowPlan& plan() const { return all_rows().plan; }

  /// Whether each row's columns ascend, with no repeats. The first call blocks.
  bool is_sorted();

  /// If the matrix is mostly empty, the rows that are not; else null.
  const Array<LocalIndex>* filled_rows() const { return filled_rows_ ? &*filled_rows_ : nullptr; }
  /// The matrix of only those rows, which shares the columns and the values; else this one.
  SparseStorage& without_empty_rows() { return filled_ ? *filled_ : *this; }

  /// form(this), with the current values. It is made once, and kept.
  SparseStorage& in_form(Form form);
  /// The next in_form() copies the values again, even if they seem not to have changed.
  void outdate_forms() {
    for (FormedCopy& copy : forms_) copy.version = -1;
  }

  /// This matrix for its own back end, or else one for the CPU beside it, which shares the arrays.
  /// It must not be mostly empty.
  SparseStorage& on(Backend& backend);

  /// Changes with every write to the values.
  Index version() const;

  DeviceAccess<const T> read_values() const { return read(values_); }

  /// The guard is the caller's proof that the values are on the device, and that nothing writes to them.
  Csr<V> csr(const DeviceAccess<const T>& values) const {
    return {pattern(), reinterpret_cast<const V*>(values.data())};
  }

  /// The packed form of the current values, made or refreshed as needed. It has no slices if the format is
  /// CSR, or is automatic and packing would not pay. Its arrays never move.
  Packed<V> packed(const Csr<V>& matrix);

  /// The same for so many more products. The automatic format waits until there have been enough with these
  /// values to suggest that more will come.
  Packed<V> packed_if_in_use(const Csr<V>& matrix, Index products = 1);

  /// Writes entry (i, i) for each i below the smaller dimension.
  void find_diagonal(const Csr<V>& matrix, V* diagonal) const;

  /// Null unless the values were derived from other matrices'.
  std::shared_ptr<Derivation> derivation;

 private:
  /// The pattern never changes, so its guards never end.
  struct AllRows {
    AllRows(const SparseStorage& matrix, Array<Index> row_offsets);

    Array<Index> offsets;
    DeviceAccess<const Index> guard;
    Pattern pattern;
    RowPlan plan;
  };

  struct FormedCopy {
    Derived<T> derived;
    Index version = 0;
  };

  template <class Entry>
  DeviceAccess<const Entry> read(const Array<Entry>& array) const {
    return Internals::make<DeviceAccess<const Entry>>(window_of(array).lease(backend_.memory(), Intent::read),
                                                      array.size());
  }

  const AllRows& all_rows() const;

  Array<LocalIndex> columns_;
  Vector<T> values_;
  Backend& backend_;
  SparseFormat format_;
  Index rows_;
  Index cols_;
  DeviceAccess<const LocalIndex> columns_guard_;
  mutable std::optional<AllRows> all_rows_;
  std::optional<bool> is_sorted_;

  std::optional<Array<LocalIndex>> filled_rows_;
  std::shared_ptr<SparseStorage> filled_;
  std::array<FormedCopy, 4> forms_;
  std::shared_ptr<SparseStorage> on_host_;

  bool packing_tried_ = false;
  std::optional<PackedMatrix<V>> packed_;
  std::optional<Index> packed_version_;
  std::optional<Index> counted_version_;
  Index products_ = 0;
};

}  // namespace resolvent::detail
