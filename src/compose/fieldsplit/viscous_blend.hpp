#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// S⁻¹ ≈ (μ diag(Ŝ))⁻¹ + θ Ŝ⁻¹, where Ŝ is the Schur complement with D = diag(A₀₀) in place of A₀₀, μ is the
/// mean eigenvalue of diag(Ŝ)⁻¹S, and θ is the least of D⁻¹A₀₀.
///
/// This is Cahouet and Chabard's preconditioner (1988), from the matrix alone. diag(Ŝ) has the scale of the
/// pressure's mass matrix over the viscosity, which is right for short waves. Long ones move the fluid in the
/// slowest mode of A₀₀, on which A₀₀ = θ D, so the second term takes over in a short time step or a long
/// duct.
template <class T>
class ViscousBlend {
 public:
  using V = Native<T>;

  explicit ViscousBlend(const RowLayout& layout)
      : layout_(layout), weight_(backend(), 1), reciprocals_(backend(), layout.local_rows()) {}

  /// Its operators stay in place.
  void follow_values(MatrixSource<T>& assembled, const Operator<V>& complement, double least_eigenvalue);
  std::string describe() const;

  /// From an approximate Ŝ⁻¹ in the same orientation.
  SharedOperator<V> inverse(const SharedOperator<V>& of_assembled, Orientation orientation) const;

 private:
  Backend& backend() const { return backend_of(layout_.context()); }

  RowLayout layout_;
  double least_eigenvalue_ = 0;
  double diagonal_weight_ = 1;
  Buffer<V> weight_;
  Buffer<V> reciprocals_;
};

}  // namespace resolvent::detail
