#pragma once

#include <memory>
#include <ranges>
#include <span>

#include "resolvent/vector.hpp"

namespace resolvent {

namespace detail {
template <class T>
class SparseStorage;
}

/// The user's indices, 32 or 64 bits wide: a container, or a pointer and a count.
class IndexSpan {
 public:
  template <std::signed_integral Integer>
  requires(sizeof(Integer) == 4 || sizeof(Integer) == 8) IndexSpan(const Integer* data, Index size)
      : data_(data), size_(size), width_(sizeof(Integer)) {}

  template <class Container>
  requires requires(const Container& indices) { IndexSpan(std::data(indices), Index{}); }
  IndexSpan(const Container& indices)  // NOLINT(*-explicit-*)
      : IndexSpan(std::data(indices), static_cast<Index>(std::size(indices))) {}

  const void* data() const { return data_; }
  Index size() const { return size_; }
  int width() const { return width_; }

 private:
  const void* data_;
  Index size_;
  int width_;
};

/// A sparse matrix in compressed sparse row (CSR) form, with indices from 0. Within a row the columns may be
/// in any order, and may repeat: repeated entries add up. The pattern is fixed, and the values can change.
///
/// The functions that make one check every index, and throw InputError naming the first that is wrong.
template <Scalar T>
class SparseMatrix {
 public:
  /// Copies the arrays, keeping the entries in their order.
  static SparseMatrix from_csr(const Context& context, Index rows, Index cols, IndexSpan row_offsets,
                               IndexSpan columns, std::span<const T> values, Memory where = Memory::host);

  /// Shares the values as Vector::wrap does, and the columns if they are 32 bits wide. Copies the rest.
  static SparseMatrix wrap_csr(const Context& context, Index rows, Index cols, IndexSpan row_offsets,
                               IndexSpan columns, std::span<T> values, Memory where = Memory::host);

  /// Sorts the entries by row and column, and adds up repeated ones in the order given.
  static SparseMatrix from_triplets(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                                    IndexSpan column_indices, std::span<const T> values,
                                    Memory where = Memory::host);

  SparseMatrix(SparseMatrix&&) noexcept = default;
  SparseMatrix& operator=(SparseMatrix&&) & noexcept = default;
  ~SparseMatrix() = default;

  const Context& context() const;
  Index rows() const;
  Index cols() const;
  /// The number of stored entries.
  Index entries() const;

  const Array<Index>& row_offsets() const;
  const Array<LocalIndex>& columns() const;
  /// A view of the values. The next product or solve sees whatever is written to it.
  Vector<T> values();
  Vector<T> values() const;
  /// Says that the user wrote directly to the wrapped values.
  void values_changed();

  /// y = A x. The bits do not depend on whether the matrix is packed.
  void multiply(const Vector<T>& x, Vector<T>& y) const;

  /// Makes the packed copy that speeds up products, where the structure allows a gain, and says whether it
  /// did. A solver does this itself, and so does multiply() after a few calls with the same values.
  bool pack() const;

  /// Entry (i, i) for each i below the smaller dimension.
  Vector<T> diagonal() const;

 private:
  friend struct detail::Internals;
  explicit SparseMatrix(std::shared_ptr<detail::SparseStorage<T>> storage)
      : implementation_(std::move(storage)) {}
  detail::SparseStorage<T>& storage() const;

  std::shared_ptr<detail::SparseStorage<T>> implementation_;
};

}  // namespace resolvent
