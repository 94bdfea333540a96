#pragma once

#include <complex>

#include "resolvent/file_info.hpp"

namespace resolvent::cli {

/// Calls `action.operator()<T>()` with the T that `type` names.
template <class Action>
auto with_scalar(ScalarType type, Action action) {
  if (type == ScalarType::f32) return action.template operator()<float>();
  if (type == ScalarType::f64) return action.template operator()<double>();
  if (type == ScalarType::c64) return action.template operator()<std::complex<float>>();
  return action.template operator()<std::complex<double>>();
}

}  // namespace resolvent::cli
