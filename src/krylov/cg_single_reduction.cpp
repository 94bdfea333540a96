#include "krylov/cg_single_reduction.hpp"

#include "krylov/recurrence.hpp"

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
    multiply_and_test(this->precondition(r_, z_));
  }

  // Besides the matrix, 12 passes over vectors with Jacobi.
  void iterate(int /*index_in_period*/) override {
    const auto r_dot_z =
        this->step(z_dot_w_, cg::UpdateAll<V>{x_.data, p_.data, s_.data, (unfolded_ ? r_ : z_).data, z_.data,
                                              w_.data, this->folded()});
    multiply_and_test(unfolded_ ? this->precondition(r_, z_) : r_dot_z);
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

RV_INSTANTIATE_METHOD(make_cg_single_reduction)

}  // namespace resolvent::detail
