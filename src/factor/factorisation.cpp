#include "factor/factorisation.hpp"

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

/// conj(M) x = b is M conj(x) = conj(b), and M⁻ᵀ = Pᵀ (P M)⁻ᵀ.
template <class V>
class RearrangedInverse final : public Operator<V> {
 public:
  RearrangedInverse(const Operator<V>& inverse, bool conjugates, const LocalIndex* targets, int columns)
      : Operator<V>(inverse.backend(), inverse.rows()),
        inverse_(inverse),
        conjugates_(conjugates),
        targets_(targets),
        work_(inverse.backend(), 2 * inverse.rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index n = this->rows();
    const Columns<V> before{work_.data(), n, y.count};
    const Columns<V> after{work_.data() + work_.size() / 2, n, y.count};
    rearrange<V>(this->backend(), {n, x, before, conjugates_, nullptr, stopped});
    inverse_.apply(before, after, stopped);
    rearrange<V>(this->backend(), {n, after, y, conjugates_, targets_, stopped});
  }
  int launches() const override { return inverse_.launches() + 2; }

 private:
  const Operator<V>& inverse_;
  bool conjugates_;
  const LocalIndex* targets_;
  Buffer<V> work_;
};

}  // namespace

template <class V>
Factorisation<V>::Factors::Factors(Backend& backend, FactorPattern own_pattern, Elimination own_elimination,
                                   SparseFormat format)
    : pattern(std::move(own_pattern)),
      elimination(std::move(own_elimination)),
      inverse(backend, pattern.view(), elimination, format, widest_panel(pattern.view().rows)),
      values(backend, pattern.view().entries),
      pivots(backend, pattern.view().rows) {}

template <class V>
void Factorisation<V>::load_values(const Csr<V>& matrix, double shift, const Pattern& pattern,
                                   V* values) const {
  const Extent all{pattern.entries * Index{sizeof(V)}};
  if (pattern.columns == matrix.columns) {
    backend_.copy(values, matrix.values, all, Direction::on_device);
  } else {
    backend_.zero(values, all);
    for_each(backend_, pattern.rows, SpreadValues<V>{matrix, pattern, values});
  }
  if (shift > 0)
    for_each(backend_, pattern.rows, ShiftDiagonal<V>{pattern, values, static_cast<RealOf<V>>(shift)});
}

template <class V>
void Factorisation<V>::require_finite(const Csr<V>& matrix) const {
  const FirstIndex row = reduce(backend_, matrix.entries, FindNotFinite<V>{matrix});
  if (!row.found()) return;
  throw FactorisationError(
      fmt::format("row {} of the matrix, counted from 0, holds a NaN or an infinity", row.index),
      Cause::not_finite, row.index);
}

template <class V>
void Factorisation<V>::check_pivots() {
  const Elimination& elimination = factors_->elimination;
  const auto survey = reduce(backend_, factors_->pivots.size(),
                             SurveyPivots<V>{factors_->pivots.data(), elimination.ranks()});
  if (survey.unusable.found()) {
    const Index row = read_back(backend_, elimination.order() + survey.unusable.index);
    const bool overflowed = !is_finite(download(backend_, factors_->pivots.data() + row, 1).front());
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
                     !plan_.is_factored_on_host() && backend_.is_accelerator() &&
                     survey.greatest < 1e20 * survey.least;
  in_single_precision_ = plan_.options.precision ? plan_.options.precision == Precision::single : suits;
}

template <class V>
void Factorisation<V>::set_values(const Csr<V>& matrix) {
  const Timed timed(backend_, "factor numeric");
  require_finite(matrix);
  transpose_is_current_ = false;
  // Manteuffel's search. Long before the last shift, nothing but the diagonal is left.
  constexpr double last_shift = 1e6;
  for (shift_ = plan_.least_shift;; shift_ = std::max(2 * shift_, plan_.options.shift_amount)) {
    try {
      factor(matrix, shift_);
      check_pivots();
      break;
    } catch (const FactorisationError&) {
      if (plan_.shift == Shift::none || plan_.shift == Shift::inblocks || shift_ > last_shift) throw;
    }
  }
  factors_->inverse.set_values(factors_->values.data(), factors_->pivots.data(), pivot_rows(),
                               in_single_precision_);
}

template <class V>
std::string Factorisation<V>::remark() const {
  if (shift_ <= plan_.least_shift) return {};
  return fmt::format("{} met a bad pivot, so it factored A + {:g} diag(A)", to_string(plan_.kind), shift_);
}

template <class V>
const Operator<V>& Factorisation<V>::transposed_inverse() {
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
    own.transposed_inverse->set_values(values.data(), own.pivots.data(), nullptr, in_single_precision_);
    transpose_is_current_ = true;
  }
  return *own.transposed_inverse;
}

template <class V>
SharedOperator<V> Factorisation<V>::inverse(Form form, int columns) {
  const Operator<V>& sweeps = transposes(form) ? transposed_inverse() : factors_->inverse;
  const LocalIndex* targets = transposes(form) ? pivot_rows() : nullptr;
  if (!conjugates<V>(form) && targets == nullptr) return borrowed(sweeps);
  return std::make_shared<RearrangedInverse<V>>(sweeps, conjugates<V>(form), targets, columns);
}

#define RV_INSTANTIATE(V) template class Factorisation<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
