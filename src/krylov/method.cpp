#include "krylov/method.hpp"

#include <algorithm>
#include <atomic>

#include "core/launch.hpp"

namespace resolvent::detail {

template <class V>
KrylovMethod<V>::KrylovMethod(const System<V>& system, const MethodShape& shape)
    : backend_(system.matrix.backend()),
      system_(system),
      shape_(shape),
      stride_(padded_length(rows())),
      work_(backend(), stride_ * columns() * shape.work_vectors),
      partials_(backend(), Index{2} * backend().max_teams() * columns()),
      outcomes_(backend(), columns()),
      batch_done_{backend().make_event(), backend().make_event()},
      global_sums_(backend(), ranks(), columns() * (2 * Index{sizeof(Dots<V>)} + shape.sum_bytes)),
      has_callbacks_(!ranks().all(matrix().can_be_captured() &&
                                  (preconditioner() == nullptr || preconditioner()->can_be_captured()))),
      uses_graphs_(!has_callbacks_ && !shape.is_resident &&
                   (ranks().is_alone() || ranks().transport().is_stream_ordered())) {
  partials_.zero();  // A step adds up its input before it knows whether its column has stopped.
  plan_batches();
}

template <class V>
KrylovMethod<V>::~KrylovMethod() {
  backend().wait_without_throwing();  // After an exception, kernels that write the outcomes may be pending.
}

template <class V>
Cost KrylovMethod<V>::cost(double multiply_adds, double passes, Index length) const {
  const double entries = static_cast<double>(length) * columns();
  return {entries * multiply_adds * flops_per_multiply_add<V>, entries * passes * sizeof(V)};
}

template <class V>
Partials<Dots<V>> KrylovMethod<V>::weighed(Partials<Dots<V>> sums, Columns<const V> r,
                                           const V* divisors) const {
  if (system_.norm.shares == nullptr) return sums;
  const Timed timed(backend(), "solver weighted norm", cost(2, divisors != nullptr ? 2 : 1));
  launch_teams(backend(), {sums.count, columns()},
               WeighResidual<V>{system_.norm, rows(), r, divisors, stopped(), sums.data});
  return sums;
}

/// A batch is long enough to hide the launch of the next, and short enough that little runs idle after the
/// last.
template <class V>
void KrylovMethod<V>::plan_batches() {
  constexpr int launches_in_a_batch = 24;
  const int operators = matrix().launches() + (is_unfolded() ? preconditioner()->launches() : 0);
  launches_ = static_cast<int>(ranks().max(shape_.own_launches + shape_.products * operators));
  const int length = has_callbacks_ || shape_.is_resident
                         ? 1
                         : std::clamp((launches_in_a_batch + launches_ / 2) / launches_, 1, 8);
  const int iterations =
      shape_.cycles ? shape_.period : static_cast<int>(ceil_div(length, shape_.period)) * shape_.period;
  for (int first = 0; first < iterations; first += length) {
    batches_.push_back({first, std::min(first + length, iterations)});
  }
}

/// All ranks stop in the same iteration, but their hosts may learn of it a batch apart. The first decides.
template <class V>
bool KrylovMethod<V>::any_running() const {
  return ranks().all(std::any_of(outcomes(), outcomes() + columns(), [](Progress& outcome) {
    return std::atomic_ref(outcome.stop).load(std::memory_order_relaxed) == Stop::running;
  }));
}

/// Just after any_running(). Only a callback could keep a rank from following the others.
template <class V>
void KrylovMethod<V>::enqueue(const std::function<void()>& iterations) const {
  has_callbacks_ ? iterations() : ranks().in_step(iterations);
}

/// A graph costs more to make than its kernels do to launch. So a batch becomes one only when it is reached
/// again, and while the device is busy with the batch before.
template <class V>
void KrylovMethod<V>::launch(Batch& batch) {
  const auto iterations = [this, first = batch.first, last = batch.last] {
    for (int index = first; index < last; ++index) iterate(index);
  };
  if (uses_graphs_ && batch.has_run && !batch.graph) {
    enqueue([&] { batch.graph = backend().capture(iterations); });
    ranks().agree();
  }
  batch.graph ? batch.graph() : enqueue(iterations);
  batch.has_run = true;
}

/// A look empties the stream, so it is taken only when it is due. The clock never changes a result.
template <class V>
bool KrylovMethod<V>::may_go_on(const Observer& observer, Stopwatch& since_last_look) {
  constexpr double seconds_between_looks = 0.1;
  if (!observer.look ||
      (!observer.every_iteration && ranks().all(since_last_look.seconds() < seconds_between_looks)))
    return true;
  const StopFlags flags = stopped();
  for_each(backend(), columns(),
           PublishProgress{reinterpret_cast<const char*>(flags.first), flags.stride * Index{sizeof(int)},
                           outcomes()});
  backend().wait();
  since_last_look = {};
  return observer.look();
}

template <class V>
void KrylovMethod<V>::run_in_batches(const Observer& observer) {
  Stopwatch since_last_look;
  for (std::size_t batch = 0; any_running() && (!shape_.cycles || batch < batches_.size()); ++batch) {
    launch(batches_[batch % batches_.size()]);
    batch_done_[batch % 2]->record();
    if (batch > 0) batch_done_[(batch - 1) % 2]->wait();
    if (!may_go_on(observer, since_last_look)) return;
  }
}

template <class V>
void KrylovMethod<V>::run_one_by_one(const Observer& observer) {
  Stopwatch since_last_look;
  for (int index = 0; any_running(); index = (index + 1) % shape_.period) {
    enqueue([&] { iterate(index); });
    if (!may_go_on(observer, since_last_look)) return;
  }
}

template <class V>
void KrylovMethod<V>::run(std::span<const Goal> goals, const Observer& observer) {
  for (int column = 0; column < columns(); ++column) {
    outcomes_[column] = {.stop = goals[column].iterations > 0 ? Stop::running : Stop::idle,
                         .goal = goals[column]};
    outcomes_[column].stop_if(obstacle() != Stop::running, obstacle());
  }
  run_to_goals(observer);
}

template <class V>
Index KrylovMethod<V>::enqueue_run(Index iterations) {
  if (shape_.cycles) iterations = std::min<Index>(iterations, shape_.period);
  start();
  for (int index = 0; index < iterations; ++index) iterate(index % shape_.period);
  finish();
  return iterations;
}

template <class V>
void KrylovMethod<V>::run_to_goals(const Observer& observer) {
  start();
  // A log times each kernel, and waits for it, which it cannot do inside a graph.
  goes_one_by_one_ = ranks().any(backend().profile != nullptr) || observer.every_iteration;
  goes_one_by_one_ ? run_one_by_one(observer) : run_in_batches(observer);
  finish();
}

#define RV_INSTANTIATE(V) template class KrylovMethod<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
