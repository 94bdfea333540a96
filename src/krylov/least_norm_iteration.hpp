#pragma once

#include "core/buffer.hpp"
#include "krylov/iteration.hpp"

namespace resolvent::detail {

/// A Aᴴ
template <class V>
class TimesAdjoint final : public Operator<V> {
 public:
  TimesAdjoint(const Operator<V>& matrix, const Operator<V>& adjoint, int max_columns)
      : Operator<V>(matrix.backend(), matrix.ranks(), matrix.rows()),
        matrix_(matrix),
        adjoint_(adjoint),
        between_(matrix.backend(), adjoint.rows() * max_columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Columns<V> between{between_.data(), adjoint_.rows(), y.count};
    adjoint_.apply(x, between, stopped);
    matrix_.apply(between, y, stopped);
  }
  int launches() const override { return matrix_.launches() + adjoint_.launches(); }
  bool can_be_captured() const override { return matrix_.can_be_captured() && adjoint_.can_be_captured(); }

 private:
  const Operator<V>& matrix_;
  const Operator<V>& adjoint_;
  Buffer<V> between_;
};

/// x = Aᴴy, where an inner iteration solves A Aᴴy = b. Such an x has the least norm whatever the
/// preconditioner is. With MINRES inside, the iterates are those of LSQR with that preconditioner on the
/// left.
template <class V>
class LeastNormIteration final : public Iteration<V> {
 public:
  LeastNormIteration(const Operator<V>& adjoint, std::unique_ptr<Iteration<V>> inner)
      : adjoint_(adjoint),
        inner_(std::move(inner)),
        columns_(inner_->solutions().count),
        x_(adjoint.backend(), adjoint.rows() * columns_) {}

  Columns<V> right_hand_sides() const override { return inner_->right_hand_sides(); }
  Columns<V> solutions() const override { return {x_.data(), adjoint_.rows(), columns_}; }

  void run(std::span<const Goal> goals, const Observer& observer) override {
    inner_->run(goals, observer);
    preview(solutions());
  }

  Progress outcome(int column) const override { return inner_->outcome(column); }
  void preview(Columns<V> x) const override { adjoint_.apply(inner_->solutions(), x, {}); }
  std::string describe() const override { return "preconditioned on the left, for the x of least norm"; }

 private:
  const Operator<V>& adjoint_;
  std::unique_ptr<Iteration<V>> inner_;
  int columns_;
  Buffer<V> x_;
};

}  // namespace resolvent::detail
