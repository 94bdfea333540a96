#pragma once

// The steps of BiCGStab (van der Vorst) on A M⁻¹ y = b. A hat marks M⁻¹ of a vector, and r₀ is the shadow
// residual.

#include "krylov/step.hpp"

namespace resolvent::detail::bicgstab {

template <class V>
struct State : Progress {
  Wide<V> rho = 1;  ///< r₀ᴴr
  V alpha = 0;
  V omega = 1;
  V beta = 0;
};

/// β = (ρ / ρ_old)(α / ω);  p = r + β (p − ω v).
template <class V>
struct UpdateDirection {
  using State = bicgstab::State<V>;
  static constexpr const char* name = "bcgs direction";
  static constexpr int occupancy = is_complex<V> ? 4 : 3;
  static constexpr Order order = Order::forward;
  static constexpr int multiply_adds = 2;
  int passes() const { return m.divisors != nullptr ? 6 : 4; }

  V* p;
  V* p_hat;
  const V* r;
  const V* v;
  Folded<V> m;

  RV_KERNEL static bool advance(State& state, Dots<V> shadow_dot_r) {
    state.template test<V>(std::sqrt(shadow_dot_r.square));
    state.require_divisor(shadow_dot_r.cross);
    state.require_divisor(state.omega);
    if (!state.running()) return false;
    state.beta = static_cast<V>(shadow_dot_r.cross / state.rho * (widen(state.alpha) / widen(state.omega)));
    state.rho = shadow_dot_r.cross;
    return true;
  }

  using Sum = NoSum;
  struct Inputs {
    V p, r, v, d;
  };
  RV_KERNEL Inputs load(Entry i) const { return {p[i.at], r[i.at], v[i.at], m.divisor(i)}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& /*sum*/) const {
    const V direction = p[i.at] = in.r + state.beta * (in.p - state.omega * in.v);
    m.store_solved(p_hat + i.at, in.d, direction);
  }
};

/// α = ρ / r₀ᴴv;  s = r − α v, in r's place.
template <class V>
struct HalfStep {
  using State = bicgstab::State<V>;
  static constexpr const char* name = "bcgs half step";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 1;
  int passes() const { return m.divisors != nullptr ? 5 : 3; }

  V* r;
  V* s_hat;
  const V* v;
  Folded<V> m;

  RV_KERNEL static bool advance(State& state, Dots<V> shadow_dot_v) {
    state.require_divisor(shadow_dot_v.cross);
    if (!state.running()) return false;
    state.alpha = static_cast<V>(state.rho / shadow_dot_v.cross);
    return true;
  }

  using Sum = NoSum;
  struct Inputs {
    V r, v, d;
  };
  RV_KERNEL Inputs load(Entry i) const { return {r[i.at], v[i.at], m.divisor(i)}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& /*sum*/) const {
    const V s = r[i.at] = in.r - state.alpha * in.v;
    m.store_solved(s_hat + i.at, in.d, s);
  }
};

/// ω = tᴴs / tᴴt;  y += α p + ω s;  r = s − ω t;  with r₀ᴴr and rᴴr.
template <class V>
struct FullStep {
  using State = bicgstab::State<V>;
  static constexpr const char* name = "bcgs solution and residual";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 5;
  static int passes() { return 7; }

  V* y;
  V* r;
  const V* p;
  const V* t;
  const V* shadow;

  /// t is zero when the half step was exact. The next test then tells that from a breakdown.
  RV_KERNEL static bool advance(State& state, Dots<V> s_dot_t) {
    state.stop_if(!is_finite(s_dot_t.square), Stop::not_finite);
    if (!state.running()) return false;
    state.omega = s_dot_t.square == 0 ? V{} : static_cast<V>(conj(s_dot_t.cross) / s_dot_t.square);
    ++state.iterations;
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V y, s, p, t, shadow;
  };
  RV_KERNEL Inputs load(Entry i) const {
    return {load_streaming(y + i.at), r[i.at], p[i.at], t[i.at], shadow[i.at]};
  }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& shadow_dot_r) const {
    store_streaming(y + i.at, in.y + state.alpha * in.p + state.omega * in.s);
    const V residual = r[i.at] = in.s - state.omega * in.t;
    shadow_dot_r.add(in.shadow, residual, residual);
  }
};

}  // namespace resolvent::detail::bicgstab
