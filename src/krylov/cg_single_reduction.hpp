#pragma once

// Conjugate gradients with one reduction an iteration (Chronopoulos and Gear). It multiplies z, not p, so
// rᴴz and zᴴAz are known at the same time, and s = A p follows by a recurrence.

#include "krylov/cg.hpp"

namespace resolvent::detail::cg {

/// β = ρ / ρ_old
template <class V>
struct TurnDirection {
  using State = cg::State<V>;

  RV_KERNEL static void advance(State& state, Dots<V> r_dot_z) {
    UpdateDirection<V>::advance(state, r_dot_z);
  }
};

/// pᴴAp = zᴴw − β² (pᴴAp)_old;  p = z + β p;  s = w + β s;  x += α p;  r −= α s;  with rᴴz and rᴴr.
/// Where M is folded in, `r` is z, and stands for M z.
template <class V>
struct UpdateAll {
  using State = cg::State<V>;
  static constexpr const char* name = "cg all vectors";
  static constexpr Order order = Order::backward;
  static constexpr int occupancy = 3;
  static constexpr int multiply_adds = 6;
  int passes() const { return r == z && m.divisors == nullptr ? 9 : 10; }

  V* x;
  V* p;
  V* s;
  V* r;
  const V* z;
  const V* w;
  Folded<V> m;

  RV_KERNEL static bool advance(State& state, Dots<V> z_dot_w) {
    const double beta = state.beta;
    z_dot_w.cross = real(z_dot_w.cross) - beta * beta * state.curvature;
    return UpdateResidual<V>::advance(state, z_dot_w);
  }

  using Sum = Dots<V>;
  struct Inputs {
    V x, p, s, r, z, w, d;
  };
  RV_KERNEL Inputs load(Entry i) const {
    return {load_streaming(x + i.at), p[i.at], s[i.at], r[i.at], z[i.at], w[i.at], m.divisor(i)};
  }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& r_dot_z) const {
    const V direction = p[i.at] = in.z + state.beta * in.p;
    const V product = s[i.at] = in.w + state.beta * in.s;
    store_streaming(x + i.at, in.x + state.alpha * direction);
    const V residual = m.times(in.d, in.r) - state.alpha * product;
    const V solved = r[i.at] = m.solve(in.d, residual);
    r_dot_z.add(residual, solved, residual);
  }
};

}  // namespace resolvent::detail::cg
