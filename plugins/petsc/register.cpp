#include <array>
#include <string>

#include "options/help.hpp"
#include "support/errors.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

std::string describe_petsc(PetscInt major, PetscInt minor, PetscDataType scalar, PetscDataType real,
                           std::size_t index_bytes) {
  return "PETSc " + std::to_string(major) + "." + std::to_string(minor) + " with " +
         (scalar == real ? "real " : "complex ") + (real == PETSC_FLOAT ? "single" : "double") +
         " precision and " + std::to_string(8 * index_bytes) + "-bit indices";
}

PetscDataType type_called(const char* name) {
  PetscDataType type = PETSC_DATATYPE_UNKNOWN;
  PetscBool found = PETSC_FALSE;
  check(PetscDataTypeFromString(name, &type, &found));
  return type;
}

/// Our calls go to the program's PETSc, whichever we were linked with, and another would misread them.
void require_same_petsc() {
  // Large enough for a PetscInt of either width, whose low bytes come first.
  std::array<std::int64_t, 2> version{};
  check(PetscGetVersionNumber(reinterpret_cast<PetscInt*>(&version[0]),
                              reinterpret_cast<PetscInt*>(&version[1]), nullptr, nullptr));
  const std::string programs =
      describe_petsc(static_cast<PetscInt>(version[0]), static_cast<PetscInt>(version[1]),
                     type_called("scalar"), type_called("real"), get(PetscDataTypeGetSize, PETSC_INT));
  const std::string ours =
      describe_petsc(PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_SCALAR, PETSC_REAL, sizeof(PetscInt));
  if (programs != ours)
    throw Unsupported("the plug-in was built for " + ours + ", but the program uses " + programs);
}

}  // namespace

}  // namespace resolvent::petsc

/// PETSc calls this as it loads the library, whose name it must bear.
extern "C" PetscErrorCode PetscDLLibraryRegister_resolvent_petsc() {
  using namespace resolvent::petsc;
  return for_petsc([] {
    require_same_petsc();
    check(KSPRegister(type_name, KSPCreate_Resolvent));
    check(PCRegister(type_name, PCCreate_Resolvent));
    register_factor_package();
    print_help_if_asked();
  });
}
