#pragma once

#include "distributed/halo.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// M⁻¹ = Σ Rᵢᵀ Mᵢ⁻¹ Rᵢ, where Rᵢ picks rank i's entries and its ghosts. The restricted form (Cai and Sarkis)
/// leaves the ghosts out of Rᵢᵀ, and its adjoint leaves them out of Rᵢ.
template <class V>
class Schwarz final : public Operator<V> {
 public:
  /// `inverse` is Mᵢ⁻¹, or its adjoint. Null stands for the identity, or for zero if the subdomain is empty.
  /// The plan must outlive it. Collective.
  Schwarz(const HaloPlan& plan, SchwarzType type, Orientation orientation, SharedOperator<V> inverse,
          bool is_empty, int columns);

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override;
  int launches() const override {
    return (inverse_ != nullptr ? inverse_->launches() : 1) + (overlaps_ ? 4 : 0);
  }
  bool can_be_captured() const override { return inverse_ == nullptr || inverse_->can_be_captured(); }

 private:
  void solve(Columns<const V> x, Columns<V> y, Index rows, StopFlags stopped) const;

  const HaloPlan& plan_;

  bool overlaps_;
  SharedOperator<V> inverse_;
  bool is_empty_;
  std::optional<GhostFetch<V>> fetch_;
  std::optional<GhostReturn<V>> return_;
  Buffer<V> vectors_;
};

}  // namespace resolvent::detail
