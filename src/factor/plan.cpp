#include "factor/plan.hpp"

#include <fmt/core.h>

#include "ordering/dissection/dissection.hpp"
#include "ordering/graph.hpp"
#include "ordering/on_host.hpp"
#include "ordering/orderings.hpp"

namespace resolvent::detail {

namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw InputError(otherwise);
}

void require_permutation(const std::vector<Index>& order, Index rows) {
  if (std::ssize(order) != rows) {
    throw InputError(fmt::format("the order lists {} unknowns, but the matrix has {}", order.size(), rows));
  }
  std::vector<bool> listed(rows);
  for (const Index unknown : order) {
    if (unknown < 0 || unknown >= rows || listed[unknown]) {
      throw InputError(fmt::format("the order must list each unknown from 0 to {} once, but it lists {}{}",
                                   rows - 1, unknown, unknown < 0 || unknown >= rows ? "" : " twice"));
    }
    listed[unknown] = true;
  }
}

}  // namespace

void check_factor_options(Preconditioner kind, const FactorOptions& options) {
  const FactorTraits& traits = type_of(kind).factors.value();
  const Shift shift = options.shift.value_or(traits.shift);
  const bool has_levels = traits.eliminates && !is_exact(kind) && !options.drop_tolerance;
  require(options.levels >= 0 && options.levels <= INT32_MAX,
          "-pc_factor_levels must be from 0 to 2147483647");
  require(options.levels == 0 || has_levels,
          "-pc_factor_levels goes only with ilu or icc, and no drop tolerance");
  require(!options.drop_tolerance || traits.takes_drop_tolerance,
          "-pc_factor_drop_tolerance goes only with ilu");
  require(options.drop_tolerance.value_or(0) >= 0, "-pc_factor_drop_tolerance must be at least 0");
  require(!options.max_row_fill || (options.drop_tolerance && options.max_row_fill >= 0),
          "the limit on a row's fill must be at least 0, and goes only with -pc_factor_drop_tolerance");
  require(options.shift_amount > 0 && std::isfinite(options.shift_amount),
          "-pc_factor_shift_amount must be finite and above 0");
  require(shift != Shift::inblocks || has_levels,
          "-pc_factor_shift_type inblocks goes only with ilu or icc, and no drop tolerance");
  require(
      shift != Shift::positive_definite || has_levels || traits.matrix == FactorTraits::Matrix::definite,
      "-pc_factor_shift_type positive_definite goes only with cholesky, icc, or ilu with no drop tolerance");
  require(shift != Shift::none || options.shift_amount == FactorOptions{}.shift_amount,
          "-pc_factor_shift_amount needs a -pc_factor_shift_type other than none");
  require(options.order.empty() || !options.ordering, "the options give both an ordering and an order");
}

FactorPlan::FactorPlan(const Backend& backend, Index rows, Preconditioner own_kind, FactorOptions own_options,
                       const FactorWatch& own_watch, double sor_omega)
    : kind(own_kind),
      traits(type_of(kind).factors.value()),
      options(std::move(own_options)),
      watch(own_watch),
      omega(sor_omega),
      shift(options.shift.value_or(traits.shift)),
      ordering(options.ordering) {
  check_factor_options(kind, options);
  if (!options.order.empty()) {
    require_permutation(options.order, rows);
  } else if (!ordering && !is_complete()) {
    // Fill joins the colours, which undoes what they are for, and it can be dense where a long row comes
    // early.
    const bool wants_few_levels = backend.is_accelerator() && options.levels == 0 && !options.drop_tolerance;
    ordering = wants_few_levels ? Ordering::multicolor : Ordering::natural;
  }
}

Elimination FactorPlan::eliminate(Backend& backend, const FactorPattern& pattern) const {
  if (!ordering) return Elimination::given(backend, {options.order.begin(), options.order.end()});
  if (ordering == Ordering::natural) return Elimination::natural(backend, pattern.view().rows);
  if (block_graph != nullptr && block_graph != &pattern) {
    const auto size = static_cast<int>(pattern.view().rows / block_graph->view().rows);
    return eliminate(backend, *block_graph).of_blocks(backend, size);
  }
  if (ordering == Ordering::multicolor && cyclic_colours)
    return Elimination::cyclic(backend, pattern.view(), *cyclic_colours);
  if (ordering == Ordering::multicolor) return Elimination::multicolour(backend, pattern.view());
  const Timed timed(backend, "factor ordering");
  const host::Pattern graph = host::symmetrised(pattern.on_host(backend).view());
  const Buffer<LocalIndex> order = order_graph(backend.host(), pattern_of(graph.view()), nullptr);
  return Elimination::given(backend, downloaded(backend.host(), order.data(), order.size()));
}

Buffer<LocalIndex> FactorPlan::order_graph(Backend& backend, const Pattern& graph,
                                           const LocalIndex* partners) const {
  watch.report(FactorPhase::ordering);
  if (ordering == Ordering::nd) return nested_dissection(backend, graph, partners, watch);
  const PatternOnHost on_host(backend, graph);
  return uploaded(backend, ordering == Ordering::rcm
                               ? host::reverse_cuthill_mckee(on_host.view())
                               : host::approximate_minimum_degree(on_host.view(), watch));
}

}  // namespace resolvent::detail
