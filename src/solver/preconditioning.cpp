#include "solver/preconditioning.hpp"

#include <fmt/core.h>

#include "factor/factorisation.hpp"
#include "multigrid/multigrid.hpp"
#include "precondition/block_jacobi.hpp"
#include "precondition/jacobi.hpp"
#include "solver/normal_matrix.hpp"
#include "solver/options.hpp"
#include "solver/subdomain_solves.hpp"

namespace resolvent::detail {

template <class T>
Preconditioning<T>::Preconditioning(Ingredients<T> ingredients, const SolverOptions& options)
    : ingredients_(std::move(ingredients)),
      matrix_(ingredients_.matrix),
      split_(ingredients_.split),
      kind_(ingredients_.kind),
      options_(options) {
  if (kind_ == Preconditioner::qr)
    throw InputError("-pc_type qr needs a dense matrix, but this one is sparse");
  if (kind_ == Preconditioner::shell && ingredients_.users == nullptr)
    throw InputError("-pc_type shell needs a function, given to set_preconditioner()");
  if (kind_ == Preconditioner::none || kind_ == Preconditioner::shell) {
    matrix_.reset();
  } else if (!matrix_) {
    throw InputError(
        fmt::format("-pc_type {} needs a matrix's entries, which an operator lacks; give one to "
                    "set_preconditioner_matrix()",
                    to_string(kind_)));
  }
  if (!matrix_) return;
  const Index rows = split_ ? split_->row_layout().rows() : matrix_->rows();
  const Index cols = split_ ? split_->column_layout().rows() : matrix_->cols();
  is_for_rows_ = rows < cols;
  if (!is_factorisation(kind_)) return;
  plan_.emplace(matrix_->backend(), std::min(rows, cols), kind_, options.factor,
                options.sor_omega.value_or(1));
  // Complete factors of a singular matrix end in a pivot that is zero, or so small that it swamps the
  // solution.
  if (ingredients_.is_singular && plan_->is_factored_on_host() && !options.factor.shift)
    plan_->least_shift = 8 * epsilon<V>;
}

/// A new kind of preconditioner is a case here.
template <class T>
auto Preconditioning<T>::make_inverse(const Pattern& pattern) const
    -> std::unique_ptr<ApproximateInverse<V>> {
  Backend& backend = matrix_->backend();
  using Role = typename Ingredients<T>::Role;
  const bool is_for_normal = ingredients_.role == Role::factor;
  if (has_subdomains(kind_) || (split_ && (plan_ || is_for_normal))) {
    Ingredients<T> whole = ingredients_;
    whole.matrix = matrix_;
    if (is_for_normal && !split_) whole.role = Role::other;  // AᴴA has been formed.
    return std::make_unique<SubdomainSolves<T>>(whole, options_, method_);
  }
  switch (kind_) {
    case Preconditioner::jacobi:
      return std::make_unique<Jacobi<V>>(backend, pattern.rows, method_ == Method::minres);
    case Preconditioner::pbjacobi:
      return std::make_unique<BlockJacobi<V>>(backend, split_ ? split_->ranks() : Communicator::alone(),
                                              pattern, options_.block_size);
    case Preconditioner::gamg:
      return std::make_unique<Multigrid<V>>(options_, *ingredients_.hints);
    default:
      return make_factorisation<V>(backend, pattern, plan_.value());
  }
}

/// Once the pattern or the values have ruled it out, the general factorisation takes over for good.
template <class T>
bool Preconditioning<T>::try_red_black(const Csr<V>& csr) {
  // Chebyshev's estimate would need the reduced system's null space.
  const bool method_allows = method_ != Method::preonly && method_ != Method::lsqr &&
                             options_.side == Side::right && !ingredients_.has_row_weights &&
                             !(method_ == Method::chebyshev && ingredients_.is_singular);
  if (inverse_ || split_ || !plan_ || !plan_->allows_reduction() || !method_allows ||
      ingredients_.role != Ingredients<T>::Role::system) {
    return false;
  }
  if (!red_black_) red_black_ = RedBlackSystem<V>::make(matrix_->backend(), csr);
  if (red_black_ && !red_black_->set_values(csr, plan_->keeps_signs())) red_black_.reset();
  return red_black_ != nullptr;
}

template <class T>
Index Preconditioning<T>::source_version() const {
  return ingredients_.split ? ingredients_.split->version() : ingredients_.matrix->version();
}

template <class T>
bool Preconditioning<T>::is_current() const {
  return !matrix_ || version_ == source_version();
}

template <class T>
bool Preconditioning<T>::updates_in_place() const {
  return is_current() || (!failure_ && (inverse_ ? inverse_->updates_in_place() : red_black_ != nullptr));
}

template <class T>
void Preconditioning<T>::follow_source() {
  if (ingredients_.role != Ingredients<T>::Role::factor) return;
  if (refresh_matrix_) return refresh_matrix_();
  if (split_ && kind_ != Preconditioner::jacobi) return;  // The rank that gathers A forms AᴴA.
  Derived<T> normal = kind_ != Preconditioner::jacobi ? derive_normal_matrix(matrix_)
                      : split_ ? derive_normal_diagonal(std::exchange(split_, nullptr), is_for_rows_)
                               : derive_normal_diagonal(matrix_, is_for_rows_);
  matrix_ = std::move(normal.matrix);
  refresh_matrix_ = std::move(normal.refresh);
}

template <class T>
void Preconditioning<T>::set_values(const Csr<V>& csr, const V* diagonal) {
  const SplitCsr<V> blocks = split_ ? split_->blocks() : SplitCsr<V>{csr};
  if (auto* jacobi = dynamic_cast<Jacobi<V>*>(inverse_.get())) {
    jacobi->set_blocks(blocks, ingredients_.role == Ingredients<T>::Role::system ? diagonal : nullptr);
  } else if (auto* multigrid = dynamic_cast<Multigrid<V>*>(inverse_.get())) {
    multigrid->set_blocks(blocks);
  } else {
    inverse_->set_values(csr);
  }
}

/// A FactorisationError comes to all ranks at the same point.
template <class T>
bool Preconditioning<T>::follow_values(Method method, const V* diagonal) {
  if (std::exchange(method_, method) != method &&
      (kind_ == Preconditioner::jacobi || has_subdomains(kind_))) {
    inverse_.reset();  // Whether it is made Hermitian and definite depends on the method.
    version_.reset();
  }
  if (is_current()) return true;
  bool in_place = updates_in_place();
  const bool was_reduced = red_black_ != nullptr;
  version_.reset();
  failure_.reset();
  follow_source();
  const auto values = matrix_->read_values();
  const Csr<V> csr = matrix_->csr(values);
  if (!try_red_black(csr)) {
    if (!inverse_) inverse_ = make_inverse(csr);
    try {
      set_values(csr, diagonal);
    } catch (const FactorisationError& error) {
      failure_ = error;
    }
    in_place = in_place && !was_reduced && updates_in_place();
  }
  version_ = source_version();
  return in_place;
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
  const std::string text = failure_ ? failure_->what() : own_remark();
  return !text.empty() && ingredients_.role == Ingredients<T>::Role::factor
             ? (is_for_rows_ ? "for A Aᴴ, " : "for AᴴA, ") + text
             : text;
}

template <class T>
std::string Preconditioning<T>::describe() const {
  if (red_black_)
    return fmt::format("two colours: the method runs on the {} black unknowns\n", red_black_->rows());
  const std::string note = remark();
  return describe_inverse() + (note.empty() ? "" : note + "\n");
}

#define RV_INSTANTIATE(T) template class Preconditioning<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
