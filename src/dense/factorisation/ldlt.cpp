#include "dense/entrywise.hpp"
#include "dense/factorisation/factors.hpp"
#include "dense/factorisation/lu.hpp"
#include "dense/factorisation/symmetry.hpp"
#include "dense/factorisation/triangular_solve.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr FactorisationKind ldlt_kind{.name = "LDLᵀ",
                                      .factor_operation = "dense LDLT",
                                      .solve_operation = "dense LDLT solve",
                                      .cause_of_lost_pivot = FactorisationError::Cause::zero_pivot,
                                      .is_symmetric = true};

/// sytrf marks a 2 × 2 block by negating both of its interchanges, and swaps only the block's second row.
/// What it leaves from a failed column on means nothing.
std::vector<Index> partners_of(const Pivoting& pivoting) {
  const std::vector<Index>& interchanges = pivoting.interchanges;
  const Index n = std::ssize(interchanges);
  std::vector<Index> partners;
  for (Index k = 0; k < pivoting.failed_column.value_or(n); k = std::ssize(partners)) {
    if (interchanges[k] < 0) partners.push_back(first_of_pair);
    partners.push_back(checked_partner(std::abs(interchanges[k]), std::ssize(partners), n));
  }
  return partners;
}

/// sytrf would take a Hermitian matrix for the symmetric one with the same lower triangle, and cuSOLVER has
/// no hetrf. So Hermitian values are left to the base class.
template <class T>
class LdltFactors final : public LuFactors<T> {
 public:
  using V = Native<T>;

  LdltFactors(const DenseMatrix<T>& a, FactorStorage storage)
      : LuFactors<T>(a, storage, ldlt_kind), subdiagonal_(a.context(), a.rows()) {}

 private:
  FactorisationKind kind_for(const DenseMatrix<T>& a) const override {
    return complex_symmetry_of(a) == ComplexSymmetry::hermitian ? lu_kind : ldlt_kind;
  }

  void decompose(Operation& operation, Panel<V> ld) override {
    if (!this->kind().is_symmetric) return LuFactors<T>::decompose(operation, ld);
    Backend& backend = operation.backend();
    const Index n = ld.rows;
    const Pivoting pivoting = blas_for<V>(backend).sytrf(backend, ld);
    const Array<Index> partners(subdiagonal_.context(), partners_of(pivoting));
    this->set_permutation(partners.host_read());
    if (pivoting.failed_column) this->refuse_lost_pivot(*pivoting.failed_column);

    V* subdiagonal = operation.overwrite(subdiagonal_);
    for_each(backend, n, UntangleColumn<V>{ld, operation.read(partners), subdiagonal});
    const LdltParts<V> parts{ld, subdiagonal};
    const SummedLines<double> noise(backend, {n, n, 1, true}, LdltNoise<V>{parts});
    this->check_pivots(backend, LdltPivots<V>{parts, noise.sums()});
  }

  void solve_in_place(Operation& operation, Panel<const V> ld, bool adjoint, Panel<V> b) const override {
    if (!this->kind().is_symmetric) return LuFactors<T>::solve_in_place(operation, ld, adjoint, b);
    Backend& backend = operation.backend();
    const Form mirror = adjoint ? Form::conjugated : Form::plain;  // Aᴴ is conj(A).
    copy_panel(backend, b, mirror, b);
    solve_triangular(backend, Triangle::unit_lower, ld, Form::plain, b);
    for_each(backend, b.rows * b.cols, DivideByBlock<V>{{ld, operation.read(subdiagonal_)}, b});
    solve_triangular(backend, Triangle::unit_lower, ld, Form::transposed, b);
    copy_panel(backend, b, mirror, b);
  }

  Array<T> subdiagonal_;
};

}  // namespace

template <Scalar T>
DenseLdlt<T>::DenseLdlt(const DenseMatrix<T>& a)
    : DenseLdlt(factors_of<LdltFactors>(a, FactorStorage::own)) {}

template <Scalar T>
DenseLdlt<T> DenseLdlt<T>::in_place(DenseMatrix<T>& a) {
  return DenseLdlt(factors_of<LdltFactors>(a, FactorStorage::in_place));
}

#define RV_INSTANTIATE(T) template class DenseLdlt<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
