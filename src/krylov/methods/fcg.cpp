// Flexible conjugate gradients (Notay), which make each direction conjugate to the last one
// whatever the preconditioner returned. A is Hermitian definite; M need be neither Hermitian nor constant.

#include "krylov/methods/cg_steps.hpp"
#include "krylov/recurrence.hpp"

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

namespace resolvent::detail {

namespace {

template <class V>
class FlexibleCg final : public Recurrence<V, fcg::State<V>> {
 public:
  explicit FlexibleCg(const System<V>& system)
      : Recurrence<V, fcg::State<V>>(system, {.work_vectors = 5, .own_launches = 4}, 2) {}

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }

 private:
  void start() override {
    this->begin_state();
    this->zero(x_);
    this->zero(p_);
    this->preconditioner()->apply(r_, z_, this->stopped());
    update_direction({});
  }

  // Besides the operators, 9 passes over vectors.
  void iterate(int /*index_in_period*/) override {
    const auto p_dot_q = this->quadratic_form(p_, q_);
    const auto r_dot_r = this->step(p_dot_q, fcg::UpdateResidual<V>{r_.data, q_.data});
    this->template decide<cg::TestResidual<V, fcg::State<V>>>(this->weighed(r_dot_r, r_));
    update_direction(
        this->preconditioner()->apply_with_dots(r_, z_, {q_, this->product_sums()}, this->stopped()));
  }

  void update_direction(Partials<Dots<V>> q_dot_z) {
    this->template decide<fcg::KeepRho<V>>(
        this->step(q_dot_z, fcg::UpdateDirection<V>{x_.data, p_.data, z_.data, r_.data}));
  }

  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> p_ = this->work_vector(1);
  const Columns<V> q_ = this->work_vector(2);
  const Columns<V> z_ = this->work_vector(3);
  const Columns<V> r_ = this->work_vector(4);
};

}  // namespace

/// With a diagonal preconditioner, or none, the iterates are CG's.
template <class V>
std::unique_ptr<KrylovMethod<V>> make_fcg(const System<V>& system) {
  return system.is_unfolded() ? std::make_unique<FlexibleCg<V>>(system) : make_cg(system);
}

#define RV_INSTANTIATE(V)                                        \
  RV_GPU_KERNEL(ForEach<BeginState<fcg::State<V>>>)              \
  RV_GPU_KERNEL(Step<V, fcg::UpdateResidual<V>>)                 \
  RV_GPU_KERNEL(Step<V, fcg::UpdateDirection<V>>)                \
  RV_GPU_KERNEL(Decision<V, cg::TestResidual<V, fcg::State<V>>>) \
  RV_GPU_KERNEL(Decision<V, fcg::KeepRho<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
const MethodType fcg_type{.name = "fcg",
                          .demands = {.hermitian = true},
                          .needs_hermitian = true,
                          .needs_definite = true,
                          .is_flexible = true,
                          .weighs_residual = true,
                          .make = RV_METHOD_MAKERS(make_fcg)};
#endif

}  // namespace resolvent::detail
