#pragma once

// What the ranks of a PETSc object must agree on.

#include <functional>

#include "support/errors.hpp"

namespace resolvent::petsc {

template <class Object>
MPI_Comm ranks_of(Object* object) {
  return PetscObjectComm(as_object(object));
}

int size_of(MPI_Comm ranks);
int rank_in(MPI_Comm ranks);

bool on_any_rank(MPI_Comm ranks, bool holds);
Index reduced(MPI_Comm ranks, Index own, MPI_Op operation);

/// Runs work that involves no other rank. If it throws on any, all throw the error of the first such rank.
void each_on_its_own(MPI_Comm ranks, const std::function<void()>& work);

}  // namespace resolvent::petsc
