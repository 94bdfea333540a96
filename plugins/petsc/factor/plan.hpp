#pragma once

// What PETSc's description of a factorisation means to Resolvent.

#include <petscmat.h>

#include "options/settings.hpp"

namespace resolvent::petsc {

struct FactorPlan {
  Preconditioner kind = Preconditioner::lu;
  FactorOptions options;

  bool is_complete() const { return kind != Preconditioner::ilu && kind != Preconditioner::icc; }
  friend bool operator==(const FactorPlan&, const FactorPlan&) = default;
};

/// From the kind of factors and the options under their prefix, which are read once.
FactorPlan plan_from_options(Mat factors, MatFactorType kind, Mat matrix, const Settings& settings);

/// With the fill and the shift that the program asks for, unless a -resolvent_ option has named them.
FactorPlan with_info(FactorPlan plan, const MatFactorInfo& info);

}  // namespace resolvent::petsc
