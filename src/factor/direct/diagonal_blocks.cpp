#include "factor/direct/diagonal_blocks.hpp"

#include "ordering/block_triangular.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail::host {

EliminationTree DiagonalBlocks::by_stages(const EliminationTree& forest) const {
  const auto n = static_cast<LocalIndex>(stages.size());
  const ByFront<LocalIndex> steps = list_by_front<LocalIndex>(stage_count(), [&](auto emit) {
    for (LocalIndex step = 0; step < n; ++step) emit(stages[forest.order[step]], step);
  });
  EliminationTree sorted;
  for (const LocalIndex old : steps.items) {
    const auto shift = static_cast<LocalIndex>(sorted.order.size()) - old;
    sorted.order.push_back(forest.order[old]);
    sorted.parents.push_back(forest.parents[old] == no_parent ? no_parent : forest.parents[old] + shift);
    sorted.counts.push_back(forest.counts[old]);
  }
  return sorted;
}

std::optional<DiagonalBlocks> split_off_couplings(PatternView pattern, std::span<const char> is_nonzero,
                                                  const FactorWatch& watch) {
  constexpr Index entries_for_a_coupling = 256;
  BlockTriangularForm form = block_triangular_form(pattern, is_nonzero, watch);
  if (form.stage_count < 2) return std::nullopt;
  const auto is_inside = [&](LocalIndex row, LocalIndex column) {
    return form.blocks[row] == form.blocks[column];
  };
  Index inside = 0;
  for_each_entry(pattern,
                 [&](LocalIndex row, LocalIndex column, Index) { inside += is_inside(row, column); });
  const Index entries = std::ssize(pattern.columns);
  if ((entries - inside) * entries_for_a_coupling < entries) return std::nullopt;

  DiagonalBlocks split;
  split.pattern.offsets.resize(pattern.rows() + 1);
  split.pattern.columns.reserve(inside);
  split.positions.reserve(inside);
  for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
    watch.check_at(k);
    if (is_inside(row, column)) {
      split.pattern.columns.push_back(column);
      split.positions.push_back(k);
      split.pattern.offsets[row + 1] = std::ssize(split.positions);
    } else if (form.stages[column] >= form.stages[row]) {
      split.zeros.push_back(k);
    }
  });
  split.couplings = list_by_front<CouplingEntry>(form.stage_count, [&](auto emit) {
    for_each_entry(pattern, [&](LocalIndex row, LocalIndex column, Index k) {
      watch.check_at(k);
      if (form.stages[column] < form.stages[row]) emit(form.stages[row], {k, row, column});
    });
  });
  split.stages = std::move(form.stages);
  return split;
}

}  // namespace resolvent::detail::host
