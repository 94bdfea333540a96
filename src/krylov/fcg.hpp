#pragma once

// The steps of flexible conjugate gradients (Notay), which make each direction conjugate to the last one
// whatever the preconditioner returned. A is Hermitian definite; M need be neither Hermitian nor constant.

#include "krylov/cg.hpp"

namespace resolvent::detail::fcg {

template <class V>
struct State : Progress {
  Wide<V> rho{};         ///< pᴴr
  double curvature = 0;  ///< pᴴAp
  V alpha = 0;
  V beta = 0;
  bool x_is_behind = false;
};

/// α = ρ / pᴴq;  r −= α q;  with rᴴr.
template <class V>
struct UpdateResidual {
  using State = fcg::State<V>;
  static constexpr const char* name = "fcg residual";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 2;
  static int passes() { return 3; }

  V* r;
  const V* q;

  RV_KERNEL static bool advance(State& state, Dots<V> p_dot_q) {
    const double curvature = real(p_dot_q.cross);
    state.require_definite(curvature, state.curvature, Stop::indefinite_matrix);
    if (!state.running()) return false;
    state.curvature = curvature;
    state.alpha = static_cast<V>(state.rho / curvature);
    ++state.iterations;
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V r, q;
  };
  RV_KERNEL Inputs load(Entry i) const { return {r[i.at], q[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& r_dot_r) const {
    r_dot_r.square += abs_squared(widen(r[i.at] = in.r - state.alpha * in.q));
  }
};

/// β = −qᴴz / pᴴq;  x += α p;  p = z + β p;  with pᴴr.
template <class V>
struct UpdateDirection {
  using State = fcg::State<V>;
  static constexpr const char* name = "fcg solution and direction";
  static constexpr Order order = Order::forward;
  static constexpr int multiply_adds = 3;
  static int passes() { return 6; }

  V* x;
  V* p;
  const V* z;
  const V* r;

  RV_KERNEL static bool advance(State& state, Dots<V> q_dot_z) {
    state.beta = state.iterations == 0 ? V{} : static_cast<V>(-q_dot_z.cross / state.curvature);
    return true;
  }
  RV_KERNEL static bool settle(State& state) { return cg::catch_up(state); }

  using Sum = Dots<V>;
  struct Inputs {
    V x, p, z, r;
  };
  RV_KERNEL Inputs load(Entry i) const { return {load_streaming(x + i.at), p[i.at], z[i.at], r[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& p_dot_r) const {
    store_streaming(x + i.at, in.x + state.alpha * in.p);
    p_dot_r.cross += conj(widen(p[i.at] = in.z + state.beta * in.p)) * widen(in.r);
  }
};

/// ρ = pᴴr, which is zᴴr.
template <class V>
struct KeepRho {
  using State = fcg::State<V>;

  RV_KERNEL static void advance(State& state, Dots<V> p_dot_r) {
    state.rho = p_dot_r.cross;
    state.require_divisor(state.rho, Stop::indefinite_preconditioner);
  }
};

}  // namespace resolvent::detail::fcg
