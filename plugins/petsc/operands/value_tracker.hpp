#pragma once

#include <petscmat.h>

#include <cstdint>
#include <vector>

#include "support/owned.hpp"

namespace resolvent::petsc {

/// PETSc's count of the changes to a matrix.
PetscObjectState state_of(Mat matrix);

/// Tells whether the values of a matrix with entries may have changed since the last look.
///
/// PETSc's own solvers see changes that it does not count: those by MatRetrieveValues(), through a program's
/// own array, or to a block of a NEST. So an AIJ matrix's values are summed, and any other is multiplied by a
/// fixed vector. Each block of a NEST is tracked apart, since a large one would hide its neighbours in a
/// product.
class ValueTracker {
 public:
  /// Collective.
  bool has_changed(Mat matrix);
  /// After a call that PETSc may count as a change, though it is none.
  void overlook_count(Mat matrix);

 private:
  struct Signature {
    PetscObjectId id = -1;
    PetscObjectState state = 0;
    std::uint64_t checksum = 0;
    friend bool operator==(const Signature&, const Signature&) = default;
  };

  bool has_changed_here(Mat matrix);
  std::uint64_t checksum_of_product(Mat matrix);

  Signature seen_;
  Owned<Vec> probe_;
  Owned<Vec> product_;
  std::vector<ValueTracker> inner_;  // For the matrices that it is made of.
};

}  // namespace resolvent::petsc
