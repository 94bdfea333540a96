#include "krylov/minres.hpp"

#include "krylov/recurrence.hpp"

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
    this->template decide<minres::TestResidual<V>>(
        this->step(u_dot_z, minres::UpdateSolution<V>{x_.data, r_.data, w(k).data, u(k + 1).data}));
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

RV_INSTANTIATE_METHOD(make_minres)

}  // namespace resolvent::detail
