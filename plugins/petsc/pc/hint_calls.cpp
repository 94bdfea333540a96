#include "pc/hint_calls.hpp"

#include <algorithm>
#include <array>

#include "pc/hooks.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

/// The change returns whether it changed anything on this rank. Programs repeat such calls at each step,
/// which must not cost a new solver.
template <class Change>
PetscErrorCode change_hints(PC pc, Change change) {
  return for_petsc([&] {
    Hints& hints = installed_in(pc)->hints;
    if (on_any_rank(ranks_of(pc), change(hints))) ++hints.version;
  });
}

PetscErrorCode set_coordinates(PC pc, PetscInt axes, PetscInt nodes, const PetscReal* coordinates) {
  return change_hints(pc, [&](Hints& hints) {
    if (axes < 1 || axes > 3 || nodes < 0 || (nodes > 0 && coordinates == nullptr))
      throw InputError(
          "PCSetCoordinates() needs 1, 2 or 3 dimensions, and the coordinates of this rank's nodes");
    const std::span given(coordinates, static_cast<std::size_t>(nodes) * axes);
    if (axes == hints.axes && std::ranges::equal(given, hints.coordinates)) return false;
    hints.axes = axes;
    hints.coordinates.assign(given.begin(), given.end());
    return true;
  });
}

bool replace(Owned<Mat>& kept, Mat given) { return std::exchange(kept, referenced(given)).get() != given; }

PetscErrorCode set_gradient(PC pc, Mat gradient) {
  return change_hints(pc, [&](Hints& hints) { return replace(hints.gradient, gradient); });
}

PetscErrorCode set_schur_matrix(PC pc, PCFieldSplitSchurPreType type, Mat matrix) {
  return change_hints(pc, [&](Hints& hints) {
    return replace(hints.schur_matrix, type == PC_FIELDSPLIT_SCHUR_PRE_USER ? matrix : nullptr);
  });
}

/// As in PETSc, the fields are settled by the first set-up, until PCReset().
PetscErrorCode add_split(PC pc, const char* name, IS unknowns, std::span<const PetscInt> components) {
  return change_hints(pc, [&](Hints& hints) {
    if (hints.are_splits_settled) return false;
    hints.splits.push_back(
        {name != nullptr ? name : "", referenced(unknowns), {components.begin(), components.end()}});
    return true;
  });
}

PetscErrorCode add_listed_split(PC pc, const char* name, IS unknowns) {
  return add_split(pc, name, unknowns, {});
}

PetscErrorCode add_split_of_components(PC pc, const char* name, PetscInt count, const PetscInt* components,
                                       const PetscInt* /*of_columns*/) {
  return add_split(pc, name, nullptr, {components, components + count});
}

PetscErrorCode set_split_block_size(PC pc, PetscInt size) {
  return change_hints(pc, [&](Hints& hints) { return std::exchange(hints.split_block_size, size) != size; });
}

struct HintCall {
  const char* name;
  void (*function)();
};

template <class Function>
HintCall answered_by(const char* name, Function* function) {
  return {name, reinterpret_cast<void (*)()>(function)};
}

auto hint_calls() {
  return std::array{answered_by("PCSetCoordinates_C", set_coordinates),
                    answered_by("PCHYPRESetDiscreteGradient_C", set_gradient),
                    answered_by("PCFieldSplitSetSchurPre_C", set_schur_matrix),
                    answered_by("PCFieldSplitSetIS_C", add_listed_split),
                    answered_by("PCFieldSplitSetFields_C", add_split_of_components),
                    answered_by("PCFieldSplitSetBlockSize_C", set_split_block_size)};
}

}  // namespace

void answer_hint_calls(PC pc) {
  for (const HintCall& call : hint_calls())
    check(PetscObjectComposeFunction(as_object(pc), call.name, call.function));
}

PetscErrorCode withdraw_hint_calls(PC pc) {
  return for_petsc([&] {
    for (const HintCall& call : hint_calls())
      check(PetscObjectComposeFunction(as_object(pc), call.name, NULL));
  });
}

}  // namespace resolvent::petsc
