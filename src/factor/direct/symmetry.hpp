#pragma once

#include "core/scalar.hpp"

namespace resolvent::detail::host {

/// What a factorisation takes a matrix to be. A real symmetric matrix is `hermitian`.
enum class Symmetry { none, definite, hermitian, complex_symmetric };

RV_KERNEL bool is_hermitian(Symmetry symmetry) {
  return symmetry == Symmetry::definite || symmetry == Symmetry::hermitian;
}

/// Entries that should match may differ by this share of the scaled matrix's, as assembly leaves them.
template <class V>
inline constexpr double symmetry_tolerance = std::max(1e-10, 100 * epsilon<V>);

/// The entry across the diagonal from this one.
template <class S>
RV_KERNEL S mirrored(S value, Symmetry symmetry) {
  return is_hermitian(symmetry) ? conj(value) : value;
}

/// The name that starts a message.
inline const char* name_of(Symmetry symmetry) {
  return symmetry == Symmetry::none ? "LU" : symmetry == Symmetry::definite ? "Cholesky" : "LDLᵀ";
}

/// The larger of the two parts, which is within √2 of the modulus and costs no square root.
template <class S>
RV_KERNEL double magnitude(S value) {
  return std::max<double>(std::abs(real(value)), std::abs(imag(value)));
}

}  // namespace resolvent::detail::host

/// A matrix is scaled in double precision. Its factors, whose scalar the templates call S, may be in either.
#define RV_FOR_EACH_WIDE(MACRO) MACRO(double) MACRO(Complex<double>)

/// Each scalar of a matrix, with each that its factors may have.
#define RV_FOR_EACH_PRECISION(MACRO)     \
  MACRO(float, float)                    \
  MACRO(float, double)                   \
  MACRO(double, float)                   \
  MACRO(double, double)                  \
  MACRO(Complex<float>, Complex<float>)  \
  MACRO(Complex<float>, Complex<double>) \
  MACRO(Complex<double>, Complex<float>) MACRO(Complex<double>, Complex<double>)
