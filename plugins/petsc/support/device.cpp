#include "support/device.hpp"

#include <petscdevice.h>

#include "support/owned.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

bool is_on_gpu(Vec vector) {
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  const PetscScalar* entries = nullptr;
  check(VecGetArrayReadAndMemType(vector, &entries, &memory));
  check(VecRestoreArrayReadAndMemType(vector, &entries));
  return PetscMemTypeDevice(memory);
}

bool works_on_gpu(Mat matrix, Vec given) {
  Vec made = nullptr;
  check(MatCreateVecs(matrix, &made, nullptr));
  const Owned<Vec> own(made);
  return on_any_rank(ranks_of(matrix), is_on_gpu(made) || (given != nullptr && is_on_gpu(given)));
}

PetscDeviceContext petscs_stream() {
  PetscDeviceContext current = nullptr;
  check(PetscDeviceContextGetCurrentContext(&current));
  return current;
}

Context petscs_gpu() {
  PetscDevice device = get(PetscDeviceContextGetDevice, petscs_stream());
  return Context::gpu(static_cast<int>(get(PetscDeviceGetDeviceId, device)));
}

}  // namespace

const Context& KeptContext::open(mpi::Options wanted, Mat matrix, Vec vector) {
  wanted.makes_gpu_current = false;  // The program may have kernels of its own, on another.
  const bool follows_petsc =
      wanted.device.value_or(Device::gpu) == Device::gpu && works_on_gpu(matrix, vector);
  if (context_ && wanted.device == opened_.device && wanted.transport == opened_.transport &&
      follows_petsc == is_on_petscs_gpu_)
    return *context_;
  MPI_Comm ranks = ranks_of(matrix);
  const Context joined =
      follows_petsc ? mpi::join(petscs_gpu(), ranks, wanted.transport) : mpi::context(ranks, wanted);
  opened_ = wanted;
  is_on_petscs_gpu_ = follows_petsc;
  return context_.emplace(joined.ranks() > 1 ? joined : joined.local());
}

void wait_for_petsc() { check(PetscDeviceContextSynchronize(petscs_stream())); }

}  // namespace resolvent::petsc
