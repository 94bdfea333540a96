#pragma once

#include <vector>

#include "core/launch.hpp"
#include "factor/incomplete/red_black.hpp"
#include "krylov/iteration.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

/// An iteration on the whole system, by way of one on the red-black system. The two have the same residual.
template <class V>
class ReducedIteration final : public Iteration<V> {
 public:
  ReducedIteration(const RedBlackSystem<V>& system, std::unique_ptr<Iteration<V>> inner)
      : system_(system),
        inner_(std::move(inner)),
        columns_(inner_->solutions().count),
        norms_(columns_),
        vectors_(system.backend(), 2 * system.full_rows() * columns_) {}

  Columns<V> right_hand_sides() const override { return {vectors_.data(), system_.full_rows(), columns_}; }
  Columns<V> solutions() const override {
    return {vectors_.data() + vectors_.size() / 2, system_.full_rows(), columns_};
  }

  void run(std::span<const Goal> goals, const Observer& observer) override {
    std::vector<Goal> inner_goals(columns_);
    std::ranges::fill(norms_, 0);
    for (int column = 0; column < columns_; ++column) {
      if (goals[column].iterations == 0) continue;
      V* reduced = inner_->right_hand_sides()[column];
      const double norm = norms_[column] = system_.reduce_rhs(right_hand_sides()[column], reduced);
      if (norm <= goals[column].residual) continue;
      generate(system_.backend(), system_.rows(), reduced, Normalised<V>{reduced, norm});
      inner_goals[column] = {std::max(goals[column].residual / norm, epsilon<V>), goals[column].iterations, 0,
                             goals[column].rate_test};
    }
    inner_->run(inner_goals, observer);
    for (int column = 0; column < columns_; ++column) {
      if (goals[column].iterations == 0) continue;
      system_.expand(right_hand_sides()[column], inner_->solutions()[column], norms_[column],
                     solutions()[column]);
    }
  }

  /// The inner iteration stays idle where solving for the red unknowns was enough.
  Progress outcome(int column) const override {
    Progress inner = inner_->outcome(column);
    if (inner.stop == Stop::idle) inner = {.stop = Stop::reached_goal, .iterations = 1};
    inner.residual *= norms_[column];
    return inner;
  }

  void preview(Columns<V> x) const override {
    const Buffer<V> memory(system_.backend(), system_.rows() * columns_);
    const Columns<V> reduced{memory.data(), system_.rows(), columns_};
    inner_->preview(reduced);
    for (int column = 0; column < columns_; ++column)
      system_.expand(right_hand_sides()[column], reduced[column], norms_[column], x[column]);
  }

  bool outlives_values() const override { return inner_->outlives_values(); }
  std::string describe() const override { return inner_->describe(); }

 private:
  const RedBlackSystem<V>& system_;
  std::unique_ptr<Iteration<V>> inner_;
  int columns_;
  std::vector<double> norms_;  // Of the reduced right-hand sides.
  Buffer<V> vectors_;
};

}  // namespace resolvent::detail
