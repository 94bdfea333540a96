// Each thread sweeps through its own subtrees. What they add to the top of the tree is summed apart.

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
    const Index top = std::ssize(scratch_) - 1;
    threads_.share(top, [&](Index own, int) {
      std::fill_n(scratch_[own].for_top.begin(), top_size() * x.count, S{});
      forward(own, x, {scratch_[own].for_top.data(), top_size(), x.count}, stopped);
    });
    for (int column = 0; column < x.count; ++column) {
      for (Index own = 0; own < top; ++own) {
        for (Index i = 0; i < top_size(); ++i)
          x[column][top_step() + i] += scratch_[own].for_top[column * top_size() + i];
      }
    }
    forward(top, x, {x.data + top_step(), x.stride, x.count}, stopped);
    backward(top, x, stopped);
    threads_.share(top, [&](Index own, int) { backward(own, x, stopped); });
  }

 private:
  struct Scratch {
    host::Arena<S> gathered;
    std::vector<S> for_top;
  };

  LocalIndex top_step() const { return factors_.stores.back().first_step; }
  Index top_size() const { return factors_.size() - top_step(); }

  /// It also divides by D.
  void forward(Index own, Columns<S> x, Columns<S> top, StopFlags stopped) const {
    const host::PanelStore<S>& store = factors_.stores[own];
    const LocalIndex first_of_top = top_step();
    const bool conjugates = is_hermitian(factors_.symmetry);
    S* gathered = scratch_[own].gathered.data();
    for (const FactorPanel& panel : store.panels) {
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

  void backward(Index own, Columns<S> x, StopFlags stopped) const {
    const host::PanelStore<S>& store = factors_.stores[own];
    const bool upper = factors_.has_upper() && !transposed_;
    S* gathered = scratch_[own].gathered.data();
    for (auto panel = store.panels.rbegin(); panel != store.panels.rend(); ++panel) {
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
