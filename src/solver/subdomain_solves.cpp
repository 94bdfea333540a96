#include "solver/subdomain_solves.hpp"

#include <fmt/core.h>

#include "core/fault.hpp"
#include "solver/options.hpp"

namespace resolvent::detail {

namespace {

bool needs_hermitian_inverse(const SolverOptions& options) {
  const Method method = options.method.value_or(Method::preonly);
  return method == Method::cg || method == Method::fcg || method == Method::minres ||
         method == Method::lsqr || method == Method::chebyshev;
}

}  // namespace

template <class T>
SubdomainSolves<T>::SubdomainSolves(const Ingredients<T>& whole, const SolverOptions& options, Method method)
    : ranks_(whole.split ? whole.split->ranks() : Communicator::alone()),
      method_(method),
      is_gathered_(whole.split && (is_direct(whole.kind) || whole.role == Ingredients<T>::Role::factor)),
      was_named_(has_subdomains(whole.kind) && !is_gathered_),
      outer_options_(options),
      options_(was_named_ ? subdomain_options(options, needs_hermitian_inverse(options)) : options) {
  if (!was_named_) options_.preconditioner = whole.kind;
  if (options.norm_type == NormType::unpreconditioned) options_.norm_type = options.norm_type;
  const Index overlap = whole.kind == Preconditioner::schwarz ? options.schwarz_overlap.value_or(1) : 0;
  const SchwarzType type = is_gathered_ ? SchwarzType::basic
                                        : options.schwarz_type.value_or(needs_hermitian_inverse(options)
                                                                            ? SchwarzType::basic
                                                                            : SchwarzType::restricted);
  if (is_gathered_) {
    subdomain_.emplace(Subdomain<T>::gathered(*whole.split));
  } else if (whole.split) {
    subdomain_.emplace(Subdomain<T>::overlapping(*whole.split, overlap));
  } else {
    no_ghosts_.emplace(Ghosts{RowLayout::even(whole.matrix->context(), whole.matrix->cols())});
  }
  schwarz_.emplace(plan(), type);
  make_inner(whole, subdomain_ ? subdomain_->matrix() : whole.matrix);

  if (is_gathered_) return;
  title_ = fmt::format("{} subdomain{}", ranks_.size(), ranks_.size() == 1 ? "" : "s");
  if (overlap > 0)
    title_ += fmt::format(", overlap {}, {}", overlap, type == SchwarzType::basic ? "basic" : "restricted");
  title_ += fmt::format(", each with {}; this rank's:\n", to_string(*options_.preconditioner));
}

template <class T>
DenseMatrix<T> SubdomainSolves<T>::near_null_space(const Hints<V>& hints) const {
  const Columns<const V> own = hints.near_null_space();
  const Index rows = plan().ghosts().own() + plan().ghosts().count();
  DenseMatrix<T> vectors(plan().context().local(), rows, own.count);
  for (int j = 0; j < own.count; ++j) {
    plan().backend().copy(vectors.column(j).device_overwrite().data(), extended(plan(), own[j]).data,
                          {rows * Index{sizeof(V)}}, Direction::on_device);
  }
  return vectors;
}

template <class T>
void SubdomainSolves<T>::make_inner(const Ingredients<T>& whole, const SharedStorage<T>& matrix) {
  using Role = typename Ingredients<T>::Role;
  std::optional<DenseMatrix<T>> vectors;
  if (ranks_.all(options_.preconditioner == Preconditioner::gamg)) {
    vectors.emplace(near_null_space(*whole.hints));
    if (!options_.block_size) options_.block_size = whole.hints->block_size();
  }
  if (matrix->cols() == 0) return;
  const Context& context = matrix->context();
  if (was_named_ && iterates_in_subdomains(options_)) {
    solver_.emplace(handle_on(matrix), options_);
    if (vectors) solver_->set_near_null_space(*vectors);
    // The outer method needs only an approximation, so it is no failure if this stops short.
    solves_.emplace(RowLayout::even(context, matrix->rows()), RowLayout::even(context, matrix->rows()),
                    [this](const Vector<T>& b, Vector<T>& x) { std::ignore = solver_->solve(b, x); });
    return;
  }
  hints_.emplace(RowLayout::even(context, std::min(matrix->rows(), matrix->cols())));
  if (vectors) hints_->set_near_null_space(window_of(*vectors));
  preconditioning_.emplace(Ingredients<T>{*options_.preconditioner, matrix, nullptr,
                                          whole.role == Role::factor ? Role::factor : Role::other,
                                          whole.is_singular, nullptr, &*hints_},
                           options_);
}

template <class T>
std::string SubdomainSolves<T>::first_of(std::string text) const {
  const int first = ranks_.first_rank_where(!text.empty());
  if (first == ranks_.size()) return {};
  ranks_.broadcast(text, first);
  if (is_gathered_ || ranks_.size() == 1) return text;
  return fmt::format("in rank {}'s subdomain, whose row 0 is the matrix's row {}, {}", first,
                     plan().ghosts().layout.first_row_of(first), text);
}

template <class T>
void SubdomainSolves<T>::set_values(const Csr<V>& /*matrix*/) {
  if (subdomain_) subdomain_->follow_values();
  if (const std::optional<Reuse> reuse = outer_options_.multigrid.reuse) {
    options_.multigrid.reuse = reuse;
    if (solver_) solver_->set_reuse(*reuse);
  }
  kept_operators_ = ranks_.all(!preconditioning_ || preconditioning_->follow_values(method_, nullptr));
  const Operator<V>* inner = solves_ ? &*solves_ : preconditioning_ ? preconditioning_->inverse() : nullptr;
  schwarz_->set_inverse(inner, !solves_ && !preconditioning_);

  const FactorisationError* error = preconditioning_ ? preconditioning_->error() : nullptr;
  Fault own = error != nullptr ? Fault::of(std::make_exception_ptr(*error)) : Fault{};
  if (error != nullptr) own.type.column = plan().ghosts().global(error->column());
  if (const std::string message = first_of(own.message); !message.empty()) {
    const std::vector<Fault::Type> types = ranks_.all_gather(own.type);
    const auto failed = std::ranges::find(types, Fault::Kind::factorisation, &Fault::Type::kind);
    throw FactorisationError(message, failed->cause, failed->column);
  }
  remark_ = first_of(preconditioning_ ? preconditioning_->own_remark() : "");
  if (was_named_ || ranks_.size() == 1) return;
  remark_ = (is_gathered_ ? "the matrix was gathered on one rank" : "each rank factors its own block") +
            (remark_.empty() ? "" : "; " + remark_);
}

template <class T>
void SubdomainSolves<T>::reserve(int columns) {
  if (preconditioning_) preconditioning_->reserve(columns);
  schwarz_->reserve(columns);
}

template <class T>
std::string SubdomainSolves<T>::describe() const {
  return title_ + (solver_ ? solver_->view() : preconditioning_ ? preconditioning_->describe_inverse() : "");
}

#define RV_INSTANTIATE(T) template class SubdomainSolves<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
