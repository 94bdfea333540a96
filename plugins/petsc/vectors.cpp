#include "vectors.hpp"

#include "device.hpp"
#include "errors.hpp"
#include "scope_exit.hpp"

namespace resolvent::petsc {

namespace {

Vector<Number> wrapped(const Context& context, Vec vector, const PetscScalar* entries, PetscMemType memory) {
  if (PetscMemTypeDevice(memory)) wait_for_petsc();
  return Vector<Number>::wrap(context, reinterpret_cast<Number*>(const_cast<PetscScalar*>(entries)),
                              get(VecGetLocalSize, vector),
                              PetscMemTypeDevice(memory) ? Memory::device : Memory::host);
}

}  // namespace

void reading(const Context& context, Vec vector, const std::function<void(const Vector<Number>&)>& use) {
  const bool anywhere = context.device() == Device::gpu;
  const PetscScalar* entries = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  check(anywhere ? VecGetArrayReadAndMemType(vector, &entries, &memory) : VecGetArrayRead(vector, &entries));
  const ScopeExit restore([&] {
    return anywhere ? VecRestoreArrayReadAndMemType(vector, &entries) : VecRestoreArrayRead(vector, &entries);
  });
  use(wrapped(context, vector, entries, memory));
}

void modifying(const Context& context, Vec vector, const std::function<void(Vector<Number>&)>& use) {
  const bool anywhere = context.device() == Device::gpu;
  PetscScalar* entries = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  check(anywhere ? VecGetArrayAndMemType(vector, &entries, &memory) : VecGetArray(vector, &entries));
  const ScopeExit restore([&] {
    return anywhere ? VecRestoreArrayAndMemType(vector, &entries) : VecRestoreArray(vector, &entries);
  });
  Vector<Number> lent = wrapped(context, vector, entries, memory);
  use(lent);
  // Both throw if the device failed, which the vector's destructor could not.
  if (!PetscMemTypeDevice(memory)) lent.host_read();
  context.wait();
}

}  // namespace resolvent::petsc
