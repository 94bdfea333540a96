#include "operands/vectors.hpp"

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/scope_exit.hpp"

namespace resolvent::petsc {

namespace {

Vector<Number> wrapped(const RowLayout& rows, Vec vector, const PetscScalar* entries, PetscMemType memory) {
  if (PetscMemTypeDevice(memory)) wait_for_petsc();
  auto* numbers = reinterpret_cast<Number*>(const_cast<PetscScalar*>(entries));
  const Memory where = PetscMemTypeDevice(memory) ? Memory::device : Memory::host;
  return Vector<Number>::from_local(
      rows, Vector<Number>::wrap(rows.context().local(), numbers, get(VecGetLocalSize, vector), where));
}

}  // namespace

double norm_of(Vec vector, ::NormType type) {
  PetscReal norm = 0;
  check(VecNorm(vector, type, &norm));
  return norm;
}

void reading(const RowLayout& rows, Vec vector, const std::function<void(const Vector<Number>&)>& use) {
  const bool anywhere = rows.context().device() == Device::gpu;
  const PetscScalar* entries = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  check(anywhere ? VecGetArrayReadAndMemType(vector, &entries, &memory) : VecGetArrayRead(vector, &entries));
  const ScopeExit restore([&] {
    return anywhere ? VecRestoreArrayReadAndMemType(vector, &entries) : VecRestoreArrayRead(vector, &entries);
  });
  use(wrapped(rows, vector, entries, memory));
}

void modifying(const RowLayout& rows, Vec vector, const std::function<void(Vector<Number>&)>& use) {
  const bool anywhere = rows.context().device() == Device::gpu;
  PetscScalar* entries = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  check(anywhere ? VecGetArrayAndMemType(vector, &entries, &memory) : VecGetArray(vector, &entries));
  const ScopeExit restore([&] {
    return anywhere ? VecRestoreArrayAndMemType(vector, &entries) : VecRestoreArray(vector, &entries);
  });
  Vector<Number> lent = wrapped(rows, vector, entries, memory);
  use(lent);
  // Both throw if the device failed, which the vector's destructor could not.
  if (!PetscMemTypeDevice(memory)) lent.host_read();
  rows.context().wait();
}

}  // namespace resolvent::petsc
