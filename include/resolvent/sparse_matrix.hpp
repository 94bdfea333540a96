#pragma once

#include <memory>
#include <ranges>
#include <span>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/sparse_format.hpp"
#include "resolvent/vector.hpp"

namespace resolvent {

namespace detail {
template <class T>
class SparseStorage;
template <class T>
class SplitMatrix;
}  // namespace detail

template <Scalar T>
class DerivedMatrix;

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
/// A product or a change in place runs on the CPU if an operand is bound to it.
///
/// In a distributed context each rank holds its rows as two blocks: the columns that it owns, and the rest.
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

  /// Each rank gives its own rows, with global columns. They are copied.
  static SparseMatrix from_csr(const RowLayout& rows, const RowLayout& cols, IndexSpan row_offsets,
                               IndexSpan columns, std::span<const T> values, Memory where = Memory::host);

  /// Each rank gives any entries, with global indices, whoever owns their rows.
  static SparseMatrix from_triplets(const RowLayout& rows, const RowLayout& cols, IndexSpan row_indices,
                                    IndexSpan column_indices, std::span<const T> values,
                                    Memory where = Memory::host);

  /// Joins each rank's two blocks, which belong to Context::local(), and shares their arrays. Column j of the
  /// off-rank block is global column ghost_columns[j], which are on the host, distinct, and other ranks'.
  static SparseMatrix from_blocks(const RowLayout& rows, const RowLayout& cols,
                                  const SparseMatrix& local_block, const SparseMatrix& off_rank_block,
                                  IndexSpan ghost_columns);

  /// diag(d)
  static SparseMatrix from_diagonal(const Vector<T>& d);

  /// A new matrix that holds form(this), in the same format.
  SparseMatrix duplicate(Form form = Form::plain) const;

  SparseMatrix(SparseMatrix&&) noexcept = default;
  SparseMatrix& operator=(SparseMatrix&&) & noexcept = default;
  ~SparseMatrix() = default;

  /// Keeps a derived matrix's present values, and frees its operands. It then follows them no more.
  SparseMatrix(DerivedMatrix<T>&& derived) noexcept;  // NOLINT(*-explicit-*)
  SparseMatrix& operator=(DerivedMatrix<T>&& derived) & noexcept;

  const Context& context() const;
  Index rows() const;
  Index cols() const;
  /// The number of stored entries.
  Index entries() const;

  RowLayout row_layout() const;
  /// That of x in y = A x.
  RowLayout column_layout() const;
  /// Views of the blocks, as from_blocks() takes them. A matrix on one rank is its own local block.
  SparseMatrix local_block() const;
  SparseMatrix off_rank_block() const;
  std::span<const Index> ghost_columns() const;

  // A distributed matrix has these only in its blocks.
  const Array<Index>& row_offsets() const;
  const Array<LocalIndex>& columns() const;
  /// A view of the values. The next product or solve sees whatever is written to it.
  Vector<T> values();
  Vector<T> values() const;
  /// Says that the user wrote directly to the wrapped values.
  void values_changed();

  /// Zeros that fit as x and as y in y = form(this) x.
  Vector<T> input_vector(Form form = Form::plain) const;
  Vector<T> output_vector(Form form = Form::plain) const;

  /// y = this x, or the product described, such as `{.form = Form::adjoint, .beta = 1}`; but with no range of
  /// columns. The first product in another form makes a copy in that form, which follows new values.
  void multiply(const Vector<T>& x, Vector<T>& y, const VectorProduct<T>& product = {}) const;
  /// C = this B, or the product described.
  void multiply(const DenseMatrix<T>& b, DenseMatrix<T>& c, const MatrixProduct<T>& product = {}) const;
  /// The same, into a view.
  void multiply(const Vector<T>& x, Vector<T>&& y, const VectorProduct<T>& product = {}) const {
    multiply(x, y, product);
  }
  void multiply(const DenseMatrix<T>& b, DenseMatrix<T>&& c, const MatrixProduct<T>& product = {}) const {
    multiply(b, c, product);
  }

  /// The layout that products read. Solvers that exist already keep the one that they began with.
  void set_format(SparseFormat format);
  SparseFormat format() const;

  /// Makes the packed copy that speeds up products, and says whether there is one: in the automatic format,
  /// only where the structure allows a gain, and with no change to a product's bits. A solver does this
  /// itself, and so does multiply() after a few calls with the same values.
  bool pack() const;

  // No change in place adds to the pattern. One that would need to throws InputError, which names the entry.

  void set_zero();
  void conjugate();
  void scale(T alpha);
  /// this += alpha X. X may be the matrix itself.
  void axpy(T alpha, const SparseMatrix& x);

  /// Entry (i, i) for each i below the smaller dimension.
  Vector<T> diagonal() const;
  void set_diagonal(const Vector<T>& d);
  /// this += alpha I
  void shift(T alpha);
  /// this = diag(d) this
  void scale_rows(const Vector<T>& d);
  /// this = this diag(d)
  void scale_columns(const Vector<T>& d);
  /// Sets the listed rows to zero, but for their diagonal entries.
  void zero_rows(const IndexList& listed, T diagonal = 0);

  /// The Frobenius norm.
  Real<T> norm() const;
  /// The largest sum of moduli in a column.
  Real<T> norm_1() const;
  /// The largest sum of moduli in a row.
  Real<T> norm_infinity() const;

  /// Whether the matrix is square and finite, and no |a(i, j) − a(j, i)| exceeds the tolerance times the
  /// largest modulus of an entry.
  bool is_symmetric(Real<T> tolerance = 0) const;
  /// The same with a(j, i) conjugated.
  bool is_hermitian(Real<T> tolerance = 0) const;

 private:
  friend struct detail::Internals;
  explicit SparseMatrix(std::shared_ptr<detail::SparseStorage<T>> storage)
      : implementation_(std::move(storage)) {}
  explicit SparseMatrix(std::shared_ptr<detail::SplitMatrix<T>> split) : split_(std::move(split)) {}

  detail::SparseStorage<T>& storage() const;

  std::shared_ptr<detail::SparseStorage<T>> implementation_;
  std::shared_ptr<detail::SplitMatrix<T>> split_;  // In its place, if the matrix is distributed.
};

}  // namespace resolvent
