#include "sparse/derived/derivation.hpp"

#include <algorithm>

#include "core/internals.hpp"
#include "core/memory/mirror.hpp"
#include "core/ranks/communicator.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

Derivation::Derivation(Context context, Sources operands, std::vector<Window> result,
                       std::function<void()> compute)
    : context_(std::move(context)),
      operands_(std::move(operands)),
      result_(std::move(result)),
      compute_(std::move(compute)),
      computed_(versions()) {}

void Derivation::refresh() {
  if (!compute_) return;
  std::vector<const Derivation*> visited;
  ranks_of(context_).together([&] { update_ancestors(visited); });
  compute();
}

void Derivation::follow_operands() {
  if (!compute_) return;
  std::vector<const Derivation*> visited;
  ranks_of(context_).together([&] {
    update_ancestors(visited);
    update_if_stale();
  });
}

void Derivation::detach() noexcept {
  compute_ = nullptr;
  operands_ = {};
  result_.clear();
}

void Derivation::update_ancestors(std::vector<const Derivation*>& visited) {
  for (const auto& parent : operands_.derivations) {
    if (!parent->compute_ || std::ranges::find(visited, parent.get()) != visited.end()) continue;
    visited.push_back(parent.get());
    parent->update_ancestors(visited);
    parent->update_if_stale();
  }
}

/// A write on any one rank counts for all.
void Derivation::update_if_stale() {
  const Communicator& ranks = ranks_of(context_);
  const Versions now = versions();
  if (ranks.all(computed_.operands == now.operands)) return;
  if (ranks.any(computed_.result != now.result)) {
    throw InputError(
        "a derived matrix is out of date, and refreshing it would undo a change made to it in place: call "
        "refresh() and make the change again, or move it into a SparseMatrix to keep its values");
  }
  compute();
}

/// After a failure the values are out of date, and what was partly written is no change of the user's.
void Derivation::compute() {
  constexpr Index no_version = -1;
  try {
    ranks_of(context_).together(std::cref(compute_));
  } catch (...) {
    computed_ = {no_version, versions().result};
    throw;
  }
  computed_ = versions();
}

/// Versions only grow, so their sum changes if any does.
auto Derivation::versions() const -> Versions {
  const auto sum_of = [](const std::vector<Window>& windows) {
    Index sum = 0;
    for (const Window& window : windows) sum += window.mirror().version();
    return sum;
  };
  return {sum_of(operands_.values), sum_of(result_)};
}

}  // namespace resolvent::detail
