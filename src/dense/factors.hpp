#pragma once

#include <span>

#include "dense/factor_kernels.hpp"
#include "dense/launch.hpp"
#include "dense/operands.hpp"
#include "dense/vendor/blas.hpp"
#include "resolvent/dense_factorisations.hpp"

namespace resolvent::detail {

/// What sets one factorisation apart in the log and in messages.
struct FactorisationKind {
  const char* name;
  const char* factor_operation;
  const char* solve_operation;
  FactorisationError::Cause cause_of_lost_pivot;
  bool takes_any_shape = false;
  bool is_symmetric = false;  ///< Only the lower triangle is read, and columns are permuted as rows are.
};

/// P A Qᵀ = F, where the permutations are kept here, and a subclass knows how to solve with F.
/// A subclass's constructor calls load(), has the vendor factorise, and then calls check_pivots().
template <class T>
class Factors {
 public:
  using V = Native<T>;

  virtual ~Factors() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) const;
  DenseMatrix<T> inverse() const;

 protected:
  Factors(const FactorisationKind& kind, const DenseMatrix<T>& a);

  /// b = F⁻¹ b or F⁻ᴴ b. b has as many rows as f. Of those, the first are the right-hand side and then the
  /// solution, and any others are zero at the start.
  virtual void solve_in_place(Operation& operation, Panel<const V> f, bool adjoint, Panel<V> b) const = 0;

  /// The multiply-adds of a solve for one right-hand side.
  virtual double solve_work() const { return static_cast<double>(rows_) * static_cast<double>(cols_); }

  Operation start(const DenseMatrix<T>& a, double multiply_adds) const;

  /// Copies A, or Aᴴ if it is wide, to where the factors will be. Refuses an entry that is not finite.
  /// Blocks.
  Panel<V> load(Operation& operation, const DenseMatrix<T>& a);

  /// P swaps each row k in turn with row partners[k], if that is below it.
  void set_permutation(std::span<const Index> partners);

  /// Blocks.
  template <class Pivots>
  void check_pivots(Backend& backend, const Pivots& pivots) const {
    const BadPivots bad = reduce(backend, matrix_.cols(), FindBadPivots<Pivots>{pivots});
    if (bad.lost.found() && bad.lost.index < bad.overflowed.index) refuse_lost_pivot(bad.lost.index);
    if (bad.overflowed.found()) refuse_overflow(bad.overflowed.index);
  }

  [[noreturn]] void refuse_lost_pivot(Index pivot) const;

 private:
  [[noreturn]] void refuse_overflow(Index pivot) const;
  [[noreturn]] void refuse_entry(Backend& backend, Panel<const V> a) const;
  Index column_of(Index pivot) const;

  FactorisationKind kind_;
  Index rows_;
  Index cols_;
  DenseMatrix<T> matrix_;
  std::optional<Array<Index>> permutation_;  // The row of A for each row of F, and then the inverse of that.
};

/// Checks a row that a vendor chose, counted from 1, and counts it from 0.
Index checked_partner(Index interchange, Index row, Index rows);

/// So many lanes on a row of L and a column of U, with the next rows beside them, read whole sectors of both.
inline constexpr int lanes_per_pivot = 4;

#define RV_DECLARE(T) extern template class Factors<T>;
RV_FOR_EACH_SCALAR(RV_DECLARE)
#undef RV_DECLARE

}  // namespace resolvent::detail
