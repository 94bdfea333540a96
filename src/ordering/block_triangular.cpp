// Tarjan's depth-first search, with a stack of its own. A component is complete only after all those that it
// leads to, so its stage is then known.

#include "ordering/block_triangular.hpp"

#include <algorithm>
#include <limits>

namespace resolvent::detail::host {

BlockTriangularForm block_triangular_form(PatternView pattern, std::span<const char> is_nonzero,
                                          const FactorWatch& watch) {
  constexpr LocalIndex unseen = -1;
  constexpr LocalIndex complete = std::numeric_limits<LocalIndex>::max();
  struct Visit {
    LocalIndex row;
    LocalIndex lowest;  // The first place among the open rows that it leads to.
    LocalIndex stage;
    Index next;
  };
  const Index n = pattern.rows();
  BlockTriangularForm form{std::vector<LocalIndex>(n), std::vector<LocalIndex>(n)};
  std::vector<LocalIndex> places(n, unseen);
  Order open;
  std::vector<Visit> path;
  Index visits = 0;
  const auto enter = [&](LocalIndex row) {
    watch.check_at(visits++);
    places[row] = static_cast<LocalIndex>(open.size());
    open.push_back(row);
    path.push_back({row, places[row], 0, pattern.offsets[row]});
  };
  const auto leave = [&] {
    const Visit own = path.back();
    path.pop_back();
    if (own.lowest < places[own.row]) {
      path.back().lowest = std::min(path.back().lowest, own.lowest);
      path.back().stage = std::max(path.back().stage, own.stage);
      return;
    }
    for (; std::ssize(open) > own.lowest; open.pop_back()) {
      places[open.back()] = complete;
      form.blocks[open.back()] = form.block_count;
      form.stages[open.back()] = own.stage;
    }
    ++form.block_count;
    form.stage_count = std::max(form.stage_count, own.stage + 1);
  };

  for (LocalIndex root = 0; root < n; ++root) {
    if (places[root] == unseen) enter(root);
    while (!path.empty()) {
      Visit own = path.back();
      const Index end = pattern.offsets[own.row + 1];
      for (; own.next < end; ++own.next) {
        if (is_nonzero[own.next] == 0) continue;
        const LocalIndex column = pattern.columns[own.next];
        if (places[column] == unseen) break;
        own.lowest = std::min(own.lowest, places[column]);
        if (places[column] == complete) own.stage = std::max(own.stage, form.stages[column] + 1);
      }
      path.back() = own;
      own.next < end ? enter(pattern.columns[own.next]) : leave();
    }
  }
  return form;
}

}  // namespace resolvent::detail::host
