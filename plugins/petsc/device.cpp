#include "device.hpp"

#include <petscdevice.h>

#include "errors.hpp"
#include "operands/followed_matrix.hpp"

namespace resolvent::petsc {

namespace {

bool is_on_gpu(Mat matrix, Vec vector) {
  PetscMemType matrix_memory = PETSC_MEMTYPE_HOST;
  PetscMemType vector_memory = PETSC_MEMTYPE_HOST;
  const PetscScalar* entries = nullptr;
  check(MatSeqAIJGetCSRAndMemType(blocks_of(matrix).local, nullptr, nullptr, nullptr, &matrix_memory));
  check(VecGetArrayReadAndMemType(vector, &entries, &vector_memory));
  check(VecRestoreArrayReadAndMemType(vector, &entries));
  return PetscMemTypeDevice(matrix_memory) || PetscMemTypeDevice(vector_memory);
}

PetscDeviceContext petscs_stream() {
  PetscDeviceContext current = nullptr;
  check(PetscDeviceContextGetCurrentContext(&current));
  return current;
}

}  // namespace

Context open_context(mpi::Options wanted, Mat matrix, Vec vector) {
  wanted.makes_gpu_current = false;  // The program may have kernels of its own, on another.
  MPI_Comm communicator = PetscObjectComm(as_object(matrix));
  if (wanted.device.value_or(Device::gpu) != Device::gpu || !on_any_rank(matrix, is_on_gpu(matrix, vector)))
    return mpi::context(communicator, wanted);
  PetscDevice petscs_gpu = get(PetscDeviceContextGetDevice, petscs_stream());
  const auto ordinal = static_cast<int>(get(PetscDeviceGetDeviceId, petscs_gpu));
  return mpi::join(Context::gpu(ordinal), communicator, wanted.transport);
}

void wait_for_petsc() { check(PetscDeviceContextSynchronize(petscs_stream())); }

}  // namespace resolvent::petsc
