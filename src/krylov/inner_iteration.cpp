#include "krylov/inner_iteration.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "operator/column_kernels.hpp"
#include "options/option_tree.hpp"

namespace resolvent::detail {

namespace {

/// Beyond this, the idle launches after an early stop would cost more than the host's waits do.
constexpr Index most_iterations_enqueued = 32;

template <class V>
IterationPlan<V> run_as(IterationPlan<V> plan, bool is_enqueued_whole) {
  plan.is_captured_whole = is_enqueued_whole;
  return plan;
}

}  // namespace

template <class V>
InnerIteration<V>::InnerIteration(IterationPlan<V> plan, std::string prefix, Interruption& interruption)
    : Operator<V>(plan.matrix.backend(), plan.matrix.ranks(), plan.matrix.rows()),
      matrix_(plan.matrix),
      null_spaces_(plan.null_spaces),
      options_(plan.options),
      prefix_(std::move(prefix)),
      interruption_(interruption),
      is_enqueued_whole_(options_.max_iterations <= most_iterations_enqueued && !options_.print_residuals &&
                         !options_.print_reason),
      workspace_(run_as(plan, is_enqueued_whole_)),
      states_(this->backend(), plan.columns),
      partials_(this->backend(), Index{this->backend().max_teams()} * plan.columns),
      global_sums_(this->backend(), this->ranks(), plan.columns * Index{sizeof(SumOfSquares)}) {
  states_.zero();
  if (NormShares* shares = workspace_.steering().shares)
    generate(this->backend(), plan.columns, shares, StoreShares{{.plain = 0, .weighted = 1}});
}

template <class V>
int InnerIteration<V>::launches() const {
  constexpr int around_a_run = 8;
  return around_a_run + method().launches_in_an_iteration() *
                            static_cast<int>(std::min(options_.max_iterations, most_iterations_enqueued));
}

/// Leaves the method's right-hand sides and goals. Its columns beyond those of b get zeros, and so stay idle.
template <class V>
void InnerIteration<V>::begin_run(Columns<const V> b, Columns<const V> x, bool is_first, Index limit,
                                  StopFlags stopped) const {
  Backend& backend = this->backend();
  const Index n = this->rows();
  const int columns = workspace_.columns();
  const Columns<V> all = method().right_hand_sides();
  const Columns<V> rhs{all.data, all.stride, b.count};
  const Columns<V> spare{method().solutions().data, method().solutions().stride, b.count};

  Columns<const V> r = b;
  if (!is_first) find_residuals<V>(matrix_, b, x, rhs, stopped);
  if (is_first && null_spaces_.of_adjoint != nullptr) copy_columns<V>(backend, n, b, rhs, stopped);
  if (!is_first || null_spaces_.of_adjoint != nullptr) r = rhs;
  if (null_spaces_.of_adjoint != nullptr) null_spaces_.of_adjoint->remove_from(rhs, stopped);
  if (workspace_.preconditions_on_the_left()) {
    workspace_.inverse()->apply(r, spare, stopped);
    r = spare;
  }

  const Steering& steering = workspace_.steering();
  const RowWeights weights = steering.weights.value_or(RowWeights{});
  const Timed timed(backend, "inner solve start");
  const Partials<SumOfSquares> partials{partials_.data(), backend.teams(n, occupancy<MeasureColumns<V>>)};
  launch_teams(backend, {partials.count, b.count}, MeasureColumns<V>{n, r, weights, partials, stopped});
  launch_teams(backend, {1, columns},
               BeginInnerRun{global_sums_(partials, b.count),
                             std::max(relative_tolerance<RealOf<V>>(options_), epsilon<V>),
                             options_.absolute_tolerance, limit, method().obstacle(), is_first, b.count,
                             stopped, states_.data(), method().outcomes()});
  launch_teams(
      backend, {grid_of_tiles(backend, n, generate_batch<V>).teams, columns},
      LoadInnerRun<V>{n, r, steering.shares == nullptr ? weights : RowWeights{}, states_.data(), all});
}

/// Returns whether any column needs a restart.
template <class V>
bool InnerIteration<V>::run_and_wait(int columns) const {
  const auto look = [&] {
    if (options_.print_residuals) print_progress(columns, false);
    return !is_interrupted();
  };
  this->backend().wait();
  method().run_to_goals(options_.print_residuals || interruption_.is_watched()
                            ? Observer{look, options_.print_residuals}
                            : Observer{});
  if (!type_of(options_.method.value()).keeps_basis && !options_.print_reason) return false;
  this->backend().wait();
  if (options_.print_reason) print_progress(columns, true);
  return std::any_of(method().outcomes(), method().outcomes() + columns,
                     [](const Progress& outcome) { return outcome.stop == Stop::cycle_ended; });
}

template <class V>
void InnerIteration<V>::print_progress(int columns, bool has_ended) const {
  std::vector<InnerState> states(columns);
  this->backend().copy(states.data(), states_.data(), {columns * Index{sizeof(InnerState)}},
                       Direction::to_host);
  for (int column = 0; column < columns && this->ranks().rank() == 0; ++column) {
    const InnerState& state = states[column];
    const Progress now = method().outcome(column);
    const Index iterations = state.iterations + now.iterations;
    if (state.is_left_alone != 0 || (has_ended && now.stop == Stop::cycle_ended)) continue;
    if (has_ended) {
      fmt::print("  Linear {} solve {} iterations {}\n", prefix_,
                 now.stop == Stop::reached_goal ? "converged" : "stopped short", iterations);
    } else {
      fmt::print("  {} {}\n", prefix_,
                 to_string(Iterate{column, iterations, now.residual * state.norm / state.first_norm}));
    }
  }
}

template <class V>
void InnerIteration<V>::apply(Columns<const V> b, Columns<V> x, StopFlags stopped) const {
  Backend& backend = this->backend();
  Index left = options_.max_iterations;
  for (bool is_first = true, restarts = true; restarts; is_first = false) {
    begin_run(b, x, is_first, !is_enqueued_whole_ && is_interrupted() ? 1 : options_.max_iterations, stopped);
    if (is_enqueued_whole_) {
      left -= method().enqueue_run(left);
      restarts = left > 0;
    } else {
      restarts = run_and_wait(b.count);
    }
    launch_teams(backend, {grid_of_tiles(backend, this->rows(), generate_batch<V>).teams, b.count},
                 AddInnerRun<V>{this->rows(), method().solutions(), states_.data(), is_first, x});
  }
  if (null_spaces_.own != nullptr) null_spaces_.own->remove_from(x, stopped);
}

template <class V>
std::string InnerIteration<V>::describe() const {
  const std::string settings = method().describe();
  return fmt::format(
      "{}{}tolerances: relative {:g}, absolute {:g}, at most {} iterations\n{}{}\n", settings,
      settings.empty() ? "" : "\n", relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
      options_.max_iterations,
      workspace_.steering().weights ? "rows: equilibrated, as their sizes differ widely\n" : "",
      can_be_captured() ? "it never waits for the host" : "the host follows it");
}

#define RV_INSTANTIATE(V) template class InnerIteration<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
