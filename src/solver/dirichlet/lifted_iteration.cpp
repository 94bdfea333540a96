// With A, the fixed unknowns come first: x₂ = D⁻¹ b₂, and K x₁ = b₁ − C x₂. With Aᴴ they come last:
// K x₁ = b₁, and x₂ = D⁻¹ (b₂ − Cᴴ x₁).

#include "solver/dirichlet/lifted_iteration.hpp"

#include "solver/dirichlet/kernels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

namespace {

template <class V>
class LiftedIteration final : public Iteration<V> {
 public:
  LiftedIteration(const Lifting<V>& lifting, Iteration<V>& inner)
      : lifting_(lifting),
        inner_(inner),
        columns_(inner.solutions().count),
        norms_(columns_),
        vectors_(backend(), 2 * rows() * columns_),
        product_(backend(), is_adjoint() ? rows() : 0) {}

  Columns<V> right_hand_sides() const override { return {vectors_.data(), rows(), columns_}; }
  Columns<V> solutions() const override { return {vectors_.data() + rows() * columns_, rows(), columns_}; }

  void run(std::span<const Goal> goals, const Observer& observer) override {
    std::vector<Goal> inner_goals(columns_);
    for (int column = 0; column < columns_; ++column) {
      const Goal& goal = goals[column];
      const double norm = norms_[column] = goal.iterations > 0 ? lift(column) : 0;
      if (norm == 0) continue;
      V* lifted = inner_.right_hand_sides()[column];
      generate(backend(), rows(), lifted, Normalised<V>{lifted, norm});
      inner_goals[column] = {std::max(goal.residual / norm, epsilon<V>), goal.iterations, 0, goal.rate_test};
    }
    inner_.run(inner_goals, observer);
    for (int column = 0; column < columns_; ++column) {
      if (goals[column].iterations > 0) expand(column, inner_.solutions()[column], solutions()[column]);
    }
  }

  /// The inner iteration stays idle where the fixed unknowns were enough.
  Progress outcome(int column) const override {
    Progress inner = inner_.outcome(column);
    if (inner.stop == Stop::idle) inner = {.stop = Stop::reached_goal, .iterations = 1};
    inner.residual *= norms_[column];
    return inner;
  }

  void preview(Columns<V> x) const override {
    inner_.preview(x);
    for (int column = 0; column < columns_; ++column) expand(column, x[column], x[column]);
  }

  bool outlives_values() const override { return inner_.outlives_values(); }
  std::string describe() const override {
    return joined_remarks(inner_.describe(), "Dirichlet rows are taken out, which leaves a Hermitian matrix");
  }

 private:
  Backend& backend() const { return lifting_.matrix.backend(); }
  Index rows() const { return lifting_.matrix.rows(); }
  bool is_adjoint() const { return lifting_.orientation == Orientation::adjoint; }
  RowWeights weights() const { return lifting_.steering.weights.value_or(RowWeights{}); }

  /// A method that does not weigh its own norm is given W b.
  WeightedRhs<V> rhs(int column) const {
    return {lifting_.fixed_diagonal, lifting_.steering.shares == nullptr ? weights() : RowWeights{},
            right_hand_sides()[column]};
  }

  /// Writes the inner right-hand side, and returns its size in the norm that the method steers by. Blocks.
  double lift(int column) const {
    V* lifted = inner_.right_hand_sides()[column];
    if (!is_adjoint()) {
      V* x = solutions()[column];
      for_each(backend(), rows(), JoinUnknowns<V>{rhs(column), nullptr, nullptr, 0, x});
      lifting_.matrix.apply({x}, {lifted}, {});
    }
    const NormShares* shares = lifting_.steering.shares;
    const SteeringNorm norm{weights(), shares != nullptr ? shares + column : nullptr};
    const LiftRhs<V> kernel{rhs(column), is_adjoint() ? nullptr : lifted, norm, lifted};
    return std::sqrt(lifting_.matrix.ranks().total(reduce(backend(), rows(), kernel)));
  }

  /// `free` may be x.
  void expand(int column, const V* free, V* x) const {  // NOLINT(*-non-const-parameter)
    const double norm = norms_[column];
    JoinUnknowns<V> join{rhs(column), nullptr, norm != 0 ? free : nullptr, norm, x};
    if (is_adjoint()) {
      join.b.entries = nullptr;
      for_each(backend(), rows(), join);
      lifting_.matrix.apply({x}, {product_.data()}, {});
      join = {rhs(column), product_.data(), x, 1, x};
    }
    for_each(backend(), rows(), join);
  }

  Lifting<V> lifting_;
  Iteration<V>& inner_;
  int columns_;
  std::vector<double> norms_;  // Of the inner right-hand sides.
  Buffer<V> vectors_;
  Buffer<V> product_;
};

}  // namespace

template <class V>
std::unique_ptr<Iteration<V>> make_lifted_iteration(const Lifting<V>& lifting, Iteration<V>& inner) {
  return std::make_unique<LiftedIteration<V>>(lifting, inner);
}

#define RV_INSTANTIATE(V) \
  template std::unique_ptr<Iteration<V>> make_lifted_iteration(const Lifting<V>&, Iteration<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
