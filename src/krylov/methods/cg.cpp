#include "krylov/methods/cg_steps.hpp"

#include "krylov/recurrence.hpp"

namespace resolvent::detail {

namespace {

template <class V>
class Cg final : public Recurrence<V, cg::State<V>> {
 public:
  explicit Cg(const System<V>& system)
      : Recurrence<V, cg::State<V>>(
            system,
            {.work_vectors = system.is_unfolded() ? 5 : 4, .own_launches = system.is_unfolded() ? 3 : 2}, 2) {
  }

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }

 private:
  void start() override {
    this->begin_state();
    this->zero(x_);
    this->zero(p_);
    update_direction(this->weighed(this->precondition(r_, z_), r_));
  }

  // Besides the matrix, 11 passes over vectors with Jacobi, and 10 with no preconditioner.
  void iterate(int /*index_in_period*/) override {
    const auto p_dot_q = this->quadratic_form(p_, q_);
    const Columns<V> updated = unfolded_ ? r_ : z_;
    auto r_dot_z =
        this->weighed(this->step(p_dot_q, cg::UpdateResidual<V>{updated.data, q_.data, this->folded()}),
                      updated, this->folded().divisors);
    if (unfolded_) {
      this->template decide<cg::TestResidual<V, cg::State<V>>>(r_dot_z);
      r_dot_z = this->weighed(this->precondition(r_, z_), r_);
    }
    update_direction(r_dot_z);
  }

  void update_direction(Partials<Dots<V>> r_dot_z) {
    this->step(r_dot_z, cg::UpdateDirection<V>{x_.data, p_.data, z_.data});
  }

  const bool unfolded_ = this->is_unfolded();
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> p_ = this->work_vector(1);
  const Columns<V> q_ = this->work_vector(2);
  const Columns<V> z_ = this->work_vector(3);
  // With no preconditioner r is z. With a folded one it is needed only at the start, when q is free.
  const Columns<V> r_ = unfolded_ ? this->work_vector(4) : this->preconditioner() != nullptr ? q_ : z_;
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_cg(const System<V>& system) {
  if (system.options.single_reduction) return make_cg_single_reduction(system);
  if (auto resident = make_cg_resident(system)) return resident;
  return std::make_unique<Cg<V>>(system);
}

#define RV_INSTANTIATE(V)                          \
  RV_METHOD(cg, V)                                 \
  RV_GPU_KERNEL(ForEach<BeginState<cg::State<V>>>) \
  RV_GPU_KERNEL(Step<V, cg::UpdateResidual<V>>)    \
  RV_GPU_KERNEL(Step<V, cg::UpdateDirection<V>>)   \
  RV_GPU_KERNEL(Decision<V, cg::TestResidual<V, cg::State<V>>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#ifndef RV_GPU_COMPILER
constexpr std::array cg_options{
    field<&SolverOptions::single_reduction>(
        "-ksp_cg_single_reduction", "", "send one reduction an iteration, not two, and make one more pass"),
    Option{"-ksp_cg_type", "hermitian", always_so}};

const MethodType cg_type{.name = "cg",
                         .options = cg_options,
                         .demands = {.hermitian = true},
                         .needs_hermitian = true,
                         .needs_definite = true,
                         .weighs_residual = true,
                         .make = RV_METHOD_MAKERS(make_cg)};
#endif

}  // namespace resolvent::detail
