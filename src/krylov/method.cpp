#include "krylov/method.hpp"

#include <algorithm>
#include <atomic>

namespace resolvent::detail {

namespace {

/// Long enough to hide the launch of the next batch; short enough that little runs idle after the last.
constexpr int batch_length = 8;

/// An odd number of whole slices, so that vectors are aligned but do not fall on the same cache sets.
Index padded(Index rows) { return (ceil_div(rows, warp_size) | 1) * warp_size; }

}  // namespace

template <class V>
KrylovMethod<V>::KrylovMethod(const System<V>& system, int work_vectors, int cycle)
    : system_(system),
      cycle_(cycle),
      stride_(padded(rows())),
      work_(backend(), stride_ * columns() * work_vectors),
      partials_(backend(), Index{2} * backend().max_teams() * columns()),
      outcomes_(backend(), columns()),
      batch_done_{backend().make_event(), backend().make_event()} {
  partials_.zero();  // A step adds up its input before it knows whether its column has stopped.
}

template <class V>
KrylovMethod<V>::~KrylovMethod() {
  backend().wait_without_throwing();  // After an exception, kernels that write the outcomes may be pending.
}

template <class V>
Cost KrylovMethod<V>::cost(double multiply_adds, double passes) const {
  const double entries = static_cast<double>(rows()) * columns();
  return {entries * multiply_adds * flops_per_multiply_add<V>, entries * passes * sizeof(V)};
}

template <class V>
void KrylovMethod<V>::capture() {
  const Timed timed(backend(), "solver graph capture");
  const int iterations = cycle_ > 0 ? cycle_ : batch_length;
  for (int first = 0; first < iterations; first += batch_length) {
    batches_.push_back(backend().capture([this, first, last = std::min(first + batch_length, iterations)] {
      for (int index = first; index < last; ++index) iterate(index);
    }));
  }
}

template <class V>
bool KrylovMethod<V>::any_running() const {
  return std::any_of(outcomes(), outcomes() + columns(), [](Progress& outcome) {
    return std::atomic_ref(outcome.stop).load(std::memory_order_relaxed) == Stop::running;
  });
}

template <class V>
void KrylovMethod<V>::replay_batches() {
  for (std::size_t batch = 0; any_running() && (cycle_ == 0 || batch < batches_.size()); ++batch) {
    batches_[batch % batches_.size()]();
    batch_done_[batch % 2]->record();
    if (batch > 0) batch_done_[(batch - 1) % 2]->wait();
  }
}

template <class V>
void KrylovMethod<V>::run(std::span<const Goal> goals) {
  for (int column = 0; column < columns(); ++column) {
    outcomes_[column] = {.stop = goals[column].iterations > 0 ? Stop::running : Stop::idle,
                         .goal = goals[column]};
  }
  start();
  if (backend().profile) {
    // A log times each kernel, and waits for it, which it cannot do inside a graph.
    for (int index = 0; any_running(); ++index) iterate(index);
  } else {
    replay_batches();
  }
  finish();
}

#define RV_INSTANTIATE(V) template class KrylovMethod<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
