#pragma once

#include <algorithm>

#include "compose/fieldsplit/sweep_kernels.hpp"
#include "core/launch.hpp"
#include "operator/node.hpp"
#include "operator/null_space.hpp"

namespace resolvent::detail {

/// Work vectors, which copies share.
template <class V>
class WorkColumns {
 public:
  WorkColumns(Backend& backend, Index rows, int columns)
      : memory_(std::make_shared<Buffer<V>>(backend, rows * columns)), rows_(rows) {}

  Columns<V> first(int count) const { return {memory_->data(), rows_, count}; }

 private:
  std::shared_ptr<Buffer<V>> memory_;
  Index rows_;
};

/// A formula in other operators, which it keeps alive. List a part as often as the formula applies it.
template <class V>
class ComposedOperator final : public Operator<V> {
 public:
  using Formula = std::function<void(Columns<const V> x, Columns<V> y, StopFlags stopped)>;

  ComposedOperator(const RowLayout& layout, std::vector<SharedOperator<V>> parts, Formula formula)
      : Operator<V>(backend_of(layout.context()), ranks_of(layout.context()), layout.local_rows()),
        parts_(std::move(parts)),
        formula_(std::move(formula)) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override { formula_(x, y, stopped); }

  int launches() const override {
    int count = 0;
    for (const auto& part : parts_) count += part->launches() + 1;
    return std::max(count, 1);
  }
  bool can_be_captured() const override {
    return std::ranges::all_of(parts_, [](const auto& part) { return part->can_be_captured(); });
  }

 private:
  std::vector<SharedOperator<V>> parts_;
  Formula formula_;
};

template <class V>
SharedOperator<V> composed(const RowLayout& layout, std::vector<SharedOperator<V>> parts,
                           typename ComposedOperator<V>::Formula formula) {
  return std::make_shared<ComposedOperator<V>>(layout, std::move(parts), std::move(formula));
}

/// The inverse's results lose their part in the null space, if there is one.
template <class V>
SharedOperator<V> projected(const RowLayout& layout, SharedOperator<V> inverse,
                            const Subspace<V>* null_space) {
  if (null_space == nullptr) return inverse;
  return composed<V>(layout, {inverse}, [=](Columns<const V> x, Columns<V> y, StopFlags stopped) {
    Projected<V>(*inverse, *null_space).apply(x, y, stopped);
  });
}

/// For the kernels of sweep_kernels.hpp.
template <template <class> class Kernel, class V>
void launch_on_columns(Backend& backend, int columns, const Kernel<V>& kernel) {
  if (kernel.rows == 0) return;
  const double entries = static_cast<double>(kernel.rows) * columns;
  const Timed timed(backend, "fieldsplit vectors",
                    {entries * flops_per_multiply_add<V>, 3 * entries * sizeof(V)});
  launch_teams(backend, {grid_of_tiles(backend, kernel.rows, generate_batch<V>).teams, columns}, kernel);
}

}  // namespace resolvent::detail
