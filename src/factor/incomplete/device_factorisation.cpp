#include "factor/incomplete/fill.hpp"
#include "factor/incomplete/incomplete_factorisation.hpp"
#include "factor/incomplete/serial_elimination.hpp"
#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

namespace {

/// IC is ILU with a test of the pivots' signs: of a Hermitian matrix it gives U = Lᴴ, which the backward
/// sweep needs by rows in any case. SOR has the same form, with no elimination at all.
template <class V>
class DeviceFactorisation final : public IncompleteFactorisation<V> {
 public:
  DeviceFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : IncompleteFactorisation<V>(backend, plan) {
    FactorPattern pattern(backend, matrix);
    Elimination elimination = plan.eliminate(backend, pattern);
    if (plan.options.levels > 0) {
      const Timed timed(backend, "factor fill");
      pattern = FactorPattern(
          backend, host::fill_pattern(pattern.on_host(backend).view(), elimination.on_host(backend),
                                      static_cast<int>(plan.options.levels)));
    }
    this->factors_.emplace(backend, std::move(pattern), std::move(elimination), plan.options.format);
  }

 private:
  void eliminate(const Csr<V>& matrix, double shift) override {
    Backend& backend = this->backend_;
    const FactorPlan& plan = this->plan_;
    const auto& factors = *this->factors_;
    const Pattern& pattern = factors.pattern.view();
    V* values = factors.values.data();
    load_values(backend, matrix, shift, pattern, values);
    if (!plan.traits.eliminates) {
      return for_each(backend, pattern.rows,
                      Relax<V>{pattern, static_cast<RealOf<V>>(plan.omega), values, factors.pivots.data()});
    }

    const Timed timed(backend, "factor elimination");
    const TrianglePattern& lower = factors.inverse.lower().pattern();
    const TriangleView upper = factors.inverse.upper().pattern().view();
    const PivotRule<V> rule{plan.keeps_signs(), plan.shift == Shift::inblocks};
    if (!backend.is_accelerator())
      return eliminate_serially(pattern, lower.view(), upper, lower.order(), rule, values,
                                factors.pivots.data());
    const Schedule& schedule = factors.inverse.lower().schedule();
    generate(backend, pattern.rows, factors.pivots.data(), AllPending<V>{});
    for_each_in_turn(backend, schedule.gangs(),
                     EliminateRows<V>{pattern, lower.view(), upper, factors.elimination.ranks(),
                                      schedule.view(), rule, values, factors.pivots.data()});
  }
};

}  // namespace

template <class V>
std::unique_ptr<Factorisation<V>> make_device_factorisation(Backend& backend, const Pattern& matrix,
                                                            const FactorPlan& plan) {
  return std::make_unique<DeviceFactorisation<V>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V)                                                                        \
  template std::unique_ptr<Factorisation<V>> make_device_factorisation(Backend&, const Pattern&, \
                                                                       const FactorPlan&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
