#include "krylov/method.hpp"

namespace resolvent::detail {

namespace {

/// x = M⁻¹b. The solver's restarts from the true residual make that iterative refinement. If A is not
/// square, M⁻¹ is its pseudoinverse.
template <class V>
class PreconditionerOnly final : public KrylovMethod<V> {
 public:
  explicit PreconditionerOnly(const System<V>& system)
      : KrylovMethod<V>(system, {.work_vectors = 1, .own_launches = 0}) {
    rhs_.zero();
  }

  Columns<V> right_hand_sides() const override { return b_; }
  Columns<V> solutions() const override { return x_; }

 private:
  void start() override {
    if (this->preconditioner() != nullptr) {
      this->preconditioner()->apply(b_, x_, {});
    } else {
      this->copy(x_, b_);
    }
    std::fill_n(this->outcomes(), this->columns(), Progress{.stop = Stop::applied, .iterations = 1});
  }

  void iterate(int /*index_in_period*/) override {}
  StopFlags stopped() const override { return {}; }

  const Index rhs_stride_ = padded_length(this->matrix().rows());
  const Buffer<V> rhs_{this->backend(), rhs_stride_* this->columns()};
  const Columns<V> b_{rhs_.data(), rhs_stride_, this->columns()};
  const Columns<V> x_ = this->work_vector(0);
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_preonly(const System<V>& system) {
  return std::make_unique<PreconditionerOnly<V>>(system);
}

#ifndef RV_GPU_COMPILER
const MethodType preonly_type{.name = "preonly", .iterates = false, .make = RV_METHOD_MAKERS(make_preonly)};
#endif

}  // namespace resolvent::detail
