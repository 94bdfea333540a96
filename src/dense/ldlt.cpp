#include "dense/entrywise.hpp"
#include "dense/factors.hpp"
#include "dense/lu.hpp"
#include "dense/symmetry.hpp"
#include "dense/triangular_solve.hpp"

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

template <class T>
class LdltFactors final : public Factors<T> {
 public:
  using V = Native<T>;

  explicit LdltFactors(const DenseMatrix<T>& a)
      : Factors<T>(ldlt_kind, a), subdiagonal_(a.context(), a.rows()) {
    const Index n = a.rows();
    Operation operation = this->start(a, std::pow(n, 3) / 6);
    Backend& backend = operation.backend();
    const Panel<V> ld = this->load(operation, a);
    if (n == 0) return;

    const Pivoting pivoting = blas_for<V>(backend).sytrf(backend, ld);
    const Array<Index> partners(a.context(), partners_of(pivoting));
    this->set_permutation(partners.host_read());
    if (pivoting.failed_column) this->refuse_lost_pivot(*pivoting.failed_column);

    V* subdiagonal = operation.overwrite(subdiagonal_);
    for_each(backend, n, UntangleColumn<V>{ld, operation.read(partners), subdiagonal});
    const LdltParts<V> parts{ld, subdiagonal};
    const SummedLines<double> noise(backend, {n, n, 1, true}, LdltNoise<V>{parts});
    this->check_pivots(backend, LdltPivots<V>{parts, noise.sums()});
  }

 private:
  void solve_in_place(Operation& operation, Panel<const V> ld, bool adjoint, Panel<V> b) const override {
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

// sytrf would take a Hermitian matrix for the symmetric one with the same lower triangle, and cuSOLVER has no
// hetrf.
template <Scalar T>
DenseLdlt<T>::DenseLdlt(const DenseMatrix<T>& a)
    : DenseFactorisation<T>(complex_symmetry_of(a) == ComplexSymmetry::hermitian
                                ? lu_factors_of(a)
                                : std::make_shared<LdltFactors<T>>(a)) {}

#define RV_INSTANTIATE(T) template class DenseLdlt<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
