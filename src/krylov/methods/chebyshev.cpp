// The Chebyshev iteration, for eigenvalues of M⁻¹A within δ of θ. Its scalars depend on no
// reduction, so a step works them out for itself, and only the test stores them.

#include "krylov/recurrence.hpp"
#include "krylov/spectrum.hpp"

namespace resolvent::detail::chebyshev {

template <class V>
struct State : Progress {
  double centre = 1;  ///< θ
  double radius = 0;  ///< δ
  double rho = 0;     ///< Tₖ(θ/δ) / Tₖ₊₁(θ/δ)
  RealOf<V> keep = 0;
  RealOf<V> gain = 0;

  static State on(double min, double max) {
    const double middle = min / 2 + max / 2;
    const double reach = max / 2 - min / 2;
    return {{}, middle, reach, reach / middle, 0, static_cast<RealOf<V>>(1 / middle)};
  }

  /// ρ₊ = δ / (2θ − δρ);  d₊ = ρ₊ρ d + (2ρ₊/δ) M⁻¹r. It never divides by δ, which may be zero.
  RV_KERNEL void next() {
    const double half_gain = 1 / (2 * centre - radius * rho);
    keep = static_cast<RealOf<V>>(radius * half_gain * rho);
    gain = static_cast<RealOf<V>>(2 * half_gain);
    rho = radius * half_gain;
  }
};

/// x += d;  r −= A d;  with rᴴr. If M is folded in, the next d too.
template <class V>
struct UpdateSolution {
  using State = chebyshev::State<V>;
  static constexpr const char* name = "chebyshev solution and residual";
  static constexpr Order order = Order::backward;
  static constexpr int multiply_adds = 4;
  int passes() const { return m.divisors != nullptr ? 8 : updates_direction ? 7 : 6; }

  V* x;
  V* r;
  V* d;
  const V* q;
  Folded<V> m;
  bool updates_direction;

  RV_KERNEL static bool advance(State& state, Dots<V> /*none*/) {
    state.next();
    return true;
  }

  using Sum = Dots<V>;
  struct Inputs {
    V x, r, d, q, divisor;
  };
  RV_KERNEL Inputs load(Entry i) const {
    return {load_streaming(x + i.at), r[i.at], d[i.at], q[i.at], m.divisor(i)};
  }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& r_dot_r) const {
    store_streaming(x + i.at, in.x + in.d);
    const V residual = r[i.at] = in.r - in.q;
    if (updates_direction) d[i.at] = state.keep * in.d + state.gain * m.solve(in.divisor, residual);
    r_dot_r.square += abs_squared(widen(residual));
  }
};

template <class V>
struct TestResidual {
  using State = chebyshev::State<V>;

  RV_KERNEL static void advance(State& state, Dots<V> r_dot_r) {
    state.next();
    ++state.iterations;
    state.template test<V>(std::sqrt(r_dot_r.square));
  }
};

/// The next d, from z = M⁻¹r.
template <class V>
struct UpdateDirection {
  using State = chebyshev::State<V>;
  static constexpr const char* name = "chebyshev direction";
  static constexpr Order order = Order::forward;
  static constexpr int multiply_adds = 2;
  static int passes() { return 3; }

  V* d;
  const V* z;

  RV_KERNEL static bool advance(State& /*state*/, Dots<V> /*none*/) { return true; }

  using Sum = NoSum;
  struct Inputs {
    V d, z;
  };
  RV_KERNEL Inputs load(Entry i) const { return {d[i.at], z[i.at]}; }

  RV_KERNEL void operator()(const State& state, Entry i, const Inputs& in, Sum& /*sum*/) const {
    d[i.at] = state.keep * in.d + state.gain * in.z;
  }
};

}  // namespace resolvent::detail::chebyshev

namespace resolvent::detail {

namespace {

template <class V>
class ChebyshevIteration final : public Recurrence<V, chebyshev::State<V>> {
 public:
  ChebyshevIteration(const System<V>& system, const Spectrum& spectrum)
      : Recurrence<V, chebyshev::State<V>>(
            system, {.work_vectors = 4, .own_launches = system.is_unfolded() ? 3 : 2}, 1),
        spectrum_(spectrum) {}

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }
  bool outlives_values() const override { return !spectrum_.is_estimate; }

  Stop obstacle() const override { return spectrum_.failure; }
  std::string describe() const override { return spectrum_.describe(); }

 private:
  void start() override {
    this->begin_state(chebyshev::State<V>::on(spectrum_.bounds.min, spectrum_.bounds.max));
    this->zero(x_);
    this->zero(d_);
    update_direction();
  }

  // Besides the matrix, 10 passes over vectors with Jacobi.
  void iterate(int /*index_in_period*/) override {
    this->matrix().apply(d_, q_, this->stopped());
    const auto r_dot_r = this->step({}, chebyshev::UpdateSolution<V>{x_.data, r_.data, d_.data, q_.data,
                                                                     this->folded(), !this->is_unfolded()});
    this->template decide<chebyshev::TestResidual<V>>(this->weighed(r_dot_r, r_));
    if (this->is_unfolded()) update_direction();
  }

  void update_direction() {
    const Operator<V>* inverse = this->preconditioner();
    if (inverse != nullptr) inverse->apply(r_, q_, this->stopped());
    this->step({}, chebyshev::UpdateDirection<V>{d_.data, (inverse != nullptr ? q_ : r_).data});
  }

  const Spectrum spectrum_;
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> r_ = this->work_vector(1);
  const Columns<V> d_ = this->work_vector(2);
  const Columns<V> q_ = this->work_vector(3);
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_chebyshev(const System<V>& system) {
  const std::optional<EigenvalueBounds>& given = system.options.chebyshev_eigenvalues;
  return std::make_unique<ChebyshevIteration<V>>(system,
                                                 given ? Spectrum{*given} : estimate_spectrum(system));
}

#define RV_INSTANTIATE(V)                                 \
  RV_METHOD(chebyshev, V)                                 \
  RV_GPU_KERNEL(ForEach<BeginState<chebyshev::State<V>>>) \
  RV_GPU_KERNEL(Step<V, chebyshev::UpdateSolution<V>>)    \
  RV_GPU_KERNEL(Step<V, chebyshev::UpdateDirection<V>>)   \
  RV_GPU_KERNEL(Decision<V, chebyshev::TestResidual<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
namespace {

void set_eigenvalues(SolverOptions& to, Given given) {
  const std::vector<std::string_view> numbers = split(given.value, ',');
  if (numbers.size() != 2) given.refuse("two numbers such as 0.01,2");
  to.chebyshev_eigenvalues = {Given{given.name, numbers[0]}.number(), Given{given.name, numbers[1]}.number()};
}

constexpr std::array chebyshev_options{Option{
    "-ksp_chebyshev_eigenvalues", "MIN,MAX", "bounds on the preconditioned matrix's eigenvalues (estimated)",
    set_eigenvalues, [](const SolverOptions& from) {
      const auto& bounds = from.chebyshev_eigenvalues;
      return bounds ? std::optional(bounds->min + bounds->max) : std::nullopt;
    }}};

void validate_eigenvalues(const SolverOptions& options) {
  const auto [min, max] = options.chebyshev_eigenvalues.value_or(EigenvalueBounds{});
  if (min <= max && (min > 0 || max < 0) && std::isfinite(max - min)) return;
  throw InputError(
      "the option -ksp_chebyshev_eigenvalues must be two finite numbers of one sign, the lesser first");
}

}  // namespace

const MethodType chebyshev_type{.name = "chebyshev",
                                .options = chebyshev_options,
                                .validate = validate_eigenvalues,
                                .demands = {.hermitian = true},
                                .needs_spectrum = true,
                                .is_linear = true,
                                .weighs_residual = true,
                                .make = RV_METHOD_MAKERS(make_chebyshev)};
#endif

}  // namespace resolvent::detail
