#pragma once

namespace resolvent::detail {

/// Whether MPI says that it can use the memory of the GPUs that this build is for. Call it after MPI_Init.
bool is_mpi_gpu_aware();

}  // namespace resolvent::detail
