#pragma once

#include "core/launch.hpp"
#include "factor/triangular/triangle.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// The inverse of Pᵀ F, which is F⁻¹ P; or of its transpose, which is Pᵀ F⁻ᵀ.
template <class V>
class InverseWithExchangedRows final : public Operator<V> {
 public:
  /// `sources` says where each entry of P x comes from, or of Pᵀ x if it is transposed. It is on the device,
  /// and must outlive this.
  InverseWithExchangedRows(SharedOperator<V> of_factors, const Index* sources, bool is_transposed,
                           int columns)
      : Operator<V>(of_factors->backend(), of_factors->rows()),
        of_factors_(std::move(of_factors)),
        sources_(sources),
        is_transposed_(is_transposed),
        work_(this->backend(), this->rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Columns<V> work{work_.data(), this->rows(), y.count};
    if (is_transposed_) {
      of_factors_->apply(x, y, stopped);
      permute(y, work);
      copy_columns<V>(this->backend(), this->rows(), work, y, stopped);
    } else {
      permute(x, work);
      of_factors_->apply(work, y, stopped);
    }
  }
  int launches() const override { return of_factors_->launches() + (is_transposed_ ? 2 : 1); }

 private:
  void permute(Columns<const V> from, Columns<V> to) const {
    for (int column = 0; column < to.count; ++column)
      generate(this->backend(), this->rows(), to[column], ValueOfOrigin<V>{from[column], sources_});
  }

  SharedOperator<V> of_factors_;
  const Index* sources_;
  bool is_transposed_;
  Buffer<V> work_;
};

}  // namespace resolvent::detail
