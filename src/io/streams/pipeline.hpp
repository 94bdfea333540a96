#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// Passes items through three stages, until `fetch(item)` returns false. `work(item)` runs on several threads
/// at once; `fetch` and `commit` see one item at a time, in the same order. Each thread reuses one Item, so
/// memory does not grow with their number. Of several exceptions, the earliest item's is thrown.
template <class Item>
void run_pipeline(int threads, auto fetch, auto work, auto commit) {
  std::mutex fetching;
  Index next_ticket = 0;
  std::atomic<Index> turn = 0;
  std::atomic<bool> stopped = false;
  std::exception_ptr failure;

  const auto pass_through = [&](Item& item) {
    std::unique_lock lock(fetching);
    const Index ticket = next_ticket++;
    const auto await_turn = [&] {
      for (Index now = turn; now != ticket; now = turn) turn.wait(now);
    };
    try {
      const bool fetched = !stopped && fetch(item);
      lock.unlock();
      if (fetched) work(item);
      await_turn();
      if (!fetched) stopped = true;
      if (!stopped) commit(item);
    } catch (...) {
      await_turn();
      if (!stopped.exchange(true)) failure = std::current_exception();
    }
    ++turn;
    turn.notify_all();
  };

#pragma omp parallel num_threads(threads)
  for (Item item; !stopped;) pass_through(item);

  if (failure) std::rethrow_exception(failure);
}

}  // namespace resolvent::detail
