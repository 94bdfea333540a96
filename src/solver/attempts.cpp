#include "solver/attempts.hpp"

#include <fmt/core.h>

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

/// While it lives, inner solves call the heartbeat too, with the outer solve's last state.
class SharedHeartbeat {
 public:
  SharedHeartbeat(Interruption& interruption, Watchers watchers)
      : interruption_(interruption), watchers_(std::move(watchers)) {
    if (!watchers_.heartbeat) return;
    interruption_ = Interruption([this, beat = watchers_.heartbeat] { return beat(last_); });
    watchers_.heartbeat = [this, beat = watchers_.heartbeat](const Iterate& iterate) {
      return !interruption_.is_raised() && beat(last_ = iterate);
    };
  }
  SharedHeartbeat(const SharedHeartbeat&) = delete;
  SharedHeartbeat& operator=(const SharedHeartbeat&) = delete;
  ~SharedHeartbeat() { interruption_ = Interruption(); }

  const Watchers& watchers() const { return watchers_; }

 private:
  Interruption& interruption_;
  Watchers watchers_;
  Iterate last_;
};

}  // namespace

template <class T>
Attempts<T>::Attempts(SetUp<T>& set_up, const Panel& panel, double tolerance_share, Buffer<V>& guesses)
    : set_up_(set_up),
      inputs_(set_up.inputs()),
      system_(set_up.system()),
      panel_(panel),
      relative_tolerance_(tolerance_share * relative_tolerance<RealOf<V>>(inputs_.options())),
      absolute_tolerance_(tolerance_share * inputs_.options().absolute_tolerance),
      factors_added_nothing_(system_.conditioning.factors_add_nothing) {
  Backend& backend = inputs_.backend();
  const Index size = system_.matrix().column_layout().local_rows();
  const bool keeps_guesses = inputs_.options().use_initial_guess && set_up_.planner().has_choice();
  if (keeps_guesses && guesses.size() < size * panel.width) guesses = Buffer<V>(backend, size * panel.width);
  for (int j = 0; j < panel.b.count; ++j) {
    V* guess = keeps_guesses ? guesses.data() + j * size : nullptr;
    if (guess != nullptr) backend.copy(guess, panel.x[j], {size * Index{sizeof(V)}}, Direction::on_device);
    columns_.emplace_back(backend, panel.x[j], size, guess);
  }
}

/// A preconditioner that stands for another matrix says nothing of this one's inverse.
template <class T>
MethodFacts<Native<T>> Attempts<T>::method_facts() {
  const MethodType& method = type_of(set_up_.candidate().method);
  const Operator<V>* inverse = system_.workspace()->inverse();
  const bool is_diagonal = inputs_.ranks().any(inverse == nullptr || inverse->divisors() != nullptr);
  const Reach own = set_up_.tree().properties().reach;
  const bool is_for_other = !inputs_.builds_from_own_matrix() || method.demands.normal_equations;
  return {.reach = is_for_other                         ? Reach::unknown
                   : is_diagonal && own != Reach::exact ? Reach::diagonal
                                                        : own,
          .inverse = is_diagonal ? nullptr : inverse,
          .products = method.demands.normal_equations ? 1 : method.products,
          .is_hermitian =
              [this, &method] { return method.needs_hermitian || set_up_.survey().traits().is_hermitian; },
          .is_a_trial = !inputs_.fixed_preconditioner() && set_up_.candidate().budget != Candidate::unlimited,
          .has_met_null_vectors = !is_for_other && set_up_.tree().has_met_null_vectors()};
}

/// If the preconditioner failed, the solve only measures the residual of the x that it starts from.
template <class T>
CheckedSolve<Native<T>> Attempts<T>::checked_solve(Index iterations_left, const Watchers& watchers) {
  const bool has_failed = set_up_.tree().failure().has_value();
  const MethodFacts<V> facts = method_facts();
  const bool is_complete = facts.reach == Reach::exact;
  return {.meter = system_.residual_meter(),
          .method = system_.iteration(),
          .rules = {relative_tolerance_, absolute_tolerance_,
                    has_failed ? 0 : std::min(iterations_left, set_up_.candidate().budget), epsilon<V>,
                    inputs_.tests_error() ? Criterion::error : Criterion::residual, system_.matrix_norm(),
                    set_up_.candidate().rate_test,
                    is_complete || !type_of(set_up_.candidate().method).iterates, is_complete, has_failed},
          .use_initial_guess = inputs_.options().use_initial_guess || set_up_.candidate().resumes,
          .conditioning = system_.conditioning,
          .facts = facts,
          .steering = system_.workspace()->steering(),
          .left_preconditioner =
              system_.workspace()->preconditions_on_the_left() ? system_.workspace()->inverse() : nullptr,
          .watchers = watchers,
          .null_space = system_.null_spaces().own,
          .beyond_range = system_.null_spaces().of_adjoint,
          .projected_rhs = system_.workspace()->projected_rhs(),
          .detected_null_space = system_.detected_left_null_space()};
}

template <class T>
Report Attempts<T>::report_of(const Verdict& verdict, Index iterations_left) const {
  Report report{*verdict.reason(),
                verdict.iterations(),
                verdict.relative_residual(),
                set_up_.candidate().method,
                set_up_.candidate().preconditioner,
                inputs_.backend().device()};
  report.options = set_up_.candidate().options();
  report.estimated_error = verdict.estimated_error();
  report.factors = set_up_.tree().factors();
  if (report.reason == StopReason::iteration_limit && report.iterations < iterations_left)
    report.reason = StopReason::too_slow;
  if (!report.converged() && report.reason != StopReason::interrupted &&
      report.reason != StopReason::not_finite)
    report.reason = set_up_.tree().failure().value_or(report.reason);
  report.detail = set_up_.tree().remark();
  const auto add = [&](const std::string& remark) { report.detail = joined_remarks(report.detail, remark); };
  add(remark_on_success(verdict));
  const MethodType& method = type_of(report.method);
  const bool has_failed =
      !report.converged() && report.reason != StopReason::interrupted && !set_up_.tree().failure();
  if (has_failed && set_up_.tree().properties().varies && report.preconditioner != Preconditioner::shell &&
      method.iterates && !method.is_flexible)
    add(fmt::format("the preconditioner varies, which {} does not allow for; fcg and fgmres do",
                    method.name));
  const std::optional<double>& slope = verdict.residual().slope;
  if (slope && report.relative_residual > relative_tolerance_ && !set_up_.tree().failure())
    add(fmt::format("least squares: ‖Aᴴr‖ / (‖A‖ ‖r‖) = {:.2e}", *slope));
  if (inputs_.backend().is_accelerator() && set_up_.tree().properties().is_built_on_host &&
      !set_up_.tree().failure())
    add("the factors were computed on the host");
  return report;
}

/// Jacobi's short trial, and the limit of a solve that the user named in full, need no explaining.
template <class T>
Diagnosis Attempts<T>::diagnosis_of(const Report& report, const Verdict& verdict, const V* b, const V* x,
                                    bool is_first) {
  const bool is_plain = (report.reason == StopReason::too_slow && is_first) ||
                        (report.reason == StopReason::iteration_limit && !set_up_.planner().has_choice() &&
                         system_.matrix().storage());
  if (report.converged() || report.reason == StopReason::interrupted) return {};
  if (is_plain) return diagnose(verdict);
  const Diagnosis found =
      diagnose<V>({system_.residual_meter(), system_.matrix().row_layout(), system_.matrix().column_layout(),
                   b, x, verdict, report.method, system_.null_spaces().of_adjoint != nullptr,
                   [&] { return set_up_.survey().traits().is_hermitian; }});
  const bool is_chosen = !inputs_.fixed_preconditioner() && inputs_.builds_from_own_matrix() &&
                         !type_of(report.method).demands.normal_equations;
  return is_chosen && set_up_.tree().failure() == StopReason::singular &&
                 found.cause != Diagnosis::Cause::no_solution
             ? diagnose_lost_pivot(report.detail)
             : found;
}

/// Whether complete factors, if they are cheap, might confirm or improve a success that has few digits.
template <class T>
bool Attempts<T>::factors_may_add_digits() const {
  const bool is_singular =
      inputs_.is_square() && (system_.conditioning.equilibration().structure().rows_sum_to_zero ||
                              set_up_.tree().has_met_null_vectors());
  return !inputs_.fixed_preconditioner() && inputs_.builds_from_own_matrix() &&
         !set_up_.planner().is_stable_direct(set_up_.candidate()) && !factors_added_nothing_ && !is_singular;
}

/// Runs the candidate on the open columns, neighbours together. Returns the failure of the worst that stays
/// open.
template <class T>
std::optional<AttemptFailure> Attempts<T>::attempt(bool is_first) {
  std::optional<AttemptFailure> worst;
  int solved = 0;
  Index most_iterations = 0;
  for (int first = 0, last = 0; first < panel_.b.count; first = ++last) {
    std::vector<Index> earlier;
    for (; last < panel_.b.count && columns_[last].is_open(); ++last)
      earlier.push_back(columns_[last].iterations());
    if (last == first) continue;
    const Index left = inputs_.options().max_iterations - std::ranges::max(earlier);
    const Watchers watchers =
        inputs_.watchers.for_panel(panel_.first_column + first, inputs_.options(), inputs_.ranks());
    SharedHeartbeat shared(inputs_.interruption(), is_first ? watchers : counting_on(watchers, earlier));
    const std::vector<Verdict> verdicts = checked_solve(left, shared.watchers())(
        {panel_.b[first], panel_.b.stride, last - first}, {panel_.x[first], panel_.x.stride, last - first});
    for (int j = first; j < last; ++j) {
      const Verdict& verdict = verdicts[j - first];
      const Report report = report_of(verdict, left);
      const Diagnosis diagnosis = diagnosis_of(report, verdict, panel_.b[j], panel_.x[j], is_first);
      system_.conditioning.is_suspect |=
          report.reason == StopReason::singular || diagnosis.cause == Diagnosis::Cause::singular;
      const bool is_second_opinion = columns_[j].has_provisional_success();
      const bool lacks_digits = report.converged() && verdict.estimated_error() > verdict.allowed_error();
      system_.conditioning.factors_add_nothing |=
          is_second_opinion && is_exact(set_up_.candidate().preconditioner) &&
          report.reason != StopReason::interrupted && (lacks_digits || !report.converged());
      const bool is_provisional =
          (lacks_digits || (is_second_opinion && !report.converged())) && factors_may_add_digits();
      columns_[j].record(set_up_.candidate(), report, verdict, diagnosis, is_provisional);
      if (report.converged() && !(is_second_opinion && lacks_digits)) {
        ++solved;
        most_iterations = std::max(most_iterations, report.iterations);
      }
      if (!columns_[j].is_open()) continue;
      const Index iterations = std::max(report.iterations, worst ? worst->iterations : 0);
      if (!worst || verdict.worst_residual() > worst->relative_residual) {
        worst = {report.reason, 0, verdict.worst_residual(), set_up_.tree().failure().has_value(),
                 diagnosis.is_at_rounding_level || is_provisional || is_second_opinion};
      }
      worst->iterations = iterations;
    }
  }
  if (solved > 0) set_up_.planner().note_success(solved, most_iterations);
  return worst;
}

template <class T>
std::vector<Report> Attempts<T>::run() {
  Planner& planner = set_up_.planner();
  for (auto failure = attempt(true); failure; failure = attempt(false)) {
    bool has_next = false;
    const auto prepare_next = [&] {
      has_next = set_up_.prepare(panel_.orientation, panel_.width, [&] { return planner.next(*failure); });
    };
    if (!set_up_.unless_interrupted(prepare_next)) std::ranges::for_each(columns_, &Escalation<V>::interrupt);
    if (!has_next) break;
    for (Escalation<V>& column : columns_) {
      if (column.is_open()) column.prepare_for(set_up_.candidate());
    }
  }
  std::vector<Report> reports;
  reports.reserve(columns_.size());
  for (Escalation<V>& column : columns_) {
    Report& report = reports.emplace_back(column.finish(planner.has_choice()));
    if (!report.converged() && report.reason != StopReason::interrupted)
      report.detail = joined_remarks(report.detail, planner.obstacle());
  }
  return reports;
}

template <class T>
std::vector<Report> Attempts<T>::without_set_up() {
  Backend& backend = inputs_.backend();
  const MatrixSource<T>& matrix = system_.matrix();
  const ResidualMeter<V> meter{matrix.checked(), {}, matrix.rows()};
  const Buffer<V> r(backend, meter.rows());
  const Candidate candidate = set_up_.last_candidate().value_or(Candidate{Method::preonly});
  std::vector<Report> reports;
  reports.reserve(panel_.b.count);
  for (int j = 0; j < panel_.b.count; ++j) {
    const double of_b = meter.copy(panel_.b[j], r.data()).norms.plain;
    if (!inputs_.options().use_initial_guess || of_b == 0)
      backend.zero(panel_.x[j], {matrix.column_layout().local_rows() * Index{sizeof(V)}});
    const double of_r = meter({panel_.b[j]}, {panel_.x[j]}, {r.data()}).front().norms.plain;
    reports.push_back({.reason = StopReason::interrupted,
                       .relative_residual = of_b == 0 ? 0 : of_r / of_b,
                       .method = candidate.method,
                       .preconditioner = candidate.preconditioner,
                       .device = backend.device(),
                       .options = candidate.options()});
  }
  return reports;
}

#define RV_INSTANTIATE(T) template class Attempts<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
