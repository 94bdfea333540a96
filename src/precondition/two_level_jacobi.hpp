#pragma once

#include "core/ranks/global_sums.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// M⁻¹ = D⁻¹ + 1 1ᴴ / (1ᴴA 1): Jacobi, with the constant vector as a coarse space (Nicolaides, SIAM J. Numer.
/// Anal. 24, 1987). It removes the one small eigenvalue of a network that is weakly grounded.
template <class V>
class TwoLevelJacobi final : public Operator<V> {
 public:
  /// `weight` is 1 / (1ᴴA 1) in device memory, and must outlive it. Collective.
  TwoLevelJacobi(std::shared_ptr<const Operator<V>> jacobi, const Communicator& ranks, const Wide<V>* weight,
                 bool is_adjoint, int columns);

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    apply_with_dots(x, y, {}, stopped);
  }
  Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                    StopFlags stopped) const override;
  int launches() const override { return 2; }

 private:
  std::shared_ptr<const Operator<V>> jacobi_;
  const Wide<V>* weight_;
  bool is_adjoint_;
  Buffer<Wide<V>> sums_;
  GlobalSums global_sums_;
};

/// 1 / (1ᴴA 1); or 0 if rounding decides that sum, as it does where the constants are a null space. Blocks.
template <class V>
Wide<V> coarse_weight(Backend& backend, const Communicator& ranks, const SplitCsr<V>& matrix);

/// The values' sum, and that of their moduli as the `square`.
template <class V>
struct SumValuesAndModuli {
  using Sum = Dots<V>;
  const V* values;

  RV_KERNEL void operator()(Index k, Sum& sum) const {
    sum += Sum{widen(values[k]), modulus(widen(values[k]))};
  }
};

template <class V>
struct RestrictToConstant {
  Index rows;
  Columns<const V> x;
  Partials<Wide<V>> sums;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    const V* own = x[team.column()];
    sums.store(team, team.template reduce_read_only<Wide<V>>(
                         rows, [&](Index i, Wide<V>& sum) { sum += widen(own[i]); }));
  }
};

template <class V>
struct DivideAndAddConstant {
  static constexpr int occupancy = 4;
  struct Inputs {
    V x, divisor, u;
  };

  Index rows;
  const V* divisors;
  const Wide<V>* weight;
  bool is_adjoint;
  Partials<Wide<V>> sums;
  Columns<const V> x;
  Columns<V> y;
  DotRequest<V> dots;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    const auto constant = static_cast<V>((is_adjoint ? conj(*weight) : *weight) * sums.total(team));
    const V* in = x[team.column()];
    V* out = y[team.column()];
    const V* u = dots.partials != nullptr ? dots.u[team.column()] : in;
    const auto sum = team.template reduce_staged<Dots<V>>(
        rows,
        [&](Index i) {
          return Inputs{in[i], divisors[i], u[i]};
        },
        [&](Index i, const Inputs& own, Dots<V>& partial) {
          dots.add(own.u, out[i] = own.x / own.divisor + constant, partial);
        });
    if (dots.partials != nullptr) Partials<Dots<V>>{dots.partials, team.count()}.store(team, sum);
  }
};

}  // namespace resolvent::detail
