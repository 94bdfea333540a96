#include "solver/check/conditioning.hpp"

#include "core/launch.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

template <class V>
void Conditioning<V>::follow_values(const CheckedMatrix<V>& matrix, FieldSource source) {
  source_ = std::move(source);
  fields_.reset();
  amplification.reset();
  null_vector.reset();
  is_suspect = factors_add_nothing = false;
  method = {};
  equilibration_.follow_values(matrix);
}

template <class V>
FieldScales Conditioning<V>::field_scales(const ResidualMeter<V>& meter, const V* b, const V* x,
                                          double x_largest) {
  if (source_.blocks == nullptr) return {x_largest};
  if (!fields_) fields_.emplace(meter.backend(), *source_.blocks, meter.weights, source_.is_definite());
  return fields_->scales(x, x_largest, b, meter.weights);
}

template <class V>
double Conditioning<V>::field_ratio(const ResidualMeter<V>& meter, const V* b, const V* x, double x_largest) {
  const FieldScales scales = field_scales(meter, b, x, x_largest);
  const auto residual = [&] {
    if (envelope_.size() != meter.rows()) envelope_ = Buffer<V>(meter.backend(), meter.rows());
    meter({b}, {x}, {envelope_.data()});
    return envelope_.data();
  };
  return fields_ ? fields_->ratio(scales, residual) : 1;
}

template <class V>
RowTerms<V> Conditioning<V>::terms(const ResidualMeter<V>& meter, const V* b, const V* x) {
  if (terms_.size() != meter.rows()) terms_ = Buffer<RealOf<V>>(meter.backend(), meter.rows());
  equilibration_.find_terms(meter.matrix, x, terms_.data());
  return {terms_.data(), b, meter.weights, {}};
}

template <class V>
double Conditioning<V>::largest_term(const ResidualMeter<V>& meter, const V* x) {
  const FindLargestModulus<RealOf<V>> find{terms(meter, nullptr, x).of_matrix};
  return meter.ranks().total(reduce(meter.backend(), meter.rows(), find)).value;
}

template <class V>
double Conditioning<V>::norm_of_terms(const ResidualMeter<V>& meter, const V* x) {
  const Norm2<RealOf<V>> norm{terms(meter, nullptr, x).of_matrix};
  return meter.ranks().total(reduce(meter.backend(), meter.rows(), norm)).root();
}

template <class V>
double Conditioning<V>::entrywise_backward_error(const ResidualMeter<V>& meter, const V* b, const V* x) {
  const Buffer<V> r(meter.backend(), meter.rows());
  meter.subtract_precisely(b, x, r.data());
  return meter.ranks()
      .total(reduce(meter.backend(), r.size(), FindBackwardError<V>{terms(meter, b, x), r.data()}))
      .largest.value;
}

template <class V>
void Conditioning<V>::add_backward_error(const ResidualMeter<V>& meter, const V* b, const V* x, const V* r,
                                         TrueResidual& residual) {
  Backend& backend = meter.backend();
  const Timed timed(backend, "solver backward error");
  const Index rows = meter.rows();
  if (residual.rounding > residual.norms.weighted)
    residual.rounding = meter.summing_epsilon() * norm_of_terms(meter, x);

  const FieldScales scales = field_scales(meter, b, x, residual.x_largest);
  if (envelope_.size() != meter.matrix.unknowns) envelope_ = Buffer<V>(backend, meter.matrix.unknowns);
  generate(backend, envelope_.size(), envelope_.data(), Envelope<V>{scales, x});
  last_terms_ = terms(meter, b, envelope_.data());
  last_terms_.scales = scales;
  const ResidualSums sums = meter.ranks().total(reduce(backend, rows, FindBackwardError<V>{last_terms_, r}));
  residual.backward = {sums.largest.value};
  const ResidualNorms unresolved{sums.plain.root(), sums.weighted.root()};
  if (unresolved.weighted > 0 && 10 * unresolved.weighted < residual.norms.weighted &&
      sums.largest.value > 8 * epsilon<V>)
    residual.backward->unresolved = unresolved;
}

template <class V>
void Conditioning<V>::drop_resolved_rows(const ResidualMeter<V>& meter, V* r) const {
  generate(meter.backend(), meter.rows(), r, DropResolvedRows<V>{last_terms_, r});
}

#define RV_INSTANTIATE(V) template class Conditioning<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
