#pragma once

#include <memory>
#include <tuple>

#include "support/errors.hpp"

namespace resolvent::petsc {

struct DropReference {
  void operator()(void* handle) const {
    auto* object = static_cast<PetscObject>(handle);
    std::ignore = PetscObjectDestroy(&object);
  }
};

/// One reference to a Vec, a Mat or another of PETSc's objects.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DropReference>;

/// A new reference to an object, which may be null.
template <class Handle>
Owned<Handle> referenced(Handle handle) {
  check(PetscObjectReference(as_object(handle)));
  return Owned<Handle>(handle);
}

}  // namespace resolvent::petsc
