#pragma once

#include <petscmat.h>

#include <cstdint>

#include "support/owned.hpp"

namespace resolvent::petsc {

/// PETSc's count of the changes to a matrix.
PetscObjectState state_of(Mat matrix);

/// Tells whether the values of a matrix with entries may have changed since the last look.
///
/// PETSc's own solvers see changes that it does not count: those by MatRetrieveValues(), through a program's
/// own array, or to a block of a NEST. So an AIJ matrix's values are summed, and any other is multiplied by a
/// fixed vector.
class ValueTracker {
 public:
  /// Collective.
  bool has_changed(Mat matrix);
  /// After a call that PETSc may count as a change, though it is none.
  void overlook_count(Mat matrix) { seen_.state = state_of(matrix); }

 private:
  struct Signature {
    PetscObjectId id = -1;
    PetscObjectState state = 0;
    std::uint64_t checksum = 0;
    friend bool operator==(const Signature&, const Signature&) = default;
  };

  std::uint64_t checksum_of_product(Mat matrix);

  Signature seen_;
  Owned<Vec> probe_;
  Owned<Vec> product_;
};

}  // namespace resolvent::petsc
