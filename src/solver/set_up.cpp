#include "solver/set_up.hpp"

namespace resolvent::detail {

namespace {

/// A named preconditioner's properties are those that it would have under CG, which is chosen only if they
/// suit.
template <class T>
Constraints constraints_of(const SolverInputs<T>& inputs) {
  SolverOptions options = inputs.options();
  options.preconditioner = inputs.fixed_preconditioner();
  const MatrixSource<T>& matrix = inputs.matrix();
  const MatrixSource<T>* other = inputs.preconditioner_matrix();
  const Index entries = std::max(matrix.entries(), other != nullptr ? other->entries() : 0);
  return {.method = options.method,
          .preconditioner = options.preconditioner,
          .is_from_other = other != nullptr,
          .side = options.side,
          .may_lengthen_restart = options.gmres_restart == SolverOptions{}.gmres_restart,
          .max_iterations = options.max_iterations,
          .size = {matrix.rows(), entries, sizeof(T), is_complex<Native<T>>, matrix.ranks().size()},
          .cols = matrix.cols(),
          .is_single = std::is_same_v<Real<T>, float>,
          .tests_error = inputs.tests_error(),
          .has_fields = !inputs.hints().fields().empty(),
          .has_edge_mesh = inputs.hints().edge_mesh != nullptr,
          .block_size = options.block_size,
          .properties = options.preconditioner ? std::optional(properties_of(options, {.hermitian = true}))
                                               : std::nullopt,
          .chooses_factors = inputs.leaves_factors_open()};
}

/// All ranks must make the same choice, and the slowest sets the pace.
Constraints with_common_rates(Constraints own, Backend& backend, const Communicator& ranks) {
  own.rates = rates_of(backend);
  if (own.preconditioner) return own;
  const auto least = [&](double rate) { return static_cast<double>(-ranks.max(-static_cast<Index>(rate))); };
  own.rates = {least(own.rates.bytes_per_second), least(own.rates.operations_per_second),
               1 / least(1 / own.rates.seconds_per_launch), own.rates.is_accelerator};
  return own;
}

/// Whether the method, or the kind of factors, takes the matrix to be Hermitian.
bool assumes_hermitian(std::optional<Method> method, std::optional<Preconditioner> kind) {
  const auto factors = kind ? type_of(*kind).factors : std::nullopt;
  if (method && type_of(*method).demands.normal_equations) return false;
  return (method && type_of(*method).needs_hermitian) ||
         (factors && factors->matrix != FactorTraits::Matrix::general);
}

/// Whether the named preconditioner is stronger for a Hermitian matrix, whatever method is chosen for it.
bool gains_from_symmetry(const SolverOptions& options) {
  return options.preconditioner && type_of(*options.preconditioner).gains_from_symmetry && !options.method;
}

/// Whether the solve may come to assume that, and all that the user gave holds for a decoupled matrix too.
template <class T>
bool may_decouple(const SolverInputs<T>& inputs) {
  if (!inputs.matrix().storage() || !inputs.is_square() || !inputs.builds_from_own_matrix() ||
      inputs.null_spaces().own != nullptr || inputs.null_spaces().of_adjoint != nullptr ||
      inputs.options().side == Side::left)
    return false;
  const Constraints given = constraints_of(inputs);
  return assumes_hermitian(given.method, given.preconditioner) || given.chooses_factors ||
         gains_from_symmetry(inputs.options()) ||
         (!given.method && (!given.properties || given.properties->keeps_symmetry));
}

}  // namespace

template <class T>
SetUp<T>::SetUp(const SolverInputs<T>& inputs)
    : inputs_(inputs),
      planner_(with_common_rates(constraints_of(inputs), inputs.backend(), inputs.ranks())) {}

template <class T>
void SetUp<T>::drop_workspaces() {
  plain_.drop_workspace();
  adjoint_.drop_workspace();
}

template <class T>
void SetUp<T>::drop_tree() {
  plain_.forget_method();
  adjoint_.forget_method();
  tree_.reset();
  tree_is_current_ = false;
}

/// A basis is no longer than the limit on iterations.
template <class T>
void SetUp<T>::follow_limit(Index old_limit) {
  const Index limit = inputs_.options().max_iterations;
  if (std::min(limit, active_.gmres_restart) != std::min(old_limit, active_.gmres_restart)) drop_workspaces();
  active_.max_iterations = limit;
  planner_.set_max_iterations(limit);
}

template <class T>
void SetUp<T>::look_for_changes(Orientation orientation) {
  if (orientation == Orientation::adjoint && adjoint_.is_current() && versions_ == inputs_.versions())
    inputs_.matrix().renew_adjoint();
  const bool has_plain = plain_.is_current() && (orientation == Orientation::plain || !adjoint_.is_current());
  if (versions_ && (has_plain ? plain_ : adjoint_).has_changed_unseen()) versions_.reset();
}

template <class T>
void SetUp<T>::follow_values() {
  versions_.reset();
  tree_is_current_ = false;
  plain_.outdate();
  adjoint_.outdate();
  if (tree_ && !tree_->updates_in_place()) drop_workspaces();
  bool kept_products = inputs_.matrix().follow_values();
  if (MatrixSource<T>* other = inputs_.preconditioner_matrix()) kept_products &= other->follow_values();
  if (!inputs_.ranks().all(kept_products)) drop_workspaces();
  // While its Dirichlet rows are taken out, A itself is taken to stay unsymmetric.
  const bool keeps_survey = planner_.note_new_values();
  const bool was_decoupled = inputs_.ranks().all(decoupled_.has_value());
  const auto survey_anew = [&] { survey_.emplace(inputs_.matrix(), inputs_.preconditioner_matrix()); };
  if (!keeps_survey && !was_decoupled) survey_anew();
  decouple_dirichlet_rows();
  if (was_decoupled && !decoupled_) survey_anew();
  versions_ = inputs_.versions();
}

/// With no choice to make, only the first values are searched for such rows.
template <class T>
void SetUp<T>::decouple_dirichlet_rows() {
  const Communicator& ranks = inputs_.ranks();
  const bool may_probe = planner_.has_choice() || !candidate_ || ranks.any(has_decoupled_);
  // A choice needs the probe for symmetry anyway, and else the search for the rows is the cheaper test.
  const auto is_unsymmetric_with_such_rows = [&] {
    if (planner_.has_choice() && survey_->traits().is_hermitian) return false;
    return inputs_.matrix().has_diagonal_rows() && !survey_->traits().is_hermitian;
  };
  const bool is_new = !ranks.all(decoupled_.has_value());
  if (may_probe && may_decouple(inputs_) && (!is_new || is_unsymmetric_with_such_rows())) {
    if (is_new) {
      drop_tree_of_decoupled();
      decoupled_.emplace(inputs_.matrix());
      has_decoupled_ = true;
    }
    const bool kept_products = ranks.all(decoupled_->follow_values());
    if (!is_new && (!kept_products || (tree_ && !tree_->updates_in_place()))) drop_workspaces();
    const auto& traits = decoupled_survey_.emplace(decoupled_->source(), nullptr).traits();
    if (traits.looks_definite || (traits.is_hermitian && gains_from_symmetry(inputs_.options()))) {
      if (tree_ && decoupled_for_candidate() != nullptr && &tree_->matrix() != &decoupled_->source())
        drop_tree();
      return;
    }
  }
  drop_tree_of_decoupled();
  decoupled_survey_.reset();
  decoupled_.reset();
}

template <class T>
void SetUp<T>::drop_tree_of_decoupled() {
  if (decoupled_ && tree_ && &tree_->matrix() == &decoupled_->source()) drop_tree();
}

/// Any other candidate runs on A itself, as it would if the user had named it.
template <class T>
const DecoupledMatrix<T>* SetUp<T>::decoupled_for_candidate() const {
  const bool is_wanted =
      !candidate_->stands_alone &&
      (assumes_hermitian(active_.method, active_.preconditioner) || gains_from_symmetry(inputs_.options()));
  return decoupled_ && is_wanted ? &*decoupled_ : nullptr;
}

template <class T>
void SetUp<T>::forget_products() {
  inputs_.matrix().forget_products();
  if (decoupled_) decoupled_->source().forget_products();
}

/// Alone, the preconditioner serves another library, whose method is the one that the user named, if any.
template <class T>
NodeInputs<T> SetUp<T>::root_inputs() const {
  SolverOptions options = active_;
  if (candidate_->stands_alone) options.method = inputs_.options().method;
  NodeInputs<T> root = inputs_.for_root(std::move(options));
  if (const auto* decoupled = decoupled_for_candidate()) root.matrix = &decoupled->source();
  root.demands.linear = root.demands.linear || candidate_->stands_alone;
  root.is_singular = root.is_singular || candidate_->is_for_singular;
  return root;
}

/// Frees what the last candidate built, unless this one needs it too.
template <class T>
void SetUp<T>::adopt(Candidate candidate) {
  const bool is_same = inputs_.ranks().all(candidate_ && candidate_->has_options_of(candidate));
  candidate_ = std::move(candidate);
  if (is_same) return;
  active_ = candidate_->added_to(inputs_.options());
  plain_.forget_method();
  adjoint_.forget_method();
  if (!inputs_.ranks().all(tree_ && tree_->serves(root_inputs()))) drop_tree();
}

template <class T>
void SetUp<T>::build(int columns) {
  for (OrientedSystem<T>* one :
       {&plain_, &adjoint_}) {  // Room for more columns moves the buffers that both use.
    if (one->workspace() != nullptr && one->workspace()->columns() < columns) one->drop_workspace();
  }
  if (!tree_) tree_.emplace(root_inputs());
  if (!tree_is_current_ && !tree_->follow_values()) drop_workspaces();
  tree_is_current_ = true;
  inputs_.matrix().release_diagonal();
  if (MatrixSource<T>* other = inputs_.preconditioner_matrix()) other->release_diagonal();
  if (decoupled_) decoupled_->source().release_diagonal();
  system().build(active_, *tree_, decoupled_for_candidate(), columns);
}

/// The rank that factors tells the others the size. False if the planner has not admitted it.
template <class T>
bool SetUp<T>::build_if_admitted(int columns) {
  const Communicator& ranks = inputs_.ranks();
  const auto build_together = [&] { ranks.together([&] { build(columns); }); };
  if (!candidate_->most_seconds) {
    build_together();
    return true;
  }
  FactorSize size;
  const FactorWatch::Reviewing reviewing(inputs_.factor_watch(), [&](const FactorSize& announced) {
    if (size.entries == 0 && !planner_.admits(size = announced))
      throw InputError("the factors would take too long");
  });
  const auto is_admitted = [&] {
    size = {ranks.total(size.entries), ranks.total(size.operations)};
    if (size.entries > 0) planner_.note_size(size);
    return size.entries == 0 || planner_.admits(size);
  };
  try {
    build_together();
  } catch (const InputError&) {
    if (is_admitted()) throw;
    return false;
  }
  return is_admitted();
}

/// Where the planner chose a preconditioner that does not fit in memory, or that refuses the matrix, it
/// chooses again.
template <class T>
bool SetUp<T>::prepare(Orientation orientation, int columns, const Choose& choose) try {
  const Stopwatch stopwatch;
  std::optional<Timed> timed;
  const auto begin_work = [&] {
    if (!timed) timed.emplace(inputs_.backend(), "solver set-up");
  };
  orientation_ = orientation;
  const bool has_new_values = versions_ != inputs_.versions();
  if (has_new_values || !system().is_current()) {
    begin_work();
    if (has_new_values) follow_values();
    system().follow_values(*survey_);
  }
  std::optional<Candidate> candidate = choose();
  while (candidate) {
    adopt(*candidate);
    if (system().is_built(columns)) break;
    begin_work();
    const bool is_chosen = inputs_.leaves_factors_open() ? candidate->preconditioner != Preconditioner::lu
                                                         : !inputs_.fixed_preconditioner();
    const bool is_dispensable =
        is_chosen && !candidate->stands_alone && !type_of(candidate->preconditioner).properties.is_diagonal();
    const auto pass_over = [&](const Error& error) {
      drop_tree();
      forget_products();
      candidate = planner_.pass_over(error.what());
    };
    inputs_.ranks().agree();
    try {
      if (build_if_admitted(columns)) continue;
      drop_tree();
      forget_products();
      candidate = planner_.put_off();
    } catch (const OutOfMemoryError& error) {
      if (!is_dispensable || inputs_.leaves_factors_open()) throw;  // LU would need more still.
      pass_over(error);
    } catch (const InputError& error) {
      if (!is_dispensable) throw;
      pass_over(error);
    }
  }
  if (timed) {
    inputs_.backend().wait();
    seconds += stopwatch.seconds();
  }
  return candidate.has_value();
} catch (...) {
  drop_workspaces();
  throw;
}

template <class T>
void SetUp<T>::prepare_first(Orientation orientation, int panel, Index columns) {
  const auto choose = [&] {
    const bool floats = inputs_.null_spaces().own == nullptr &&
                        system().conditioning.equilibration().structure().rows_sum_to_zero;
    return std::optional(
        planner_.first(survey(), {columns, panel, relative_tolerance<Real<T>>(inputs_.options()), floats}));
  };
  if (prepare(orientation, panel, choose)) planner_.note_set_up();
}

/// On several ranks the error has left each rank's tree at another stage.
template <class T>
bool SetUp<T>::unless_interrupted(const std::function<void()>& prepare) {
  const Stopwatch stopwatch;
  try {
    prepare();
    return true;
  } catch (const InterruptedError&) {
    seconds += stopwatch.seconds();
    if (inputs_.ranks().is_alone()) return false;
    drop_tree();
    forget_products();
    if (MatrixSource<T>* other = inputs_.preconditioner_matrix()) other->forget_products();
    return false;
  }
}

template <class T>
void SetUp<T>::prepare_preconditioner(Orientation orientation, int columns) {
  prepare(orientation, columns, [&] {
    const auto fixed = inputs_.fixed_preconditioner();
    return std::optional(Candidate{.method = Method::preonly,
                                   .preconditioner = fixed ? *fixed : planner_.likeliest(*survey_),
                                   .stands_alone = true});
  });
}

#define RV_INSTANTIATE(T) template class SetUp<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
