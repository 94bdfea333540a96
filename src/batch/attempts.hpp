#pragma once

// The escalation of one solve: each attempt takes the systems that those before it left.

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "batch/systems.hpp"
#include "core/buffer.hpp"
#include "core/internals.hpp"

namespace resolvent::detail::batch {

/// Blocks.
template <class Item>
Buffer<Item> uploaded(Backend& backend, const std::vector<Item>& items) {
  Buffer<Item> buffer(backend, std::ssize(items));
  if (!items.empty()) backend.copy(buffer.data(), items.data(), {buffer.bytes()}, Direction::to_device);
  return buffer;
}

/// Blocks.
template <class Item>
std::vector<Item> downloaded(Backend& backend, const Item* items, Index size) {
  std::vector<Item> copy(size);
  if (size > 0) backend.copy(copy.data(), items, {size * Index{sizeof(Item)}}, Direction::to_host);
  return copy;
}

template <class V>
class Attempts {
 public:
  Attempts(const Context& context, const Systems<V>& systems, std::vector<BatchAttempt>& log)
      : context_(context), systems_(systems), log_(log) {}

  /// For other operands or systems, with the same log.
  Attempts beside(const Systems<V>& systems) const { return {context_, systems, log_}; }

  const Context& context() const { return context_; }
  Backend& backend() const { return backend_of(context_); }
  /// Those that are not solved yet.
  const Systems<V>& systems() const { return systems_; }
  int left() const { return systems_.count; }

  /// Unless all are solved, calls `launch(systems)`, whose kernel records each one's outcome. Blocks.
  template <class Launch>
  void run(const std::string& method, Launch launch) {
    if (left() == 0) return;
    Buffer<int> failures(backend(), Index{left()} + 1);
    backend().zero(failures.data(), {sizeof(int)});
    systems_.failures = failures.data();
    launch(systems_);
    const int failed = downloaded(backend(), failures.data(), 1)[0];
    note(method, failed);
    systems_.count = failed;
    systems_.listed = failures.data() + 1;
    list_ = std::move(failures);
  }

  /// Logs an attempt on all that are left.
  void note(const std::string& method, Index failed) {
    auto same = std::ranges::find(log_, method, &BatchAttempt::method);
    if (same == log_.end()) same = log_.insert(same, {method});
    same->systems += left();
    same->solved += left() - failed;
  }

  /// In ascending order. Blocks.
  std::vector<int> unsolved() const {
    std::vector<int> list(left());
    std::iota(list.begin(), list.end(), 0);
    if (systems_.listed != nullptr) list = downloaded(backend(), systems_.listed, left());
    std::sort(list.begin(), list.end());
    return list;
  }

  void set_unsolved(const std::vector<int>& list) {
    list_ = uploaded(backend(), list);
    systems_.count = static_cast<int>(list.size());
    systems_.listed = list_.data();
  }

 private:
  const Context& context_;
  Systems<V> systems_;
  Buffer<int> list_;
  std::vector<BatchAttempt>& log_;
};

}  // namespace resolvent::detail::batch
