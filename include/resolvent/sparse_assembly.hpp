#pragma once

// Two ways to assemble a sparse matrix again and again: entry by entry on the host, or from triplets on the
// device.

#include <memory>

#include "resolvent/sparse_matrix.hpp"

namespace resolvent {

namespace detail {
class BlockPattern;
struct MappedPattern;
template <class T>
class SplitAssembly;
struct SplitTriplets;
}  // namespace detail

struct AssemblyOptions {
  /// The pattern is made of whole square blocks of this size, which must divide both dimensions.
  Index block_size = 1;
  /// Reserves room for so many entries in each row. A row may still take more.
  Index entries_per_row = 0;
  /// Skips a negative index, as for an eliminated unknown, instead of refusing it.
  bool skip_negative_indices = false;
  SparseFormat format = SparseFormat::automatic;
};

/// Collects entries on the host, in any order. Inserting and adding can be mixed, and take effect in the
/// order of the calls. A call that throws InputError has changed nothing.
template <Scalar T>
class SparseAssembler {
 public:
  SparseAssembler(const Context& context, Index rows, Index cols, const AssemblyOptions& options = {});
  /// Each rank may write any entries, with global indices. Those in its own rows take effect at once. The
  /// rest do at the next assemble() or update(), rank after rank; and only those two and this are collective.
  SparseAssembler(const RowLayout& rows, const RowLayout& cols, const AssemblyOptions& options = {});
  SparseAssembler(SparseAssembler&&) noexcept;
  SparseAssembler& operator=(SparseAssembler&&) & noexcept;
  ~SparseAssembler();

  /// A(row, col) = value
  void insert(Index row, Index col, T value) { insert({&row, 1}, {&col, 1}, {&value, 1}); }
  /// A(row, col) += value
  void add(Index row, Index col, T value) { add({&row, 1}, {&col, 1}, {&value, 1}); }

  /// A(rows[i], cols[j]) = values[i × cols.size() + j]
  void insert(IndexSpan rows, IndexSpan cols, std::span<const T> values);
  void add(IndexSpan rows, IndexSpan cols, std::span<const T> values);

  /// The same, where index i stands for the block_size indices from i × block_size.
  void insert_blocks(IndexSpan block_rows, IndexSpan block_cols, std::span<const T> values);
  void add_blocks(IndexSpan block_rows, IndexSpan block_cols, std::span<const T> values);

  /// While frozen, an entry outside the pattern throws InputError, which names it.
  void freeze(bool frozen = true);
  /// Keeps the pattern.
  void set_zero();

  /// A new matrix of the entries so far. Each row's columns ascend.
  SparseMatrix<T> assemble();
  /// Gives the current values to a matrix that assemble() made since the pattern last grew.
  void update(SparseMatrix<T>& matrix);

 private:
  detail::BlockPattern& pattern() const;
  void reserve();
  void write(IndexSpan rows, IndexSpan cols, bool in_blocks, std::span<const T> values, bool adds);
  void copy_values(Vector<T> target) const;

  std::unique_ptr<detail::BlockPattern> pattern_;
  std::vector<T> values_;
  std::unique_ptr<detail::SplitAssembly<T>> split_;  // If the matrix is distributed.
};

struct TripletOptions {
  /// Skips a triplet whose row or column is negative, instead of refusing it. It keeps its place among the
  /// values, and that value is ignored.
  bool skip_negative_indices = false;
};

/// The positions of a list of triplets, sorted once on the device. New values then cost one pass, which does
/// not block. Repeated entries add up in the order given.
class TripletPattern {
 public:
  /// Throws InputError naming the first index that is wrong.
  TripletPattern(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                 IndexSpan column_indices, Memory where = Memory::host, const TripletOptions& options = {});
  /// Each rank gives any triplets, with global indices, and later their values in a vector of its
  /// Context::local(). They count as one list, in the order of the ranks. Every call is collective.
  TripletPattern(const RowLayout& rows, const RowLayout& cols, IndexSpan row_indices,
                 IndexSpan column_indices, Memory where = Memory::host, const TripletOptions& options = {});

  /// A new matrix, from one value for each triplet. It shares this pattern's arrays.
  template <Scalar T>
  SparseMatrix<T> assemble(const Vector<T>& values, SparseFormat format = SparseFormat::automatic) const;

  /// Replaces the values of a matrix that assemble() made.
  template <Scalar T>
  void update(SparseMatrix<T>& matrix, const Vector<T>& values) const;

  /// Adds to them.
  template <Scalar T>
  void add_to(SparseMatrix<T>& matrix, const Vector<T>& values) const;

 private:
  const detail::MappedPattern& pattern() const;

  std::shared_ptr<const detail::MappedPattern> pattern_;
  std::shared_ptr<const detail::SplitTriplets> split_;  // In its place, if the matrix is distributed.
};

}  // namespace resolvent
