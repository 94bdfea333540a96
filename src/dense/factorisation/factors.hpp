#pragma once

#include <span>

#include "core/memory/mirror.hpp"
#include "dense/factorisation/factor_kernels.hpp"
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

/// Whether the factors have a matrix of their own, or overwrite A.
enum class FactorStorage { own, in_place };

/// P A Qᵀ = F, where the permutations are kept here, and a subclass knows how to find F and solve with it.
template <class T>
class Factors {
 public:
  using V = Native<T>;

  virtual ~Factors() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  /// Blocks.
  void factor(const DenseMatrix<T>& a);
  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) const;
  DenseMatrix<T> inverse() const;

 protected:
  /// Only finds the storage.
  Factors(const FactorisationKind& kind, const DenseMatrix<T>& a, FactorStorage storage);

  const FactorisationKind& kind() const { return kind_; }

  /// The kind that suits these values. It may refuse them.
  virtual FactorisationKind kind_for(const DenseMatrix<T>& /*a*/) const { return kind_; }

  /// Has the vendor turn f, which is not empty, into F, and then calls check_pivots().
  virtual void decompose(Operation& operation, Panel<V> f) = 0;

  /// b = F⁻¹ b or F⁻ᴴ b. b has as many rows as f. Of those, the first are the right-hand side and then the
  /// solution, and any others are zero at the start.
  virtual void solve_in_place(Operation& operation, Panel<const V> f, bool adjoint, Panel<V> b) const = 0;

  /// The multiply-adds of a factorisation.
  virtual double factor_work(const FactorisationKind& kind) const {
    return std::pow(rows_, 3) / (kind.is_symmetric ? 6 : 3);
  }

  /// The multiply-adds of a solve for one right-hand side.
  virtual double solve_work() const { return static_cast<double>(rows_) * static_cast<double>(cols_); }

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
  /// Copies A, or Aᴴ if it is wide, to f. Refuses an entry that is not finite. Blocks.
  void load(Backend& backend, Panel<const V> a, Panel<V> f) const;
  void require_factors() const;
  Index column_of(Index pivot) const;

  FactorisationKind kind_;
  Index rows_;
  Index cols_;
  bool is_in_place_;
  bool has_factors_ = false;
  DenseMatrix<T> matrix_;
  std::shared_ptr<const Mirror::Watch> watch_;  // On the user's matrix, since it was last overwritten here.
  std::optional<Array<Index>> permutation_;  // The row of A for each row of F, and then the inverse of that.
};

/// A new object of a subclass, which has factored A.
template <template <class> class Subclass, class T>
std::shared_ptr<Factors<T>> factors_of(const DenseMatrix<T>& a, FactorStorage storage) {
  const auto factors = std::make_shared<Subclass<T>>(a, storage);
  factors->factor(a);
  return factors;
}

/// Checks a row that a vendor chose, counted from 1, and counts it from 0.
Index checked_partner(Index interchange, Index row, Index rows);

/// So many lanes on a row of L and a column of U, with the next rows beside them, read whole sectors of both.
inline constexpr int lanes_per_pivot = 4;

#define RV_DECLARE(T) extern template class Factors<T>;
RV_FOR_EACH_SCALAR(RV_DECLARE)
#undef RV_DECLARE

}  // namespace resolvent::detail
