#include "mpi/gpu_awareness.hpp"

#include <mpi.h>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace resolvent::detail {

/// The standard has no such question, so these are MPICH's and Open MPI's extensions. They ask the library
/// that is running, which may be aware even if the one that this was built with was not.
bool is_mpi_gpu_aware() {
#if defined(MPIX_GPU_SUPPORT_CUDA)
#if RESOLVENT_HIP
  constexpr int vendor = MPIX_GPU_SUPPORT_HIP;
#else
  constexpr int vendor = MPIX_GPU_SUPPORT_CUDA;
#endif
  int is_aware = 0;
  return MPIX_GPU_query_support(vendor, &is_aware) == MPI_SUCCESS && is_aware != 0;
#elif RESOLVENT_HIP && OMPI_HAVE_MPI_EXT_ROCM
  return MPIX_Query_rocm_support() != 0;
#elif !RESOLVENT_HIP && OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

}  // namespace resolvent::detail
