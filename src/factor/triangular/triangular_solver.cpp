#include "factor/triangular/triangular_solver.hpp"

#include "factor/launch.hpp"

namespace resolvent::detail {

namespace {

/// One thread, row after row in the sweep's order, which suits a CPU's caches better than level after level.
template <class V>
RV_HOT void sweep_serially(const Csr<V>& triangle, const SweepOrder& order, V* x) {
  const auto term = [&](Index k) { return triangle.values[k] * x[triangle.columns[k]]; };
  for (Index step = 0; step < triangle.rows; ++step) {
    const Index row = order.row_at(step);
    const Index end = triangle.offsets[row + 1];
    V remainder = x[row];
    Index k = triangle.offsets[row];
    // Sums of four do not wait for each other. The last entry, whose unknown is the newest, comes alone.
    for (; k + 4 < end; k += 4) remainder -= (term(k) + term(k + 1)) + (term(k + 2) + term(k + 3));
    for (; k < end; ++k) remainder -= term(k);
    x[row] = remainder;
  }
}

}  // namespace

template <class V>
TriangularSolver<V>::TriangularSolver(Backend& backend, const Pattern& factors,
                                      const Elimination& elimination, Sweep sweep, SparseFormat format)
    : backend_(backend), pattern_(backend, factors, elimination, sweep) {
  const bool on_cpu = !backend.is_accelerator();
  const bool packs = format != SparseFormat::csr && (format != SparseFormat::automatic || !on_cpu);
  const bool may_be_serial = on_cpu && !packs;
  if (may_be_serial && backend.teams(factors.rows, 1) == 1) return;
  const Levels levels(backend, pattern_);
  if (may_be_serial && !levels.are_large) return;

  schedule_.emplace(backend, pattern_.view(), levels, !on_cpu && format != SparseFormat::ell);
  if (packs) layout_ = SweepLayout::make(backend, pattern_.view(), *schedule_, format);
  if (levels.are_large || on_cpu) {
    level_starts_ = schedule_->level_starts(backend);
    if (factors.rows > 0) first_row_ = downloaded(backend, schedule_->view().rows, 1).front();
  }
}

template <class V>
void TriangularSolver<V>::set_values(const V* factors, const V* pivots, bool in_single_precision) {
  const Timed timed(backend_, "factor pack values");
  const ScaledEntries<V> entries{pattern_.view(), factors, pivots};
  const auto room = [&]<class Stored>(Buffer<Stored>& buffer, Index size) {
    if (buffer.size() != size) buffer = Buffer<Stored>(backend_, size);
    return buffer.data();
  };
  const auto fill_packed = [&]<class Stored>(Buffer<Stored>& buffer) {
    for_each_warp(backend_, schedule_->gangs(),
                  FillPackedRows<V, Stored>{entries, schedule_->view().rows, layout_->gangs(),
                                            layout_->words(), room(buffer, layout_->values())});
  };
  if (!layout_) {
    for_each(backend_, entries.triangle.rows,
             FillCsrRows<V>{entries, room(values_, entries.triangle.entries)});
  } else if (in_single_precision) {
    values_ = {};
    fill_packed(single_values_);
  } else {
    single_values_ = {};
    fill_packed(values_);
  }
}

template <class V>
template <class Launch>
void TriangularSolver<V>::with_rows(Launch launch) const {
  if (!layout_) {
    launch(CsrRows<V>{schedule_->view().gangs, {pattern_.view(), values_.data()}});
  } else if (single_values_.size() > 0) {
    launch(PackedRows<V, Single<V>>{layout_->gangs(), layout_->words(), single_values_.data()});
  } else {
    launch(PackedRows<V, V>{layout_->gangs(), layout_->words(), values_.data()});
  }
}

template <class V>
void TriangularSolver<V>::solve_in_place(Columns<V> x, StopFlags stopped) const {
  const Timed timed(backend_, "triangular solve", cost(x.count));
  if (!schedule_) {
    for (int column = 0; column < x.count; ++column) {
      if (!stopped[column]) sweep_serially<V>({pattern_.view(), values_.data()}, pattern_.order(), x[column]);
    }
    return;
  }
  with_rows([&]<class Rows>(const Rows& rows) {
    using Kernel = SweepLevel<V, Rows>;
    for (Index level = 1; level < schedule_->levels(); ++level) {
      const Index gangs = level_starts_[level + 1] - level_starts_[level];
      launch_teams(backend_, {backend_.teams(gangs * warp_size, Kernel::occupancy), x.count},
                   Kernel{rows, schedule_->view().rows, level_starts_[level], static_cast<int>(gangs),
                          first_row_, x, stopped});
    }
  });
}

template <class V>
void TriangularSolver<V>::solve_in_turn(Columns<const V> in, Columns<V> out, unsigned* tickets,
                                        StopFlags stopped) const {
  const Timed timed(backend_, "triangular solve", cost(out.count));
  with_rows([&]<class Rows>(const Rows& rows) {
    const InTurn<SweepInTurn<V, Rows>> kernel{
        schedule_->gangs(), tickets, {rows, schedule_->view().rows, in, out, stopped}};
    launch_teams(backend_, kernel.grid(backend_, out.count), kernel);
  });
}

template <class V>
Cost TriangularSolver<V>::cost(int columns) const {
  const Pattern triangle = pattern_.view();
  const Index indices = layout_ ? layout_->bytes() : triangle.entries * Index{sizeof(LocalIndex)};
  return {static_cast<double>(triangle.entries) * flops_per_multiply_add<V> * columns,
          static_cast<double>(indices + values_.bytes() + single_values_.bytes() +
                              2 * triangle.rows * Index{sizeof(V)} * columns)};
}

#define RV_INSTANTIATE(V) template class TriangularSolver<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
