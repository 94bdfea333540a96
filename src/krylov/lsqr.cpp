#include "krylov/lsqr.hpp"

#include "krylov/recurrence.hpp"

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

RV_INSTANTIATE_METHOD(make_lsqr)

}  // namespace resolvent::detail
