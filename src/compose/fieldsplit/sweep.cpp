#include "compose/fieldsplit/sweep.hpp"

#include <numeric>

#include "compose/fieldsplit/composed_operator.hpp"
#include "operator/column_kernels.hpp"

namespace resolvent::detail {

namespace {

/// A field that is one range of the unknowns is read and written where it lies.
template <class V>
class Sweep {
 public:
  struct Step {
    int field;
    RealOf<V> scale;
    bool adds;
    SharedOperator<V> inverse;
    std::vector<std::pair<int, SharedOperator<V>>> couplings{};
  };

  Sweep(Backend& backend, const std::vector<FieldUnknowns>& fields, std::vector<Step> steps, int columns)
      : backend_(&backend), fields_(&fields), steps_(std::move(steps)) {
    for (const FieldUnknowns& field : fields) {
      const Index rows = field.list.size();
      work_.push_back({{backend, rows, columns},
                       {backend, needs_spare() ? rows : 0, columns},
                       {backend, field.range_start ? 0 : rows, columns}});
    }
  }

  void operator()(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
    for (const Step& step : steps_) take(step, x, y, stopped);
    for (int index = 0; const FieldUnknowns& field : *fields_) {
      const Columns<V> part = solution(index++, y);
      if (!field.range_start)
        launch_on_columns(*backend_, y.count,
                          StoreField<V>{field.list.size(), part, field.list.data(), y, stopped});
    }
  }

 private:
  struct Work {
    WorkColumns<V> rhs, spare, solution;
  };

  bool needs_spare() const {
    return std::ranges::any_of(steps_,
                               [](const Step& step) { return step.adds || step.couplings.size() > 1; });
  }

  Columns<V> solution(int field, Columns<V> y) const {
    const std::optional<Index> start = (*fields_)[field].range_start;
    return start ? Columns<V>{y.data + *start, y.stride, y.count} : work_[field].solution.first(y.count);
  }

  void take(const Step& step, Columns<const V> x, Columns<V> y, StopFlags stopped) const {
    const FieldUnknowns& field = (*fields_)[step.field];
    const Index rows = field.list.size();
    const Columns<V> rhs = work_[step.field].rhs.first(y.count);
    const Columns<V> spare = work_[step.field].spare.first(y.count);
    const Columns<V> own = solution(step.field, y);
    const Columns<V> result = step.adds ? spare : own;

    for (bool is_first = true; const auto& [other, block] : step.couplings) {
      block->apply(solution(other, y), is_first ? rhs : spare, stopped);
      if (!std::exchange(is_first, false)) add_columns<V>(*backend_, {rows, rhs, 1, spare, rhs, stopped});
    }
    // A diagonal inverse is applied in the pass that forms the right-hand side.
    const V* divisors = step.inverse->divisors();
    const LoadField<V> load{.rows = rows,
                            .x = {x.data + field.range_start.value_or(0), x.stride, x.count},
                            .out = divisors != nullptr ? result : rhs,
                            .stopped = stopped,
                            .unknowns = field.range_start ? nullptr : field.list.data(),
                            .coupled = step.couplings.empty() ? Columns<V>{} : rhs,
                            .divisors = divisors,
                            .scale = step.scale};
    if (field.range_start && step.couplings.empty() && step.scale == 1) {
      step.inverse->apply(load.x, result, stopped);
    } else {
      launch_on_columns(*backend_, y.count, load);
      if (divisors == nullptr) step.inverse->apply(rhs, result, stopped);
    }
    if (step.adds) add_columns<V>(*backend_, {rows, own, 1, spare, own, stopped});
  }

  Backend* backend_;
  const std::vector<FieldUnknowns>* fields_;
  std::vector<Step> steps_;
  std::vector<Work> work_;
};

}  // namespace

std::vector<SweepStep> relaxation_steps(SplitType type, int fields, Orientation orientation) {
  std::vector<int> order(fields);
  std::iota(order.begin(), order.end(), 0);
  if (type == SplitType::multiplicative && orientation == Orientation::adjoint) std::ranges::reverse(order);
  std::vector<SweepStep> steps;
  for (auto field = order.begin(); field != order.end(); ++field)
    steps.push_back({*field, {order.begin(), type == SplitType::additive ? order.begin() : field}});
  for (int field = fields - 2; type == SplitType::symmetric_multiplicative && field >= 0; --field)
    steps.push_back({field, order});
  return steps;
}

std::vector<SweepStep> schur_steps(SchurFactors factors, Orientation orientation) {
  if (factors == SchurFactors::diag) return {{0}, {1}};
  if (factors == SchurFactors::full) return {{0}, {1, {0}}, {0, {1}}};
  if ((factors == SchurFactors::lower) == (orientation == Orientation::plain)) return {{0}, {1, {0}}};
  return {{1}, {0, {1}}};
}

template <class T>
SharedOperator<Native<T>> make_sweep(FieldBlocks<T>& blocks, const std::vector<SweepStep>& steps,
                                     const std::vector<SharedOperator<Native<T>>>& inverses,
                                     Orientation orientation, int columns) {
  using V = Native<T>;
  std::vector<typename Sweep<V>::Step> bound;
  std::vector<SharedOperator<V>> parts;
  for (const auto& [field, coupled, scale] : steps) {
    bound.push_back(
        {field, static_cast<RealOf<V>>(scale), std::ranges::count(coupled, field) > 0, inverses[field]});
    parts.push_back(inverses[field]);
    for (const int other : coupled) {
      if (const SharedOperator<V> block = blocks.product(orientation, field, other, columns)) {
        bound.back().couplings.emplace_back(other, block);
        parts.push_back(block);
      }
    }
  }
  return composed<V>(
      blocks.layout(), std::move(parts),
      Sweep<V>(backend_of(blocks.layout().context()), blocks.partition().fields, std::move(bound), columns));
}

#define RV_INSTANTIATE(T)                                                                                   \
  template SharedOperator<Native<T>> make_sweep(FieldBlocks<T>&, const std::vector<SweepStep>&,             \
                                                const std::vector<SharedOperator<Native<T>>>&, Orientation, \
                                                int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
