#pragma once

// Every kind of field split is a sweep: a list of solves with one field each.

#include "compose/fieldsplit/field_blocks.hpp"

namespace resolvent::detail {

/// yᵢ = scale Mᵢ⁻¹(xᵢ − Σⱼ Aᵢⱼ yⱼ), over the coupled fields j. If i is one of them, that is added to yᵢ.
struct SweepStep {
  int field;
  std::vector<int> coupled{};
  double scale = 1;
};

/// For any type but `schur`. The adjoint's sweep starts from the other end, unless it is its own reverse.
std::vector<SweepStep> relaxation_steps(SplitType type, int fields, Orientation orientation);
std::vector<SweepStep> schur_steps(SchurFactors factors, Orientation orientation);

/// With one inverse for each field, in the same orientation. Collective.
template <class T>
SharedOperator<Native<T>> make_sweep(FieldBlocks<T>& blocks, const std::vector<SweepStep>& steps,
                                     const std::vector<SharedOperator<Native<T>>>& inverses,
                                     Orientation orientation, int columns);

}  // namespace resolvent::detail
