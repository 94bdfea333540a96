#include "factor/direct/refinement.hpp"

#include "factor/direct/refinement_kernels.hpp"

namespace resolvent::detail {

template <class V>
class Refinement<V>::Inverse final : public Operator<V> {
 public:
  Inverse(const Refinement& owner, Form form, int columns)
      : Operator<V>(owner.backend_, owner.pattern_.view().rows),
        owner_(owner),
        form_(form),
        work_(owner.backend_, 2 * this->rows() * columns) {}

  bool takes(int columns) const { return work_.size() >= 2 * this->rows() * columns; }
  void refine(SharedOperator<V> approximate) { approximate_ = std::move(approximate); }
  int launches() const override { return (approximate_->launches() + 2) * (owner_.steps_ + 1); }

  void apply(Columns<const V> b, Columns<V> x, StopFlags stopped) const override {
    const Index n = this->rows();
    const Columns<V> residuals{work_.data(), n, x.count};
    const Columns<V> corrections{residuals[x.count], n, x.count};
    approximate_->apply(b, x, stopped);
    for (int step = 0; step < owner_.steps_; ++step) {
      for (int column = 0; column < x.count; ++column)
        owner_.find_residual(form_, b[column], x[column], residuals[column]);
      approximate_->apply(residuals, corrections, stopped);
      for (int column = 0; column < x.count; ++column)
        for_each(this->backend(), n, AddCorrection<V>{corrections[column], x[column], stopped, column});
    }
  }

 private:
  const Refinement& owner_;
  Form form_;
  Buffer<V> work_;
  SharedOperator<V> approximate_;
};

template <class V>
Refinement<V>::Refinement(Backend& backend, const Pattern& matrix)
    : backend_(backend),
      pattern_(backend, matrix),
      values_(backend, pattern_.view().entries),
      probes_(backend, 3 * matrix.rows) {}

template <class V>
void Refinement<V>::find_residual(Form form, const V* b, const V* x, V* r) const {
  const TransposedPattern* transpose = transposes(form) ? &transpose_.value() : nullptr;
  const Pattern& rows = transpose != nullptr ? transpose->pattern : pattern_.view();
  for_each_row(backend_, rows,
               RefinementResidual<V>{rows.columns, transpose != nullptr ? transpose->origins.data() : nullptr,
                                     values_.data(), conjugates<V>(form), b, x, r});
}

/// A step multiplies the error by I − M⁻¹A. A random error is followed all the way down to rounding, so that
/// no slow part of it can hide behind the others.
template <class V>
bool Refinement<V>::follow(const Csr<V>& matrix, double shift, ScaledFactorisation<V>& factors) {
  constexpr double slowest_rate = 0.1;
  const Index n = matrix.rows;
  load_values(backend_, matrix, shift, pattern_.view(), values_.data());
  V* error = probes_.data();
  V* residual = error + n;
  V* correction = residual + n;
  const SharedOperator<V> approximate = factors.inverse(Form::plain, 1);
  const StepOrigin* columns = factors.origins(true);
  for_each(backend_, n, DrawError<V>{Uniform<V>(1), columns, error});
  steps_ = 0;
  int solves = 0;
  for (double size = 1; size > epsilon<V>; ++solves) {
    find_residual(Form::plain, nullptr, error, residual);
    approximate->apply({residual, n}, {correction, n}, {});
    for_each(backend_, n, AddCorrection<V>{correction, error, {}, 0});
    const double before = std::exchange(size, reduce(backend_, n, MeasureError<V>{columns, error}).value);
    if (size > slowest_rate * before && size > epsilon<V>) return false;
  }
  steps_ = std::max(solves - 1, 1);
  return true;
}

template <class V>
SharedOperator<V> Refinement<V>::inverse(Form form, int columns, SharedOperator<V> approximate) {
  if (transposes(form) && !transpose_) transpose_.emplace(backend_, pattern_.view());
  auto& own = inverses_[2 * transposes(form) + conjugates<V>(form)];
  if (!own || !own->takes(columns)) own = std::make_shared<Inverse>(*this, form, columns);
  own->refine(std::move(approximate));
  return own;
}

#define RV_INSTANTIATE(V) template class Refinement<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
