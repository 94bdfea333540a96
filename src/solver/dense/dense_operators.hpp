#pragma once

// A dense matrix and its factors, as the checked solve sees them.

#include "dense/operands.hpp"
#include "krylov/iteration.hpp"
#include "resolvent/dense_factorisations.hpp"

namespace resolvent::detail {

/// Columns in the device's memory, as a matrix that does not own them.
template <class T>
DenseMatrix<T> wrap_columns(const Context& context, Columns<const Native<T>> columns, Index rows) {
  auto* data = reinterpret_cast<T*>(const_cast<Native<T>*>(columns.data));
  return DenseMatrix<T>::wrap(context, data, rows, columns.count, std::max(columns.stride, rows),
                              Memory::device);
}

/// The product with form(A). No column may have stopped.
template <class T>
class DenseOperator final : public Operator<Native<T>> {
 public:
  using V = Native<T>;

  DenseOperator(const DenseMatrix<T>& matrix, Form form)
      : Operator<V>(backend_of(matrix.context()), form == Form::plain ? matrix.rows() : matrix.cols()),
        matrix_(matrix),
        form_(form) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags /*stopped*/) const override {
    const Context& context = matrix_.context();
    matrix_.multiply(wrap_columns<T>(context, x, form_ == Form::plain ? matrix_.cols() : matrix_.rows()),
                     wrap_columns<T>(context, y, this->rows()), {.left = form_});
  }
  bool can_be_captured() const override { return false; }

 private:
  const DenseMatrix<T>& matrix_;
  Form form_;
};

/// x = A⁺b by the factors. The checked solve's restarts make that iterative refinement.
template <class T>
class DenseFactorSolve final : public Iteration<Native<T>> {
 public:
  using V = Native<T>;

  DenseFactorSolve(const DenseMatrix<T>& matrix, int columns)
      : context_(matrix.context()),
        rows_(matrix.rows()),
        cols_(matrix.cols()),
        columns_(columns),
        memory_(backend_of(context_), bytes_for(rows_ + cols_, columns)) {}

  /// With none it cannot run.
  std::optional<DenseFactorisation<T>> factors;

  Columns<V> right_hand_sides() const override { return {memory_.data(), rows_, columns_}; }
  Columns<V> solutions() const override { return {right_hand_sides()[columns_], cols_, columns_}; }

  /// Neighbouring columns are solved together.
  void run(std::span<const Goal> goals, const Observer& /*observer*/) override {
    for (int first = 0, last = 0; first < columns_; first = ++last) {
      while (last < columns_ && goals[last].iterations > 0) ++last;
      if (last == first) continue;
      factors.value().solve(
          wrap_columns<T>(context_, {right_hand_sides()[first], rows_, last - first}, rows_),
          wrap_columns<T>(context_, {solutions()[first], cols_, last - first}, cols_));
    }
  }

  Progress outcome(int /*column*/) const override { return {.stop = Stop::applied, .iterations = 1}; }
  void preview(Columns<V> x) const override {
    copy_columns<V>(backend_of(context_), cols_, solutions(), x, {});
  }

 private:
  Context context_;
  Index rows_;
  Index cols_;
  int columns_;
  Buffer<V> memory_;
};

}  // namespace resolvent::detail
