#include "factor/incomplete/incomplete_factorisation.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "dense/panel.hpp"
#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"
#include "operator/column_kernels.hpp"
#include "operator/panels.hpp"

namespace resolvent::detail {

using Cause = FactorisationError::Cause;

namespace {

/// conj(M) x = b is M conj(x) = conj(b).
template <class V>
class ConjugatedInverse final : public Operator<V> {
 public:
  ConjugatedInverse(const Operator<V>& inverse, int columns)
      : Operator<V>(inverse.backend(), inverse.rows()),
        inverse_(inverse),

        work_(inverse.backend(), 2 * inverse.rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index n = this->rows();
    const Columns<V> before{work_.data(), n, y.count};
    const Columns<V> after{work_.data() + work_.size() / 2, n, y.count};
    copy_or_conjugate<V>(this->backend(), {n, x, before, true, stopped});
    inverse_.apply(before, after, stopped);
    copy_or_conjugate<V>(this->backend(), {n, after, y, true, stopped});
  }
  int launches() const override { return inverse_.launches() + 2; }

 private:
  const Operator<V>& inverse_;

  Buffer<V> work_;
};

}  // namespace

template <class V>
IncompleteFactorisation<V>::Factors::Factors(Backend& backend, FactorPattern own_pattern,
                                             Elimination own_elimination, SparseFormat format)
    : pattern(std::move(own_pattern)),
      elimination(std::move(own_elimination)),
      inverse(backend, pattern.view(), elimination, format, widest_panel(pattern.view().rows)),
      values(backend, pattern.view().entries),
      pivots(backend, pattern.view().rows) {}

template <class V>
void IncompleteFactorisation<V>::check_pivots() {
  const Elimination& elimination = factors_->elimination;
  const auto survey = reduce(backend_, factors_->pivots.size(),
                             SurveyPivots<V>{factors_->pivots.data(), elimination.ranks()});
  if (survey.unusable.found()) {
    const Index row = read_back(backend_, elimination.order() + survey.unusable.index);
    const bool overflowed = !is_finite(downloaded(backend_, factors_->pivots.data() + row, 1).front());
    const bool definite = plan_.keeps_signs();
    throw FactorisationError(
        fmt::format("{}: the pivot of row {}, counted from 0, {}", to_string(plan_.kind), row,
                    overflowed ? "overflowed"
                    : definite ? "is zero or has the wrong sign"
                               : "is zero"),
        overflowed ? Cause::not_finite
        : definite ? Cause::not_positive_definite
                   : Cause::zero_pivot,
        row);
  }
  // Sweeps keep quotients by the pivots. Within this range, one that underflows did not matter.
  const bool suits = plan_.ordering == Ordering::multicolor && plan_.options.levels == 0 &&
                     !plan_.has_free_fill() && backend_.is_accelerator() &&
                     survey.greatest < 1e20 * survey.least;
  in_single_precision_ = plan_.options.precision ? plan_.options.precision == Precision::single : suits;
}

template <class V>
void IncompleteFactorisation<V>::factor(const Csr<V>& matrix, double shift) {
  transpose_is_current_ = false;
  eliminate(matrix, shift);
  check_pivots();
  factors_->inverse.set_values(factors_->values.data(), factors_->pivots.data(), in_single_precision_);
}

template <class V>
const Operator<V>& IncompleteFactorisation<V>::transposed_inverse() {
  Factors& own = *factors_;
  if (!own.transposed_inverse) {
    const Pattern& pattern = own.transposed_pattern.emplace(backend_, own.pattern.view()).pattern;
    own.transposed_inverse.emplace(backend_, pattern, own.elimination, plan_.options.format,
                                   widest_panel(pattern.rows));
  }
  if (!transpose_is_current_) {
    const Buffer<V> values(backend_, entries());
    generate(backend_, entries(), values.data(),
             ValueOfOrigin<V>{own.values.data(), own.transposed_pattern->origins.data()});
    own.transposed_inverse->set_values(values.data(), own.pivots.data(), in_single_precision_);
    transpose_is_current_ = true;
  }
  return *own.transposed_inverse;
}

template <class V>
SharedOperator<V> IncompleteFactorisation<V>::inverse(Form form, int columns) {
  const Operator<V>& sweeps = transposes(form) ? transposed_inverse() : factors_->inverse;
  if (!conjugates<V>(form)) return borrowed(sweeps);
  return std::make_shared<ConjugatedInverse<V>>(sweeps, columns);
}

/// The triangles are I + L D⁻¹ and D + U, renumbered.
template <class V>
FactorPositions IncompleteFactorisation<V>::list_triangles(const EmitEntry<V>& emit) const {
  const host::Pattern pattern = factors_->pattern.on_host(backend_);
  const std::vector<V> values = downloaded(backend_, factors_->values.data(), entries());
  const std::vector<V> pivots = downloaded(backend_, factors_->pivots.data(), factors_->pivots.size());
  const std::vector<LocalIndex> steps =
      downloaded(backend_, factors_->elimination.ranks(), std::ssize(pivots));
  for (Index row = 0; row < std::ssize(pivots); ++row) {
    emit(false, steps[row], steps[row], V{1});
    emit(true, steps[row], steps[row], pivots[row]);
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      const Index column = pattern.columns[k];
      if (steps[column] < steps[row]) emit(false, steps[row], steps[column], values[k] / pivots[column]);
      if (steps[column] > steps[row]) emit(true, steps[row], steps[column], values[k]);
    }
  }
  return {{steps.begin(), steps.end()}, {steps.begin(), steps.end()}};
}

#define RV_INSTANTIATE(V) template class IncompleteFactorisation<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
