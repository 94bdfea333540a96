// LSQR (Paige and Saunders), which minimises ‖b − Ax‖. The preconditioner M stands for AᴴA, and
// only its inverse is needed (Arridge, Betcke and Harhanen).
//
// The bidiagonalisation's vectors are stored unscaled: u has the norm β, p = α M v, and z = M⁻¹p.

#include "krylov/recurrence.hpp"

namespace resolvent::detail::lsqr {

template <class V>
struct State : Progress {
  bool has_begun = false;
  double alpha = 1;
  double beta = 1;
  double rho_bar = 0;
  double norm = 0;  ///< The largest α or β so far, which is about the preconditioned matrix's norm.
  Sums<RealOf<V>, 3> weights;  ///< Of the vectors in the current step.
};

/// u = A v − (α/β) u;  with uᴴu.
template <class V>
struct UpdateLeft {
  using State = lsqr::State<V>;
  static constexpr const char* name = "lsqr left vector";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 3;
  static int passes() { return 3; }

  V* u;
  const V* a_z;

  RV_KERNEL static bool advance(State& state, Dots<V> /*none*/) {
    state.weights[0] = static_cast<RealOf<V>>(1 / state.alpha);
    state.weights[1] = static_cast<RealOf<V>>(state.alpha / state.beta);
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V u, a_z;
  };
  RV_KERNEL Inputs load(Entry i) const { return {u[i.at], a_z[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& u_dot_u) const {
    u_dot_u.square += abs_squared(widen(u[i.at] = state.weights[0] * in.a_z - state.weights[1] * in.u));
  }
};

/// β = ‖u‖;  p = Aᴴu / β − (β/α) p;  z = M⁻¹p;  with pᴴz and pᴴp.
template <class V>
struct UpdateRight {
  using State = lsqr::State<V>;
  static constexpr const char* name = "lsqr right vector";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 4;
  int passes() const { return m.divisors != nullptr ? 5 : 3; }

  V* p;
  V* z;
  const V* adjoint_u;
  Folded<V> m;

  /// If nothing is left of u, the next step solves the system.
  RV_KERNEL static bool advance(State& state, Dots<V> u_dot_u) {
    if (state.has_begun) state.beta = std::sqrt(u_dot_u.square);
    const bool vanished = state.beta <= epsilon<V> * epsilon<V> * state.alpha;
    state.weights[0] = static_cast<RealOf<V>>(vanished ? 0 : 1 / state.beta);
    state.weights[1] = static_cast<RealOf<V>>(state.beta / state.alpha);
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V p, adjoint_u, d;
  };
  RV_KERNEL Inputs load(Entry i) const { return {p[i.at], adjoint_u[i.at], m.divisor(i)}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& p_dot_z) const {
    const V next = p[i.at] = state.weights[0] * in.adjoint_u - state.weights[1] * in.p;
    const V solved = m.solve(in.d, next);
    if (m.divisors != nullptr) z[i.at] = solved;
    p_dot_z.add(next, solved, next);
  }
};

/// α = √(pᴴz);  the next rotation, of cosine c and sine s;  x += (φ/ρ) w;  w = v − (s α/ρ) w.
/// Then ‖r‖ has shrunk by s, and ‖Aᴴr‖ = |c| ‖p‖ ‖r‖.
template <class V>
struct UpdateSolution {
  using State = lsqr::State<V>;
  static constexpr const char* name = "lsqr solution and direction";
  static constexpr int occupancy = 3;
  static constexpr Order order = Order::forward;
  static constexpr int multiply_adds = 3;
  static int passes() { return 5; }

  V* x;
  V* w;
  const V* z;

  RV_KERNEL static bool advance(State& state, Dots<V> p_dot_z) {
    using R = RealOf<V>;
    const double square = real(p_dot_z.cross);
    state.stop_if(!is_finite(square) || !is_finite(state.beta), Stop::not_finite);
    state.stop_if(square < 0, Stop::indefinite_preconditioner);
    if (!state.running()) return false;
    const double alpha = state.alpha = std::sqrt(square);

    double cosine = -1;
    state.weights = {{0, static_cast<R>(alpha > 0 ? 1 / alpha : 0), 0}};
    if (state.has_begun) {
      const double rho = std::sqrt(state.rho_bar * state.rho_bar + state.beta * state.beta);
      const double sine = state.beta / rho;
      cosine = state.rho_bar / rho;
      state.weights[0] = static_cast<R>(cosine * state.residual / rho);
      state.weights[2] = static_cast<R>(sine * alpha / rho);
      ++state.iterations;
      state.template test<V>(sine * state.residual);
    }
    state.norm = std::fmax(state.norm, state.has_begun ? std::fmax(alpha, state.beta) : alpha);
    state.has_begun = true;
    state.rho_bar = -cosine * alpha;

    // The level of rounding is that of the preconditioned matrix, which the units of the columns do not
    // change.
    const bool is_stationary = std::abs(cosine) * std::sqrt(p_dot_z.square) <= state.goal.gradient ||
                               std::abs(cosine) * alpha <= epsilon<V> * state.norm;
    state.stop_if(is_stationary, state.goal.gradient > 0 ? Stop::reached_goal : Stop::breakdown);
    state.require_divisor(alpha, Stop::indefinite_preconditioner);
    return true;
  }

  using Sum = NoSum;
  struct Inputs {
    V x, w, z;
  };
  RV_KERNEL Inputs load(Entry i) const { return {load_streaming(x + i.at), w[i.at], z[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& /*sum*/) const {
    store_streaming(x + i.at, in.x + state.weights[0] * in.w);
    w[i.at] = state.weights[1] * in.z - state.weights[2] * in.w;
  }
};

}  // namespace resolvent::detail::lsqr

namespace resolvent::detail {

namespace {

template <class V>
class Lsqr final : public Recurrence<V, lsqr::State<V>> {
 public:
  explicit Lsqr(const System<V>& system)
      : Recurrence<V, lsqr::State<V>>(
            system, {.work_vectors = system.preconditioner != nullptr ? 5 : 4, .own_launches = 4}, 3),
        adjoint_(*system.adjoint) {}

  Columns<V> right_hand_sides() const override { return u_; }
  Columns<V> solutions() const override { return x_; }

 private:
  void start() override {
    this->begin_state();
    for (const Columns<V> vectors : {x_, w_, p_}) this->zero(vectors);
    update_from_left({});
  }

  // Besides the matrix and its adjoint, 3 passes over vectors like b, and 10 like x with Jacobi.
  void iterate(int /*index_in_period*/) override {
    this->matrix().apply(z_, a_z_, this->stopped());
    update_from_left(
        this->step({}, lsqr::UpdateLeft<V>{u_.data, a_z_.data}, this->matrix().rows(), u_.stride));
  }

  void update_from_left(Partials<Dots<V>> u_dot_u) {
    adjoint_.apply(u_, adjoint_u_, this->stopped());
    auto p_dot_z =
        this->step(u_dot_u, lsqr::UpdateRight<V>{p_.data, z_.data, adjoint_u_.data, this->folded()});
    if (this->is_unfolded()) p_dot_z = this->precondition(p_, z_);
    this->step(p_dot_z, lsqr::UpdateSolution<V>{x_.data, w_.data, z_.data});
  }

  const Operator<V>& adjoint_;
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> w_ = this->work_vector(1);
  const Columns<V> p_ = this->work_vector(2);
  const Columns<V> adjoint_u_ = this->work_vector(3);
  const Columns<V> z_ = this->preconditioner() != nullptr ? this->work_vector(4) : p_;
  // These two have the length of b.
  const Index left_stride_ = padded_length(this->matrix().rows());
  const Buffer<V> left_{this->backend(), 2 * left_stride_* this->columns()};
  const Columns<V> u_{left_.data(), left_stride_, this->columns()};
  const Columns<V> a_z_{left_.data() + left_.size() / 2, left_stride_, this->columns()};
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_lsqr(const System<V>& system) {
  return std::make_unique<Lsqr<V>>(system);
}

#define RV_INSTANTIATE(V)                            \
  RV_GPU_KERNEL(ForEach<BeginState<lsqr::State<V>>>) \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateLeft<V>>)        \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateRight<V>>)       \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateSolution<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
const MethodType lsqr_type{.name = "lsqr",
                           .demands = {.hermitian = true, .normal_equations = true},
                           .products = 2,
                           .make = RV_METHOD_MAKERS(make_lsqr)};
#endif

}  // namespace resolvent::detail
