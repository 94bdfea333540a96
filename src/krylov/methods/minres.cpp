// MINRES (Paige and Saunders), for a Hermitian A and a definite M of either sign.
//
// Lanczos's vectors are stored unscaled: u = β M v and z = M⁻¹u, and the directions as γ w. The recurrence
// gives only the M⁻¹-norm of the residual, so the residual itself is updated too (Choi), and tested.

#include "krylov/recurrence.hpp"

namespace resolvent::detail::minres {

template <class V>
struct State : Progress {
  double sign = 1;  ///< Of M.
  double alpha = 0;
  double beta = 1;
  double old_beta = 1;
  double norm = 0;  ///< A lower bound on that of the tridiagonal matrix.

  // Its QR factorisation by reflections. R has the diagonals γ, δ and ε; a bar marks an unfinished entry.
  double cosine = -1;
  double sine = 0;
  double gamma = 1;
  double old_gamma = 1;
  double delta_bar = 0;
  double epsilon = 0;
  double phi_bar = 0;

  Sums<RealOf<V>, 5> weights;  ///< Of the vectors in the current step.
};

/// β₁ = √(bᴴM⁻¹b)
template <class V>
struct Begin {
  using State = minres::State<V>;

  RV_KERNEL static void advance(State& state, Dots<V> u_dot_z) {
    const double square = real(u_dot_z.cross);
    state.require_divisor(square, Stop::indefinite_preconditioner);
    state.sign = square < 0 ? -1 : 1;
    state.phi_bar = state.beta = std::sqrt(std::abs(square));
  }
};

/// α = vᴴAv;  u₊ = A v − (α/β) u − (β/β₋) u₋;  γ w = v − δ w₋ − ε w₋₋;  z₊ = M⁻¹u₊;  with u₊ᴴz₊.
/// Each new vector takes the place of the oldest.
template <class V>
struct Lanczos {
  using State = minres::State<V>;
  static constexpr const char* name = "minres lanczos";
  static constexpr int occupancy = sizeof(V) > 8 ? 2 : 4;
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 7;
  int passes() const { return m.divisors != nullptr ? 10 : z == u ? 7 : 8; }

  V* old_u;
  const V* u;
  V* z;
  const V* q;
  V* older_w;
  const V* old_w;
  Folded<V> m;

  RV_KERNEL static bool advance(State& state, Dots<V> z_dot_q) {
    using R = RealOf<V>;
    state.alpha = real(z_dot_q.cross) / state.beta / state.beta;
    state.stop_if(!is_finite(state.alpha), Stop::not_finite);
    const double delta = state.cosine * state.delta_bar + state.sine * state.alpha;
    state.weights[0] = static_cast<R>(state.sign / state.beta);
    state.weights[1] = static_cast<R>(state.alpha / state.beta);
    state.weights[2] = static_cast<R>(state.beta / state.old_beta);
    state.weights[3] = static_cast<R>(delta / state.gamma);
    state.weights[4] = static_cast<R>(state.epsilon / state.old_gamma);
    return state.running();
  }

  using Sum = Dots<V>;
  struct Inputs {
    V old_u, u, z, q, older_w, old_w, d;
  };
  RV_KERNEL Inputs load(Entry i) const {
    return {old_u[i.at], u[i.at], z[i.at], q[i.at], older_w[i.at], old_w[i.at], m.divisor(i)};
  }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& u_dot_z) const {
    const auto& weights = state.weights;
    older_w[i.at] = weights[0] * in.z - weights[3] * in.old_w - weights[4] * in.older_w;
    const V next = old_u[i.at] = weights[0] * in.q - weights[1] * in.u - weights[2] * in.old_u;
    const V solved = m.solve(in.d, next);
    if (m.divisors != nullptr) z[i.at] = solved;
    u_dot_z.cross += conj(widen(next)) * widen(solved);
  }
};

/// The next reflection, of cosine c and sine s;  x += φ w;  r = s² r − (φ/γ) u₊;  with rᴴr.
template <class V>
struct UpdateSolution {
  using State = minres::State<V>;
  static constexpr const char* name = "minres solution and residual";
  static constexpr Order order = Order::forward;
  static constexpr int multiply_adds = 4;
  static int passes() { return 6; }

  V* x;
  V* r;
  const V* w;
  const V* u;

  RV_KERNEL static bool advance(State& state, Dots<V> u_dot_z) {
    const double square = state.sign * real(u_dot_z.cross);
    state.stop_if(square < 0, Stop::indefinite_preconditioner);
    const double beta = std::sqrt(square);
    const double gamma_bar = state.sine * state.delta_bar - state.cosine * state.alpha;
    const double gamma = std::sqrt(gamma_bar * gamma_bar + square);
    state.require_divisor(gamma);
    state.norm = std::fmax(state.norm, std::fmax(std::abs(state.alpha), beta));
    state.stop_if(gamma <= epsilon<V> * state.norm, Stop::breakdown);  // A is singular on this space.
    if (!state.running()) return false;

    state.epsilon = state.sine * beta;
    state.delta_bar = -state.cosine * beta;
    state.cosine = gamma_bar / gamma;
    state.sine = beta / gamma;
    state.weights[0] = static_cast<RealOf<V>>(state.cosine * state.phi_bar / gamma);
    state.weights[1] = static_cast<RealOf<V>>(state.sine * state.sine);
    state.phi_bar *= state.sine;
    state.old_gamma = state.gamma;
    state.gamma = gamma;
    state.old_beta = state.beta;
    state.beta = beta;
    ++state.iterations;
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V x, r, w, u;
  };
  RV_KERNEL Inputs load(Entry i) const { return {load_streaming(x + i.at), r[i.at], w[i.at], u[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& r_dot_r) const {
    store_streaming(x + i.at, in.x + state.weights[0] * in.w);
    r_dot_r.square += abs_squared(widen(r[i.at] = state.weights[1] * in.r - state.weights[0] * in.u));
  }
};

template <class V>
struct TestResidual {
  using State = minres::State<V>;

  RV_KERNEL static void advance(State& state, Dots<V> r_dot_r) {
    state.template test<V>(std::sqrt(r_dot_r.square));
    state.require_divisor(state.beta);
  }
};

}  // namespace resolvent::detail::minres

namespace resolvent::detail {

namespace {

template <class V>
class Minres final : public Recurrence<V, minres::State<V>> {
 public:
  explicit Minres(const System<V>& system)
      : Recurrence<V, minres::State<V>>(
            system,
            {.work_vectors = system.preconditioner != nullptr ? 8 : 7, .own_launches = 3, .period = 2}, 2) {}

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }

 private:
  void start() override {
    this->begin_state();
    for (const Columns<V> vectors : {x_, u(1), w(0), w(1)}) this->zero(vectors);
    this->copy(u(0), r_);
    this->template decide<minres::Begin<V>>(this->precondition(u(0), z(0)));
  }

  // Besides the matrix, 18 passes over vectors with Jacobi.
  void iterate(int k) override {
    const auto z_dot_q = this->quadratic_form(z(k), q_);
    auto u_dot_z = this->step(z_dot_q, minres::Lanczos<V>{u(k + 1).data, u(k).data, z(k).data, q_.data,
                                                          w(k).data, w(k + 1).data, this->folded()});
    if (this->is_unfolded()) u_dot_z = this->precondition(u(k + 1), z(k + 1));
    const auto r_dot_r =
        this->step(u_dot_z, minres::UpdateSolution<V>{x_.data, r_.data, w(k).data, u(k + 1).data});
    this->template decide<minres::TestResidual<V>>(this->weighed(r_dot_r, r_));
  }

  Columns<V> u(int k) const { return this->work_vector(3 + k % 2); }
  Columns<V> w(int k) const { return this->work_vector(5 + k % 2); }
  Columns<V> z(int k) const { return this->preconditioner() != nullptr ? this->work_vector(7) : u(k); }

  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> r_ = this->work_vector(1);
  const Columns<V> q_ = this->work_vector(2);
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_minres(const System<V>& system) {
  return std::make_unique<Minres<V>>(system);
}

#define RV_INSTANTIATE(V)                              \
  RV_GPU_KERNEL(ForEach<BeginState<minres::State<V>>>) \
  RV_GPU_KERNEL(Decision<V, minres::Begin<V>>)         \
  RV_GPU_KERNEL(Step<V, minres::Lanczos<V>>)           \
  RV_GPU_KERNEL(Step<V, minres::UpdateSolution<V>>)    \
  RV_GPU_KERNEL(Decision<V, minres::TestResidual<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
const MethodType minres_type{.name = "minres",
                             .demands = {.hermitian = true, .definite = true},
                             .needs_hermitian = true,
                             .weighs_residual = true,
                             .make = RV_METHOD_MAKERS(make_minres)};
#endif

}  // namespace resolvent::detail
