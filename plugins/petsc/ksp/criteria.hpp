#pragma once

#include "ksp/hooks.hpp"
#include "system/system.hpp"

namespace resolvent::petsc {

Limits limits_of(KSP ksp);

/// How a KSP wants its solves judged, at present.
struct Criteria {
  explicit Criteria(KSP of);

  /// Whether a function must be asked at each iteration.
  bool asks_test() const { return test == Test::variant || test == Test::programs; }
  /// With no test, it is one that only an exact solution meets.
  Limits goal() const { return test == Test::none ? Limits{.iterations = limits.iterations} : limits; }
  /// PETSc's word for the outcome, where no function is asked. Collective.
  KSPConvergedReason reason_for(const Report& report, double residual_norm) const;
  /// A line of text.
  const char* view() const;

  KSP ksp;
  Test test;
  NormType norm_type;
  Limits limits;
};

}  // namespace resolvent::petsc
