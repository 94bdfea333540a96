#include "krylov/bicgstab.hpp"

#include "krylov/recurrence.hpp"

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

RV_INSTANTIATE_METHOD(make_bcgs)

}  // namespace resolvent::detail
