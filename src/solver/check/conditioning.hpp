#pragma once

#include <functional>

#include "solver/check/error_kernels.hpp"
#include "solver/check/fields.hpp"
#include "solver/check/residual_meter.hpp"

namespace resolvent::detail {

/// What solves with one method and preconditioner have shown of them.
struct MethodHistory {
  std::optional<double> condition_from_rate{};  ///< Of M⁻¹A.
  /// The largest entry of the x with which a few iterations reduced a random residual. Infinite if they did
  /// not.
  std::optional<double> short_probe{};
  bool probe_has_failed = false;
};

/// What the check knows of one set of a matrix's values: the rows' weights, the fields, and how much the
/// inverse can amplify a residual. The calls that do work are collective, and block.
template <class V>
class Conditioning {
 public:
  /// The entries that show the fields: A's, or else those that the preconditioner is built from.
  struct FieldSource {
    const SplitCsr<V>* blocks = nullptr;
    std::function<bool()> is_definite{};
  };

  void follow_values(const CheckedMatrix<V>& matrix, FieldSource source);
  const Equilibration<V>& equilibration() const { return equilibration_; }

  /// They are good until the next call that takes an x.
  FieldScales field_scales(const ResidualMeter<V>& meter, const V* b, const V* x, double x_largest);
  /// How many times smaller than x its smallest field is.
  double field_ratio(const ResidualMeter<V>& meter, const V* b, const V* x, double x_largest);
  /// After those: the most that a field is larger than its own source. 0 if no fields are known.
  double field_growth(const ResidualMeter<V>& meter, const V* b, const V* x, double x_largest) const {
    return fields_ ? fields_->growth(x, x_largest, b, meter.weights) : 0;
  }
  /// W (|A| |x| + |b|). It is good as long as the scales are.
  RowTerms<V> terms(const ResidualMeter<V>& meter, const V* b, const V* x);

  /// The largest entry of W |A| |x|.
  double largest_term(const ResidualMeter<V>& meter, const V* x);
  /// Its 2-norm.
  double norm_of_terms(const ResidualMeter<V>& meter, const V* x);

  /// max |rᵢ| / (|A| |x| + |b|)ᵢ, with no allowance for entries that are small in their field.
  double entrywise_backward_error(const ResidualMeter<V>& meter, const V* b, const V* x);
  /// Adds the backward error to a residual, and sharpens the bound on its rounding where that matters.
  void add_backward_error(const ResidualMeter<V>& meter, const V* b, const V* x, const V* r,
                          TrueResidual& residual);
  /// Just after that: zeroes the rows of r that are down to their rounding, whose noise would drown a small
  /// field.
  void drop_resolved_rows(const ResidualMeter<V>& meter, V* r) const;

  /// A factor that bounds max |A⁻¹r| by ‖W r‖, once a probe has found it.
  std::optional<double> amplification;
  std::optional<Buffer<V>> null_vector;  ///< If a probe has found one.
  bool is_suspect = false;           ///< A solve has found it singular, so no rate of convergence is trusted.
  bool factors_add_nothing = false;  ///< They have given no more digits than an iteration.
  MethodHistory method;

 private:
  Equilibration<V> equilibration_;
  FieldSource source_;
  std::optional<Fields<V>> fields_;
  Buffer<V> envelope_;
  Buffer<RealOf<V>> terms_;
  RowTerms<V> last_terms_{};
};

}  // namespace resolvent::detail
