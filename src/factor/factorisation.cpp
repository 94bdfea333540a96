#include "factor/factorisation.hpp"

#include <fmt/core.h>

#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

using Cause = FactorisationError::Cause;

template <class V>
void load_values(Backend& backend, const Csr<V>& matrix, double shift, const Pattern& pattern, V* values) {
  const Extent all{pattern.entries * Index{sizeof(V)}};
  if (pattern.columns == matrix.columns) {
    backend.copy(values, matrix.values, all, Direction::on_device);
  } else {
    backend.zero(values, all);
    for_each(backend, pattern.rows, SpreadValues<V>{matrix, pattern, values});
  }
  if (shift > 0)
    for_each(backend, pattern.rows, ShiftDiagonal<V>{pattern, values, static_cast<RealOf<V>>(shift)});
}

template <class V>
std::vector<V> values_on_host(Backend& backend, const Csr<V>& matrix, double shift, const Pattern& pattern) {
  if (pattern.columns == matrix.columns && shift == 0)
    return downloaded(backend, matrix.values, pattern.entries);
  const Buffer<V> loaded(backend, pattern.entries);
  load_values(backend, matrix, shift, pattern, loaded.data());
  return downloaded(backend, loaded.data(), loaded.size());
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
void Factorisation<V>::set_values(const Csr<V>& matrix) {
  const Timed timed(backend_, "factor numeric");
  require_finite(matrix);

  // Manteuffel's search. Long before the last shift, nothing but the diagonal is left.
  constexpr double last_shift = 1e6;
  for (shift_ = plan_.least_shift;; shift_ = std::max(2 * shift_, plan_.options.shift_amount)) {
    try {
      return factor(matrix, shift_);
    } catch (const FactorisationError&) {
      if (plan_.shift == Shift::none || plan_.shift == Shift::inblocks || shift_ > last_shift) throw;
    }
  }
}

template <class V>
std::string Factorisation<V>::remark() const {
  if (shift_ <= plan_.least_shift) return {};
  return fmt::format("{} met a bad pivot, so it factored A + {:g} diag(A)", to_string(plan_.kind), shift_);
}

#define RV_INSTANTIATE(V)                                                         \
  template class Factorisation<V>;                                                \
  template void load_values(Backend&, const Csr<V>&, double, const Pattern&, V*); \
  template std::vector<V> values_on_host(Backend&, const Csr<V>&, double, const Pattern&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
