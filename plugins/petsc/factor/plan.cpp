#include "factor/plan.hpp"

#include <algorithm>

#include "support/ranks.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

/// As with MUMPS, `cholesky` also takes an indefinite matrix, unless that is declared definite.
Preconditioner kind_for(MatFactorType kind, Mat matrix) {
  if (kind == MAT_FACTOR_LU) return Preconditioner::lu;
  if (kind == MAT_FACTOR_ILU) return Preconditioner::ilu;
  if (kind == MAT_FACTOR_ICC) return Preconditioner::icc;
  PetscBool is_known = PETSC_FALSE;
  PetscBool is_definite = PETSC_FALSE;
  check(MatIsSPDKnown(matrix, &is_known, &is_definite));
  return is_known == PETSC_TRUE && is_definite == PETSC_TRUE ? Preconditioner::cholesky
                                                             : Preconditioner::ldlt;
}

std::optional<Shift> shift_for(MatFactorShiftType type, const FactorPlan& plan) {
  if (type == MAT_SHIFT_NONE) return Shift::none;
  if (plan.is_complete())
    return type == MAT_SHIFT_POSITIVE_DEFINITE && plan.kind == Preconditioner::cholesky
               ? Shift::positive_definite
               : Shift::nonzero;
  if (type == MAT_SHIFT_POSITIVE_DEFINITE) return Shift::positive_definite;
  return type == MAT_SHIFT_INBLOCKS ? Shift::inblocks : Shift::nonzero;
}

}  // namespace

FactorPlan plan_from_options(Mat factors, MatFactorType kind, Mat matrix, const Settings& settings) {
  const std::string* method = settings.petscs_value("-ksp_type");
  if (settings.has_method_options() && (method == nullptr || *method != type_name))
    throw InputError("the -resolvent_ksp_ options would have no effect without -ksp_type resolvent");

  const Preconditioner usual = kind_for(kind, matrix);
  std::string text = "-pc_type " + std::string(to_string(usual));
  // PETSc computes no ordering on several ranks, so Resolvent computes the one that is named.
  const auto ordering = option_of(as_object(factors), "-pc_factor_mat_ordering_type");
  if (ordering && *ordering != MATORDERINGEXTERNAL && size_of(ranks_of(factors)) > 1)
    text += " -pc_factor_mat_ordering_type " + *ordering;
  const SolverOptions options = solver_options(text + settings.text);
  const Preconditioner named = options.preconditioner.value();
  const bool is_symmetric = named == Preconditioner::cholesky || named == Preconditioner::ldlt;
  if (named != usual && !(kind == MAT_FACTOR_CHOLESKY && is_symmetric)) {
    throw InputError("-resolvent_pc_type " + std::string(to_string(named)) +
                     " does not go with factors of the type " + MatFactorTypes[kind]);
  }
  return {named, options.factor};
}

/// PETSc's default amount is at the level of rounding. Incomplete factors need more to be stable, and the
/// shift starts there and doubles.
FactorPlan with_info(FactorPlan plan, const MatFactorInfo& info) {
  constexpr double petscs_amount = 100 * PETSC_MACHINE_EPSILON;
  constexpr double least_for_complete = std::is_same_v<PetscReal, float> ? 1e-6 : 1e-12;
  FactorOptions& options = plan.options;
  if (!options.shift) options.shift = shift_for(static_cast<MatFactorShiftType>(info.shifttype), plan);
  if (options.shift_amount == FactorOptions{}.shift_amount) {
    if (info.shiftamount > petscs_amount) {
      options.shift_amount = info.shiftamount;
    } else if (plan.is_complete() && options.shift == Shift::nonzero) {
      options.shift_amount = least_for_complete;
    }
  }
  if (plan.is_complete() || options.levels > 0 || options.drop_tolerance) return plan;
  if (plan.kind == Preconditioner::ilu && info.dt > 0) {
    options.drop_tolerance = info.dt;
    if (info.dtcount > 0) options.max_row_fill = static_cast<Index>(info.dtcount);
  } else {
    options.levels = std::max<Index>(static_cast<Index>(info.levels), 0);
  }
  return plan;
}

}  // namespace resolvent::petsc
