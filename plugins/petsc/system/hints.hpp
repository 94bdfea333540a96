#pragma once

// What a program has told its PC about the unknowns.

#include <petscpc.h>

#include <span>
#include <string>
#include <vector>

#include "operands/vectors.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::petsc {

/// A field from PCFieldSplitSetIS(), or else from PCFieldSplitSetFields().
struct Split {
  std::string name;
  Owned<IS> unknowns;
  std::vector<PetscInt> components;  ///< Of each node.
};

struct Hints {
  Index version = 0;  ///< Rises with each change, on all ranks.
  PetscInt axes = 0;
  std::vector<PetscReal> coordinates{};  ///< Of this rank's nodes, one after another.
  Owned<Mat> gradient{};
  Owned<Mat> schur_matrix{};
  std::vector<Split> splits{};
  bool has_lost_splits = false;  ///< Whether PETSc's field split had some that it does not tell.
  bool are_splits_settled = false;
  PetscInt split_block_size = 0;  ///< If PCFieldSplitSetBlockSize() gave one.
};

/// Where the hints for one solver come from.
struct HintSources {
  PC pc = nullptr;
  const Hints* given = nullptr;  ///< Never null.
  Mat matrix = nullptr;
  Mat source = nullptr;  ///< The matrix that the preconditioner is built from.
};

/// Gives the solver the coordinates, the gradient, the fields and the sizes of blocks. One that does not fit
/// is an error if the options need it, and else a warning. Returns a line on those that it took. Collective.
std::string give_hints(Solver<Number>& solver, const SolverOptions& options, const RowLayout& unknowns,
                       const HintSources& sources);

}  // namespace resolvent::petsc
