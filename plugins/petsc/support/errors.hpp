#pragma once

// Inside the plug-in, failures are exceptions. Every function that PETSc calls turns them into its codes.

#include <petscsys.h>

#include "resolvent/error.hpp"

namespace resolvent::petsc {

/// An error that PETSc has reported already.
struct PetscFailure {
  PetscErrorCode code;
};

/// Something that PETSc allows, and the plug-in does not.
class Unsupported : public Error {
 public:
  using Error::Error;
};

inline void check(PetscErrorCode code) {
  if (code != PetscErrorCode{}) throw PetscFailure{code};
}

/// What one of PETSc's functions leaves in its last argument.
template <class Value, class Object>
Value get(PetscErrorCode (*getter)(Object, Value*), std::type_identity_t<Object> object) {
  Value value{};
  check(getter(object, &value));
  return value;
}

template <class Object>
PetscObject as_object(Object* object) {
  return reinterpret_cast<PetscObject>(object);
}

template <class Object>
bool has_type(Object* object, const char* type) {
  PetscBool matches = PETSC_FALSE;
  check(PetscObjectTypeCompare(as_object(object), type, &matches));
  return matches == PETSC_TRUE;
}

/// Reports the exception that is being handled to PETSc's error handler.
PetscErrorCode report_exception(const char* function, const char* file, int line) noexcept;

template <class Work>
PetscErrorCode for_petsc(Work work, const char* function = __builtin_FUNCTION(),
                         const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept try {
  work();
  return PetscErrorCode{};
} catch (...) {
  return report_exception(function, file, line);
}

}  // namespace resolvent::petsc
