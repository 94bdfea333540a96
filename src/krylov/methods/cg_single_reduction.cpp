// Conjugate gradients with one reduction an iteration (Chronopoulos and Gear). It multiplies z, not p, so
// rᴴz and zᴴAz are known at the same time, and s = A p follows by a recurrence.

#include "krylov/methods/cg_steps.hpp"
#include "krylov/recurrence.hpp"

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

namespace resolvent::detail {

namespace {

template <class V>
class SingleReductionCg final : public Recurrence<V, cg::State<V>> {
 public:
  explicit SingleReductionCg(const System<V>& system)
      : Recurrence<V, cg::State<V>>(
            system, {.work_vectors = system.is_unfolded() ? 6 : 5, .own_launches = 2, .period = 2}, 2) {}

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }
  std::string describe() const override { return "one reduction an iteration"; }

 private:
  void start() override {
    this->begin_state();
    for (const Columns<V> vectors : {x_, p_, s_}) this->zero(vectors);
    multiply_and_test(this->weighed(this->precondition(r_, z_), r_));
  }

  // Besides the matrix, 12 passes over vectors with Jacobi.
  void iterate(int /*index_in_period*/) override {
    const auto r_dot_z =
        this->step(z_dot_w_, cg::UpdateAll<V>{x_.data, p_.data, s_.data, (unfolded_ ? r_ : z_).data, z_.data,
                                              w_.data, this->folded()});
    multiply_and_test(unfolded_ ? this->weighed(this->precondition(r_, z_), r_)
                                : this->weighed(r_dot_z, z_, this->folded().divisors));
  }

  /// The decision sends both sums.
  void multiply_and_test(Partials<Dots<V>> r_dot_z) {
    z_dot_w_ = this->global_sums().add(this->quadratic_form(z_, w_), this->columns());
    this->template decide<cg::TurnDirection<V>>(r_dot_z);
  }

  const bool unfolded_ = this->is_unfolded();
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> p_ = this->work_vector(1);
  const Columns<V> s_ = this->work_vector(2);
  const Columns<V> w_ = this->work_vector(3);
  const Columns<V> z_ = this->work_vector(4);
  // With no preconditioner r is z. With a folded one it is needed only at the start, when w is free.
  const Columns<V> r_ = unfolded_ ? this->work_vector(5) : this->preconditioner() != nullptr ? w_ : z_;
  Partials<Dots<V>> z_dot_w_;
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_cg_single_reduction(const System<V>& system) {
  return std::make_unique<SingleReductionCg<V>>(system);
}

#define RV_INSTANTIATE(V)                  \
  RV_METHOD(cg_single_reduction, V)        \
  RV_GPU_KERNEL(Step<V, cg::UpdateAll<V>>) \
  RV_GPU_KERNEL(Decision<V, cg::TurnDirection<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
