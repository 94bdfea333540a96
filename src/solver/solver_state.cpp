// A solver's set-up.

#include "solver/solver_state.hpp"

#include "solver/check/probes.hpp"

namespace resolvent::detail {

template <class T>
std::pair<Index, Index> SolverState<T>::versions() const {
  const auto version_of = [](const auto& matrix) { return matrix ? matrix->version() : 0; };
  return {version_of(matrix_), version_of(preconditioner_matrix_)};
}

template <class T>
auto SolverState<T>::current_products() -> Products {
  if (preconditioning_->reduction() != nullptr) return {preconditioning_->reduction()};
  if (recipe_->method == Method::preonly)
    return {&matrix_->exact()};  // It has too few products to pay for packing.
  if (recipe_->method != Method::lsqr) return {&matrix_->packed()};
  SystemMatrix<T>& adjoint = matrix_->adjoint();
  if (matrix_->rows() <= matrix_->cols()) return {&matrix_->packed(), &adjoint.packed()};
  return {&matrix_->packed(), &adjoint.packed(), &adjoint.exact(), matrix_->norm()};
}

/// The workspace, with its graphs, survives only if every operator that it refers to does.
template <class T>
void SolverState<T>::follow_values() {
  std::unique_ptr<Workspace<V>> kept = std::move(workspace_);
  versions_.reset();
  is_built_ = false;
  if (kept && !(kept->iteration().outlives_values() && preconditioning_->updates_in_place())) kept.reset();
  if (!ranks().all(matrix_->follow_values())) kept.reset();
  if (preconditioner_matrix_) preconditioner_matrix_->follow_values();
  findings_.emplace(*matrix_, preconditioner_matrix_.get());

  if (tests_error() || null_space_ || beyond_range_) {
    const bool is_square = matrix_->rows() == matrix_->cols();
    const bool shows_own_fields = matrix_->storage() || !preconditioner_matrix_;
    const auto is_definite = [this, shows_own_fields] {
      return (shows_own_fields ? findings_->traits() : *findings_->other_traits()).looks_definite;
    };
    const SystemMatrix<T>& entries = shows_own_fields ? *matrix_ : *preconditioner_matrix_;
    conditioning_.follow_values(matrix_->checked(), {is_square ? entries.blocks() : nullptr, is_definite});
  }
  if (null_space_ || beyond_range_)
    require_null_spaces(matrix_->checked(), conditioning_.equilibration(), null_space_.get(),
                        beyond_range_.get());
  const std::optional<RowWeights> weights =
      tests_error() ? conditioning_.equilibration().steering_weights() : std::nullopt;
  if (kept && !ranks().all(kept->weights() == weights)) kept.reset();
  if (weights.has_value() != steering_weights_.has_value()) {
    preconditioning_.reset();  // The red-black reduction takes no weights.
    recipe_.reset();
  }
  steering_weights_ = weights;

  if (!ladder_) ladder_.emplace(brief());
  workspace_ = std::move(kept);
  versions_ = versions();
}

/// Frees what the last recipe built, unless this one needs it too.
template <class T>
void SolverState<T>::adopt(Recipe recipe) {
  const bool shares = ranks().all(recipe_ && recipe_->shares_preconditioner(recipe));
  if (!shares || recipe_->method != recipe.method || recipe_->restart != recipe.restart) {
    workspace_.reset();
    conditioning_.method = {};
    if (!shares) preconditioning_.reset();
    is_built_ = false;
    active_ = recipe.added_to(options_);
  }
  recipe_ = std::move(recipe);
}

template <class T>
void SolverState<T>::build(int columns) {
  std::unique_ptr<Workspace<V>> kept = std::move(workspace_);
  if (kept && kept->columns() != columns) kept.reset();
  if (!is_built_) {
    const Buffer<V> diagonal = findings_->take_diagonal();
    if (!preconditioning_)
      preconditioning_.emplace(ingredients(recipe_->preconditioner, recipe_->method), active_);
    if (!preconditioning_->follow_values(recipe_->method, diagonal.data())) kept.reset();
    products_ = current_products();
    is_built_ = true;
  }
  workspace_ = kept ? std::move(kept) : make_workspace(columns);
}

template <class T>
auto SolverState<T>::make_workspace(int columns) const -> std::unique_ptr<Workspace<V>> {
  matrix_->reserve(columns);
  preconditioning_->reserve(columns);
  return std::make_unique<Workspace<V>>(
      IterationPlan<V>{.method = recipe_->method,
                       .options = active_,
                       .columns = columns,
                       .matrix = *products_.iterated,
                       .adjoint = products_.iterated_adjoint,
                       .inverse = preconditioning_->inverse(),
                       .reduction = preconditioning_->reduction(),
                       .null_space = null_space_.get(),
                       .beyond_range = beyond_range_.get(),
                       .weights = steering_weights_,
                       .is_least_squares = products_.exact_adjoint != nullptr,
                       .preconditions_rows = preconditions_rows()});
}

/// Where the ladder chose a preconditioner that does not fit in memory, or that refuses the matrix, it
/// chooses again.
template <class T>
bool SolverState<T>::set_up(const std::function<std::optional<Recipe>()>& choose, int columns) {
  const Stopwatch stopwatch;
  std::optional<Timed> timed;
  const auto begin_work = [&] {
    if (!timed) timed.emplace(backend(), "solver set-up");
  };
  if (versions_ != versions()) {
    begin_work();
    follow_values();
  }
  std::optional<Recipe> recipe = choose();
  while (recipe) {
    adopt(*recipe);
    if (is_built_ && workspace_ && workspace_->columns() == columns) break;
    begin_work();
    const bool is_dispensable =
        !fixed_preconditioner() && !recipe->stands_alone && recipe->preconditioner > Preconditioner::jacobi;
    const auto pass_over = [&](const Error& error) {
      workspace_.reset();
      preconditioning_.reset();
      matrix_->forget_products();
      is_built_ = false;
      recipe = ladder_->pass_over(error.what());
    };
    ranks().agree();
    try {
      ranks().together([&] { build(columns); });
    } catch (const OutOfMemoryError& error) {
      if (!is_dispensable) throw;
      pass_over(error);
    } catch (const InputError& error) {
      if (!is_dispensable) throw;
      pass_over(error);
    }
  }
  if (timed) {
    backend().wait();
    setup_seconds_ += stopwatch.seconds();
  }
  return recipe.has_value();
}

#define RV_INSTANTIATE(T) \
  template bool SolverState<T>::set_up(const std::function<std::optional<Recipe>()>&, int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
