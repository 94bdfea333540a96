// An accelerator's factors as the host keeps its own, with a panel for each front, for those who read them.

#include "factor/direct/device_numeric/frontal_factors.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

namespace {

/// As a rectangle, of which the part above the diagonal is never read.
template <class S>
void append_columns(Backend& backend, const DeviceFront<S>& front, int side, LocalIndex count,
                    host::Arena<S>& values) {
  std::vector<S> packed = downloaded(backend, front.summed_column(side, 0), front.trapezoid());
  const PackedColumns<S> columns{packed.data(), front.stride()};
  S* target = values.room_for(Index{front.size} * count);
  for (LocalIndex j = 0; j < count; ++j)
    std::copy(columns[j] + j, columns[j] + front.size, target + j * (front.size + Index{1}));
  values.resize(values.size() + Index{front.size} * count);
}

}  // namespace

template <class S>
std::shared_ptr<const host::PanelFactors<S>> FrontalFactors<S>::on_host(bool with_values) const {
  const int sides = all_.sides();
  const std::vector<SummedLine> lines = downloaded(backend_, lines_.data(), summed_ * sides);
  const std::vector<InversePivot<S>> pivots = downloaded(backend_, pivots_.data(), summed_);
  const std::vector<LocalIndex> borders = downloaded(backend_, tree_.borders.data(), tree_.borders.size());
  const std::vector<StepOrigin> origins = downloaded(backend_, origins_.data(), origins_.size());

  host::PanelFactors<S> factors;
  factors.symmetry = all_.symmetry;
  host::PanelStore<S>& store = factors.stores.emplace_back();
  std::vector<LocalIndex> steps(sides * size());  // Of each label, on each side.
  for (Index number = std::ssize(eliminated_) - 1; number >= 0; --number) {
    const DeviceFront<S>& front = plan_.fronts()[number];
    const LocalIndex eliminated = eliminated_[number];
    if (eliminated == 0) continue;
    const auto first_step = static_cast<LocalIndex>(store.pivots.size());
    store.panels.push_back(
        {store.values.size(), std::ssize(store.lower_steps), first_step, front.size, eliminated});
    store.pivots.insert(store.pivots.end(), &pivots[front.first_summed],
                        &pivots[front.first_summed] + eliminated);
    const auto label = [&](int side, LocalIndex i) {
      return i < front.summed ? lines[(front.first_summed + i) * sides + side].label
                              : borders[front.first_border + i - front.summed];
    };
    for (LocalIndex i = 0; i < eliminated; ++i) {
      factors.rows.push_back(origins[label(0, i)]);
      factors.columns.push_back(origins[first_of_columns() + label(sides - 1, i)]);
    }
    for (int side = 0; side < sides; ++side) {
      for (LocalIndex i = 0; i < eliminated; ++i) steps[side * size() + label(side, i)] = first_step + i;
      for (LocalIndex i = 0; i < front.size; ++i)
        (side == 0 ? store.lower_steps : store.upper_steps).push_back(label(side, i));
      if (with_values) append_columns(backend_, front, side, eliminated, store.values);
    }
  }
  for (LocalIndex& label : store.lower_steps) label = steps[label];
  for (LocalIndex& label : store.upper_steps) label = steps[size() + label];
  return std::make_shared<host::PanelFactors<S>>(std::move(factors));
}

#define RV_INSTANTIATE(S) \
  template std::shared_ptr<const host::PanelFactors<S>> FrontalFactors<S>::on_host(bool) const;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
