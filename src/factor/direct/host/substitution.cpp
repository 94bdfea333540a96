// Each thread sweeps through its own subtrees. What they add to the top of the tree is summed apart.
// A block triangular matrix is solved in that way a stage at a time.

#include "factor/direct/substitution.hpp"
#include "backend/cpu/threads.hpp"
#include "factor/direct/host/dense_kernels.hpp"

namespace resolvent::detail {

namespace {

template <class S>
class HostSubstitution final : public PanelSweeps<S> {
 public:
  HostSubstitution(Backend& backend, const host::PanelFactors<S>& factors, bool transposed, int columns)
      : threads_(backend), factors_(factors), transposed_(transposed), columns_(columns) {
    follow_factors();
  }

  void follow_factors() override {
    scratch_.resize(factors_.stores.size());
    for (std::size_t own = 0; own < scratch_.size(); ++own) {
      LocalIndex most_rows = 0;
      for (const FactorPanel& panel : factors_.stores[own].panels)
        most_rows = std::max(most_rows, panel.rows);
      scratch_[own].gathered.room_for(most_rows);
      if (own + 1 < scratch_.size()) scratch_[own].for_top.resize(top_size() * columns_);
    }
  }

  void solve(Columns<S> x, StopFlags stopped) const override {
    const Index stages = std::ssize(factors_.stages) - 1;
    for (Index turn = 0; turn < stages; ++turn) {
      const host::SolveStage* stage = &factors_.stages[transposed_ ? stages - 1 - turn : turn];
      const auto couplings = std::span(factors_.couplings.begin() + stage[0].first_coupling,
                                       factors_.couplings.begin() + stage[1].first_coupling);
      if (!transposed_) subtract(couplings, x, stopped);
      solve_blocks({factors_.runs.begin() + stage[0].first_run, factors_.runs.begin() + stage[1].first_run},
                   x, stopped);
      if (transposed_) subtract(couplings, x, stopped);
    }
  }

 private:
  struct Scratch {
    host::Arena<S> gathered;
    std::vector<S> for_top;
  };

  LocalIndex top_step() const { return factors_.stores.back().first_step; }
  Index top_size() const { return factors_.size() - top_step(); }

  std::span<const FactorPanel> panels_of(host::PanelRun run) const {
    return std::span(factors_.stores[run.store].panels).subspan(run.first, run.end - run.first);
  }

  void subtract(std::span<const host::BlockCoupling<S>> couplings, Columns<S> x, StopFlags stopped) const {
    for (int column = 0; column < x.count; ++column) {
      if (stopped[column]) continue;
      S* own = x[column];
      for (const auto& [i, j, value] : couplings)
        own[transposed_ ? j : i] -= value * own[transposed_ ? i : j];
    }
  }

  bool is_worth_threads(std::span<const host::PanelRun> runs) const {
    constexpr Index many_values = 1 << 14;
    Index values = 0;
    for (const host::PanelRun run : runs)
      values += panels_of(run).back().first_value_of(true) - panels_of(run).front().first_value;
    return runs.size() > 1 && values >= many_values;
  }

  void solve_blocks(std::span<const host::PanelRun> runs, Columns<S> x, StopFlags stopped) const {
    const bool has_top = !runs.empty() && runs.back().store + 1 == std::ssize(scratch_);
    const auto subtrees = runs.first(runs.size() - (has_top ? 1 : 0));
    const Columns<S> top{x.data + top_step(), x.stride, x.count};
    if (!is_worth_threads(subtrees)) {
      for (const host::PanelRun run : runs) forward(run, x, top, stopped);
      for (Index own = std::ssize(runs) - 1; own >= 0; --own) backward(runs[own], x, stopped);
      return;
    }
    const auto on_top = has_top ? panels_of(runs.back()) : std::span<const FactorPanel>();
    const Index first = has_top ? on_top.front().first_step - top_step() : 0;
    const Index end = has_top ? on_top.back().first_step + on_top.back().pivots - top_step() : 0;
    const auto sums_of = [&](host::PanelRun run) {
      return Columns<S>{scratch_[run.store].for_top.data(), top_size(), x.count};
    };
    threads_.share(std::ssize(subtrees), [&](Index task, int) {
      const Columns<S> sums = sums_of(subtrees[task]);
      for (int column = 0; column < x.count; ++column)
        std::fill(sums[column] + first, sums[column] + end, S{});
      forward(subtrees[task], x, sums, stopped);
    });
    for (int column = 0; column < x.count; ++column) {
      for (const host::PanelRun run : subtrees) {
        const S* sums = sums_of(run)[column];
        for (Index i = first; i < end; ++i) top[column][i] += sums[i];
      }
    }
    if (has_top) {
      forward(runs.back(), x, top, stopped);
      backward(runs.back(), x, stopped);
    }
    threads_.share(std::ssize(subtrees), [&](Index task, int) { backward(subtrees[task], x, stopped); });
  }

  /// The columns of a small panel are too short for the processor to foresee.
  static void fetch_ahead(const host::PanelStore<S>& store, const FactorPanel& panel, bool upper) {
    constexpr Index cache_line = 64;
    constexpr Index most_bytes = 16384;
    const auto* values = reinterpret_cast<const char*>(store.values.data() + panel.first_value_of(upper));
    const Index bytes = std::min(most_bytes, Index{panel.rows} * panel.pivots * Index{sizeof(S)});
    for (Index at = 0; at < bytes; at += cache_line) __builtin_prefetch(values + at, 0, 2);
  }

  /// It also divides by D.
  void forward(host::PanelRun run, Columns<S> x, Columns<S> top, StopFlags stopped) const {
    const host::PanelStore<S>& store = factors_.stores[run.store];
    const LocalIndex first_of_top = top_step();
    const bool conjugates = is_hermitian(factors_.symmetry);
    S* gathered = scratch_[run.store].gathered.data();
    const std::span panels = panels_of(run);
    for (const FactorPanel& panel : panels) {
      if (&panel != &panels.back()) fetch_ahead(store, *std::next(&panel), transposed_);
      const LocalIndex* steps = store.steps(transposed_).data() + panel.first_index;
      const InversePivot<S>* pivots = &store.pivots[panel.first_step - store.first_step];
      for (int column = 0; column < x.count; ++column) {
        if (stopped[column]) continue;
        S* unknowns = x[column] + panel.first_step;
        std::fill(std::copy_n(unknowns, panel.pivots, gathered), gathered + panel.rows, S{});
        kernels_.substitute_forward(store.values.data() + panel.first_value_of(transposed_), panel.rows,
                                    panel.pivots, gathered);
        for (int i = 0; i < panel.pivots; ++i)
          unknowns[i] = conjugates ? conj(pivots[i].times(gathered + i)) : pivots[i].times(gathered + i);
        for (Index i = panel.pivots; i < panel.rows; ++i)
          (steps[i] < first_of_top ? x[column][steps[i]] : top[column][steps[i] - first_of_top]) +=
              gathered[i];
      }
    }
  }

  void backward(host::PanelRun run, Columns<S> x, StopFlags stopped) const {
    const host::PanelStore<S>& store = factors_.stores[run.store];
    const bool upper = factors_.has_upper() && !transposed_;
    S* gathered = scratch_[run.store].gathered.data();
    const std::span panels = panels_of(run);
    for (auto panel = panels.rbegin(); panel != panels.rend(); ++panel) {
      if (panel + 1 != panels.rend()) fetch_ahead(store, panel[1], upper);
      const LocalIndex* steps = store.steps(upper).data() + panel->first_index;
      for (int column = 0; column < x.count; ++column) {
        if (stopped[column]) continue;
        for (Index i = 0; i < panel->rows; ++i) gathered[i] = x[column][steps[i]];
        kernels_.substitute_backward(store.values.data() + panel->first_value_of(upper), panel->rows,
                                     panel->pivots, gathered);
        std::copy_n(gathered, panel->pivots, x[column] + panel->first_step);
      }
    }
  }

  Threads threads_;
  const host::PanelFactors<S>& factors_;
  const host::DenseKernels<S>& kernels_ = host::dense_kernels<S>();
  bool transposed_;
  int columns_;
  mutable std::vector<Scratch> scratch_;
};

}  // namespace

template <class S>
std::unique_ptr<PanelSweeps<S>> make_host_substitution(Backend& backend, const host::PanelFactors<S>& factors,
                                                       bool transposed, int columns) {
  return std::make_unique<HostSubstitution<S>>(backend, factors, transposed, columns);
}

#define RV_INSTANTIATE(S)                                                                                 \
  template std::unique_ptr<PanelSweeps<S>> make_host_substitution(Backend&, const host::PanelFactors<S>&, \
                                                                  bool, int);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
