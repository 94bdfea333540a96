#pragma once

// Values of c64 are as wide as those of f64, so only their bits can tell the two apart in a PETSc file.

#include "io/petsc/petsc_reader.hpp"

namespace resolvent::detail {

/// Looks at a sample of values that were taken for f64. It warns if they seem to be pairs of floats, and
/// throws FileError if that is all but certain.
void check_for_single_complex(InputStream& input, const std::vector<PetscLayout>& layouts,
                              std::vector<std::string>& warnings);

}  // namespace resolvent::detail
