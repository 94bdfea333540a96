// A solver's solve: one attempt after another, until the ladder or the right-hand sides run out.

#include <fmt/core.h>

#include "factor/panels.hpp"
#include "solver/options.hpp"
#include "solver/solver_state.hpp"

namespace resolvent::detail {

namespace {

/// Counts each column's iterations on from its earlier attempts, whose last one was shown already.
Watchers counting_on(Watchers watchers, const std::vector<Index>& earlier) {
  const auto counted_on = [earlier](Iterate iterate) {
    iterate.iteration += earlier[iterate.column];
    return iterate;
  };
  if (watchers.monitor) {
    watchers.monitor = [counted_on, show = watchers.monitor](const Iterate& iterate) {
      if (iterate.iteration > 0) show(counted_on(iterate));
    };
  }
  if (watchers.heartbeat) {
    watchers.heartbeat = [counted_on, beat = watchers.heartbeat](const Iterate& iterate) {
      return beat(counted_on(iterate));
    };
  }
  return watchers;
}

}  // namespace

template <class T>
ResidualMeter<Native<T>> SolverState<T>::residual_meter() const {
  return {matrix_->checked(), tests_error() ? conditioning_.equilibration().weights() : RowWeights{},
          matrix_->rows(),    products_.exact_adjoint,
          products_.norm,     workspace_->gradient()};
}

template <class T>
MethodFacts<Native<T>> SolverState<T>::method_facts() {
  using Strength = typename MethodFacts<V>::Strength;
  const Method method = recipe_->method;
  const Preconditioner kind = recipe_->preconditioner;
  const Operator<V>* inverse = workspace_->inverse();
  const bool is_diagonal = inverse == nullptr || inverse->divisors() != nullptr;
  Strength strength = is_diagonal                    ? Strength::weak
                      : kind == Preconditioner::gamg ? Strength::multigrid
                                                     : Strength::local;
  if (is_direct(kind)) strength = Strength::complete;
  if (preconditioner_matrix_ || users_preconditioner_ || method == Method::lsqr) strength = Strength::unknown;
  const bool takes_it_for_hermitian =
      method == Method::cg || method == Method::fcg || method == Method::minres;
  return {.strength = strength,
          .inverse = is_diagonal ? nullptr : inverse,
          .products = method == Method::bcgs ? 2 : 1,
          .is_hermitian =
              [this, takes_it_for_hermitian] {
                return takes_it_for_hermitian || findings_->traits().is_hermitian;
              },
          .is_a_trial = !fixed_preconditioner() && recipe_->budget != Recipe::unlimited};
}

/// If the preconditioner failed, the solve only measures the residual of the x that it starts from.
template <class T>
CheckedSolve<Native<T>> SolverState<T>::checked_solve(Index iterations_left, const Watchers& watchers) {
  const bool has_failed = preconditioning_->failure().has_value();
  const MethodFacts<V> facts = method_facts();
  const bool is_complete = facts.strength == MethodFacts<V>::Strength::complete;
  return {.meter = residual_meter(),
          .method = workspace_->iteration(),
          .rules = {relative_tolerance_, absolute_tolerance_,
                    has_failed ? 0 : std::min(iterations_left, recipe_->budget), epsilon<V>,
                    tests_error() ? Criterion::error : Criterion::residual, products_.norm, recipe_->pace,
                    is_complete || recipe_->method == Method::preonly, is_complete, has_failed},
          .use_initial_guess = options_.use_initial_guess || recipe_->resumes,
          .conditioning = conditioning_,
          .facts = facts,
          .steering = workspace_->steering(),
          .left_preconditioner = workspace_->preconditions_on_the_left() ? workspace_->inverse() : nullptr,
          .watchers = watchers,
          .null_space = null_space_.get(),
          .beyond_range = beyond_range_.get(),
          .projected_rhs = workspace_->projected_rhs()};
}

template <class T>
Report SolverState<T>::report_of(const Verdict& verdict, Index iterations_left) const {
  Report report{*verdict.reason(), verdict.iterations(),    verdict.relative_residual(),
                recipe_->method,   recipe_->preconditioner, backend().device()};
  report.options = recipe_->options();
  report.estimated_error = verdict.estimated_error();
  if (report.reason == StopReason::iteration_limit && report.iterations < iterations_left)
    report.reason = StopReason::too_slow;
  if (!report.converged() && report.reason != StopReason::interrupted &&
      report.reason != StopReason::not_finite)
    report.reason = preconditioning_->failure().value_or(report.reason);
  report.detail = preconditioning_->remark();
  const auto add = [&](const std::string& remark) {
    if (!remark.empty()) report.detail += (report.detail.empty() ? "" : "; ") + remark;
  };
  add(remark_on_success(verdict));
  const std::optional<double>& slope = verdict.residual().slope;
  if (slope && report.relative_residual > relative_tolerance_ && !preconditioning_->failure())
    add(fmt::format("least squares: ‖Aᴴr‖ / (‖A‖ ‖r‖) = {:.2e}", *slope));
  if (backend().is_accelerator() && preconditioning_->is_factored_on_host() && !preconditioning_->failure())
    add("the factors were computed on the host");
  return report;
}

/// Jacobi's short trial, and the limit of a solve that the user named in full, need no explaining.
template <class T>
Diagnosis SolverState<T>::diagnosis_of(const Report& report, const Verdict& verdict, const V* b, const V* x,
                                       bool is_first) {
  const bool is_plain =
      (report.reason == StopReason::too_slow && is_first) ||
      (report.reason == StopReason::iteration_limit && !ladder_->has_choice() && matrix_->storage());
  if (report.converged() || report.reason == StopReason::interrupted) return {};
  if (is_plain) return diagnose(verdict);
  const Diagnosis found = diagnose<V>({residual_meter(), matrix_->row_layout(), matrix_->column_layout(), b,
                                       x, verdict, report.method, beyond_range_ != nullptr,
                                       [&] { return findings_->traits().is_hermitian; }});
  const bool is_chosen = !fixed_preconditioner() && report.method != Method::lsqr;
  return is_chosen && preconditioning_->failure() == StopReason::singular &&
                 found.cause != Diagnosis::Cause::no_solution
             ? diagnose_lost_pivot(report.detail)
             : found;
}

/// Whether complete factors, if they are cheap, might confirm or improve a success that has few digits.
template <class T>
bool SolverState<T>::factors_may_add_digits() const {
  return matrix_->rows() == matrix_->cols() && !fixed_preconditioner() &&
         !is_direct(recipe_->preconditioner) && !conditioning_.factors_add_nothing &&
         !conditioning_.equilibration().structure().rows_sum_to_zero;
}

/// Runs the recipe on the open columns, neighbours together. Returns the setback of the worst that stays
/// open.
template <class T>
std::optional<Setback> SolverState<T>::attempt(const Panel& panel, std::span<Escalation<V>> columns,
                                               bool is_first) {
  std::optional<Setback> worst;
  bool has_solved = false;
  for (int first = 0, last = 0; first < panel.b.count; first = ++last) {
    std::vector<Index> earlier;
    for (; last < panel.b.count && columns[last].is_open(); ++last)
      earlier.push_back(columns[last].iterations());
    if (last == first) continue;
    const Index left = options_.max_iterations - std::ranges::max(earlier);
    const Watchers watchers = watchers_.for_panel(panel.first_column + first, options_, ranks());
    const std::vector<Verdict> verdicts =
        checked_solve(left, is_first ? watchers : counting_on(watchers, earlier))(
            {panel.b[first], panel.b.stride, last - first}, {panel.x[first], panel.x.stride, last - first});
    for (int j = first; j < last; ++j) {
      const Verdict& verdict = verdicts[j - first];
      const Report report = report_of(verdict, left);
      const Diagnosis diagnosis = diagnosis_of(report, verdict, panel.b[j], panel.x[j], is_first);
      conditioning_.is_suspect |=
          report.reason == StopReason::singular || diagnosis.cause == Diagnosis::Cause::singular;
      const bool is_second_opinion = columns[j].has_provisional_success();
      const bool lacks_digits = report.converged() && verdict.estimated_error() > verdict.allowed_error();
      conditioning_.factors_add_nothing |= is_second_opinion && is_direct(recipe_->preconditioner) &&
                                           report.reason != StopReason::interrupted &&
                                           (lacks_digits || !report.converged());
      const bool is_provisional = lacks_digits && !is_second_opinion && factors_may_add_digits();
      columns[j].record(*recipe_, report, verdict, diagnosis, is_provisional);
      has_solved |= report.converged() && !(is_second_opinion && lacks_digits);
      if (!columns[j].is_open()) continue;
      const Index iterations = std::max(report.iterations, worst ? worst->iterations : 0);
      if (!worst || verdict.worst_residual() > worst->relative_residual) {
        worst = {report.reason, 0, verdict.worst_residual(), preconditioning_->failure().has_value(),
                 diagnosis.is_at_rounding_level || is_provisional || is_second_opinion};
      }
      worst->iterations = iterations;
    }
  }
  if (has_solved) ladder_->note_success();
  return worst;
}

template <class T>
std::vector<Report> SolverState<T>::solve_panel(const Panel& panel, int width) {
  const Index size = matrix_->column_layout().local_rows();
  const bool keeps_guesses = options_.use_initial_guess && ladder_->has_choice();
  if (keeps_guesses && guesses_.size() < size * width) guesses_ = Buffer<V>(backend(), size * width);
  std::vector<Escalation<V>> columns;
  for (int j = 0; j < panel.b.count; ++j) {
    V* guess = keeps_guesses ? guesses_.data() + j * size : nullptr;
    if (guess != nullptr) backend().copy(guess, panel.x[j], {size * Index{sizeof(V)}}, Direction::on_device);
    columns.emplace_back(backend(), panel.x[j], size, guess);
  }

  for (auto setback = attempt(panel, columns, true); setback; setback = attempt(panel, columns, false)) {
    if (!set_up([&] { return ladder_->next(*setback); }, width)) break;
    for (Escalation<V>& column : columns) {
      if (column.is_open()) column.prepare_for(*recipe_);
    }
  }
  std::vector<Report> reports;
  reports.reserve(columns.size());
  for (Escalation<V>& column : columns) {
    Report& report = reports.emplace_back(column.finish(ladder_->has_choice()));
    if (!report.converged() && report.reason != StopReason::interrupted && !ladder_->obstacle().empty())
      report.detail += (report.detail.empty() ? "" : "; ") + ladder_->obstacle();
  }
  return reports;
}

template <class T>
void SolverState<T>::require_operands(const Window& b, const Window& x) const {
  const RowLayout& rows = matrix_->row_layout();
  const RowLayout& cols = matrix_->column_layout();
  if (!ranks().is_alone() || b.is_distributed() || x.is_distributed()) {
    require_layout("solve", "b", b.row_layout(), rows);
    require_layout("solve", "x", x.row_layout(), cols);
  }
  const SharedStorage<T> storage = matrix_->storage();
  require_system(matrix_->context().local(), rows.local_rows(), cols.local_rows(),
                 storage ? &window_of(storage->values()) : nullptr, b.local(), x.local());
}

template <class T>
std::vector<DeviceAccess<const T>> SolverState<T>::guard_values() const {
  std::vector<DeviceAccess<const T>> guards;
  for (const SystemMatrix<T>* matrix : {matrix_.get(), preconditioner_matrix_.get()}) {
    if (matrix != nullptr) follow_operands(matrix->storage(), matrix->split());
    if (matrix != nullptr && matrix->storage()) guards.push_back(matrix->storage()->read_values());
    if (matrix != nullptr && matrix->split()) guards.push_back(matrix->split()->off_rank()->read_values());
  }
  return guards;
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x) {
  return together([&] { return solve_columns(b, x, 1); });
}

template <class T>
std::vector<Report> SolverState<T>::solve_columns(const Window& b, const Window& x, double tolerance_share) {
  require_operands(b, x);
  if (b.cols() == 0) return {};

  const auto guards = guard_values();
  const auto width =
      static_cast<int>(std::min<Index>(widest_panel(ranks().max(std::max(b.rows(), x.rows()))), b.cols()));
  const auto first_recipe = [&] { return std::optional(ladder_->first(*findings_)); };
  const Stopwatch stopwatch;
  relative_tolerance_ = tolerance_share * relative_tolerance<RealOf<V>>(options_);
  absolute_tolerance_ = tolerance_share * options_.absolute_tolerance;
  setup_seconds_ = 0;
  // An operator has no version, but what is known of its conditioning must not outlive a change.
  if (versions_ && tests_error() && !matrix_->storage() &&
      !conditioning_.equilibration().is_current(matrix_->checked()))
    versions_.reset();
  set_up(first_recipe, width);

  const Timed timed(backend(), "solve");
  const Lease b_lease = b.lease(Memory::device, Intent::read);
  const Lease x_lease =
      x.lease(Memory::device, options_.use_initial_guess ? Intent::modify : Intent::overwrite);
  std::vector<Report> reports;
  for (Index first = 0; first < b.cols(); first += width) {
    if (first > 0) set_up(first_recipe, width);
    const Panel panel{panel_of<const V>(b_lease, b, first, width), panel_of<V>(x_lease, x, first, width),
                      first};
    std::ranges::move(solve_panel(panel, width), std::back_inserter(reports));
  }
  const double solve_seconds = stopwatch.seconds() - setup_seconds_;
  for (Report& report : reports) {
    report.setup_seconds = setup_seconds_;
    report.solve_seconds = solve_seconds;
    if (options_.print_reason && ranks().rank() == 0) fmt::print("{}\n", to_string(report));
  }
  if (options_.print_view && ranks().rank() == 0) fmt::print("{}", view());
  return reports;
}

#define RV_INSTANTIATE(T)                                                             \
  template void SolverState<T>::require_operands(const Window&, const Window&) const; \
  template std::vector<DeviceAccess<const T>> SolverState<T>::guard_values() const;   \
  template std::vector<Report> SolverState<T>::solve(const Window&, const Window&);   \
  template std::vector<Report> SolverState<T>::solve_columns(const Window&, const Window&, double);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
