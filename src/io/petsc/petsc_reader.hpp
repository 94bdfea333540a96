#pragma once

#include <optional>
#include <vector>

#include "core/ranks/communicator.hpp"
#include "io/contents.hpp"
#include "io/streams/input_stream.hpp"
#include "resolvent/file_info.hpp"

namespace resolvent::detail {

/// Where an object lies in a PETSc binary file.
struct PetscLayout {
  ObjectInfo object;
  Index index_bytes = 4;
  Index body = 0;  ///< The first byte after the object's header.
};

struct PetscObjects {
  std::vector<PetscLayout> layouts;  ///< Of the matrices and vectors.
  Index index_sets = 0;

  Index count() const { return std::ssize(layouts) + index_sets; }
};

bool starts_with_petsc_object(std::string_view bytes);

/// Finds all objects, and checks that they fill the file exactly. The file does not record its scalar type:
/// unless that is given, it is the first of f64, f32 and c128 that fits with the most objects.
PetscObjects find_petsc_objects(InputStream& input, std::optional<ScalarType> scalar);

/// Reads `rows` rows from `first` on, and no other's bytes. The ranks' rows follow one another, and make up
/// the object. Of several faults, all report the one that comes first in the file. Collective.
template <Scalar T>
Contents<T> read_petsc_rows(InputStream& input, const PetscLayout& layout, Index first, Index rows,
                            const Communicator& ranks, int threads);

template <Scalar T>
Contents<T> read_petsc_object(InputStream& input, const PetscLayout& layout, int threads) {
  return read_petsc_rows<T>(input, layout, 0, layout.object.rows, Communicator::alone(), threads);
}

}  // namespace resolvent::detail
