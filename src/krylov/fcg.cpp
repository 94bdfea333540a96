#include "krylov/fcg.hpp"

#include "krylov/recurrence.hpp"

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
    this->template decide<cg::TestResidual<V, fcg::State<V>>>(r_dot_r);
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

RV_INSTANTIATE_METHOD(make_fcg)

}  // namespace resolvent::detail
