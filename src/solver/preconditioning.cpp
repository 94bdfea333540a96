#include "solver/preconditioning.hpp"

#include <fmt/core.h>

#include "factor/factorisation.hpp"
#include "precondition/block_jacobi.hpp"
#include "precondition/jacobi.hpp"
#include "solver/options.hpp"

namespace resolvent::detail {

template <class T>
Preconditioning<T>::Preconditioning(SharedStorage<T> matrix, Preconditioner kind,
                                    const SolverOptions& options)
    : matrix_(std::move(matrix)), kind_(kind), options_(options) {
  if (kind == Preconditioner::qr)
    throw InputError("-pc_type qr needs a dense matrix, but this one is sparse");
  if (is_factorisation(kind)) {
    plan_.emplace(matrix_->backend(), matrix_->rows(), kind, options.factor, options.sor_omega.value_or(1));
  }
}

/// A new kind of preconditioner is a case here.
template <class T>
auto Preconditioning<T>::make_inverse(const Pattern& pattern) const
    -> std::unique_ptr<ApproximateInverse<V>> {
  Backend& backend = matrix_->backend();
  switch (kind_) {
    case Preconditioner::jacobi:
      return std::make_unique<Jacobi<V>>(backend, pattern.rows);
    case Preconditioner::pbjacobi:
      return std::make_unique<BlockJacobi<V>>(backend, pattern, options_.block_size);
    default:
      return plan_ ? make_factorisation<V>(backend, pattern, *plan_) : nullptr;
  }
}

/// Once the pattern or the values have ruled it out, the general factorisation takes over for good.
template <class T>
bool Preconditioning<T>::try_red_black(const Csr<V>& csr, Method method) {
  if (inverse_ || !plan_ || !plan_->allows_reduction() || method == Method::preonly ||
      options_.side == Side::left) {
    return false;
  }
  if (!red_black_) red_black_ = RedBlackSystem<V>::make(matrix_->backend(), csr);
  if (red_black_ && !red_black_->set_values(csr, plan_->keeps_signs())) red_black_.reset();
  return red_black_ != nullptr;
}

template <class T>
bool Preconditioning<T>::updates_in_place() const {
  return !failure_ && (inverse_ ? inverse_->updates_in_place() : red_black_ || kind_ == Preconditioner::none);
}

template <class T>
bool Preconditioning<T>::follow_values(Method method) {
  const bool was_in_place = updates_in_place();
  const bool was_reduced = red_black_ != nullptr;
  const auto values = matrix_->read_values();
  const Csr<V> csr = matrix_->csr(values);
  failure_.reset();
  if (try_red_black(csr, method)) return was_reduced;
  if (!inverse_) inverse_ = make_inverse(csr);
  try {
    if (inverse_) inverse_->set_values(csr);
  } catch (const FactorisationError& error) {
    failure_ = error;
  }
  return was_in_place && !was_reduced && updates_in_place();
}

template <class T>
std::optional<StopReason> Preconditioning<T>::failure() const {
  if (!failure_) return std::nullopt;
  if (failure_->cause() == FactorisationError::Cause::not_finite) return StopReason::not_finite;
  if (!is_direct(kind_)) return StopReason::preconditioner_failed;
  return kind_ == Preconditioner::cholesky ? StopReason::indefinite_matrix : StopReason::singular;
}

template <class T>
std::string Preconditioning<T>::remark() const {
  return failure_ ? failure_->what() : inverse_ ? inverse_->remark() : "";
}

template <class T>
std::string Preconditioning<T>::describe() const {
  if (red_black_)
    return fmt::format("two colours: the method runs on the {} black unknowns\n", red_black_->rows());
  const std::string note = remark();
  return (inverse() != nullptr ? inverse_->describe() : "") + (note.empty() ? "" : note + "\n");
}

#define RV_INSTANTIATE(T) template class Preconditioning<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
