// BiCGStab (van der Vorst) on A M⁻¹ y = b. A hat marks M⁻¹ of a vector, and r₀ is the shadow
// residual.

#include "krylov/recurrence.hpp"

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

namespace resolvent::detail {

namespace {

template <class V>
class BiCgStab final : public Recurrence<V, bicgstab::State<V>> {
 public:
  explicit BiCgStab(const System<V>& system)
      : Recurrence<V, bicgstab::State<V>>(
            system,
            {.work_vectors = system.preconditioner != nullptr ? 7 : 6, .own_launches = 3, .products = 2}, 3) {
  }

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return preconditioned_ ? p_hat_ : y_; }
  void preview(Columns<V> x) const override {
    preconditioned_ ? this->preconditioner()->apply(y_, x, {}) : this->copy(x, y_);
  }

 private:
  void start() override {
    this->begin_state();
    for (const Columns<V> vectors : {y_, p_, v_}) this->zero(vectors);
    this->copy(shadow_, r_);
    update_direction(
        find_dots<V>(this->backend(), this->rows(), r_, {r_, this->step_sums()}, this->stopped()));
  }

  // Besides the matrix twice, 24 passes over vectors with Jacobi.
  void iterate(int /*index_in_period*/) override {
    const auto shadow_dot_v = multiply(p_, p_hat_, v_, shadow_);
    this->step(shadow_dot_v, bicgstab::HalfStep<V>{r_.data, s_hat_.data, v_.data, this->folded()});
    const auto s_dot_t = multiply(r_, s_hat_, t_, r_);
    update_direction(
        this->step(s_dot_t, bicgstab::FullStep<V>{y_.data, r_.data, p_.data, t_.data, shadow_.data}));
  }

  /// x = M⁻¹y.
  void finish() override {
    if (preconditioned_) this->preconditioner()->apply(y_, solutions(), {});
  }

  /// out = A M⁻¹ in, with partnerᴴout and outᴴout.
  Partials<Dots<V>> multiply(Columns<V> in, Columns<V> in_hat, Columns<V> out, Columns<V> partner) {
    this->precondition_if_unfolded(in, in_hat, this->stopped());
    return this->matrix().apply_with_dots(in_hat, out, {partner, this->product_sums()}, this->stopped());
  }

  void update_direction(Partials<Dots<V>> shadow_dot_r) {
    this->step(shadow_dot_r,
               bicgstab::UpdateDirection<V>{p_.data, p_hat_.data, r_.data, v_.data, this->folded()});
  }

  const bool preconditioned_ = this->preconditioner() != nullptr;
  const Columns<V> y_ = this->work_vector(0);
  const Columns<V> r_ = this->work_vector(1);
  const Columns<V> shadow_ = this->work_vector(2);
  const Columns<V> p_ = this->work_vector(3);
  const Columns<V> v_ = this->work_vector(4);
  const Columns<V> t_ = this->work_vector(5);
  // Each is used by the next product only, so the two share a vector.
  const Columns<V> p_hat_ = preconditioned_ ? this->work_vector(6) : p_;
  const Columns<V> s_hat_ = preconditioned_ ? p_hat_ : r_;
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_bcgs(const System<V>& system) {
  return std::make_unique<BiCgStab<V>>(system);
}

#define RV_INSTANTIATE(V)                                \
  RV_GPU_KERNEL(ForEach<BeginState<bicgstab::State<V>>>) \
  RV_GPU_KERNEL(Step<V, bicgstab::UpdateDirection<V>>)   \
  RV_GPU_KERNEL(Step<V, bicgstab::HalfStep<V>>)          \
  RV_GPU_KERNEL(Step<V, bicgstab::FullStep<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
const MethodType bcgs_type{.name = "bcgs",
                           .is_erratic = true,
                           .has_sides = true,
                           .products = 2,
                           .make = RV_METHOD_MAKERS(make_bcgs)};
#endif

}  // namespace resolvent::detail
