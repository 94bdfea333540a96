// The standard has no such question, so these are MPICH's and Open MPI's extensions. They ask the library
// that is running, which may be aware even if the one that this was built with was not.

#include "mpi/gpu_awareness.hpp"

#include <mpi.h>

#include <cstdint>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace resolvent::detail {

/// Only MPICH answers for the whole path of a message. Open MPI may leave its messages to UCX or libfabric,
/// and does not know whether those were built for GPUs.
bool is_mpi_surely_gpu_aware() {
#if defined(MPIX_GPU_SUPPORT_CUDA)
#if RESOLVENT_HIP
  constexpr int vendor = MPIX_GPU_SUPPORT_HIP;
#else
  constexpr int vendor = MPIX_GPU_SUPPORT_CUDA;
#endif
  int is_aware = 0;
  return MPIX_GPU_query_support(vendor, &is_aware) == MPI_SUCCESS && is_aware != 0;
#else
  return false;
#endif
}

bool does_mpi_claim_gpu_awareness() {
#if RESOLVENT_HIP && OMPI_HAVE_MPI_EXT_ROCM
  return MPIX_Query_rocm_support() != 0;
#elif !RESOLVENT_HIP && OMPI_HAVE_MPI_EXT_CUDA
  // Before version 5, the query tells only how Open MPI was built, and a switch whether the support is on.
  return MPIX_Query_cuda_support() != 0 &&
         (OMPI_MAJOR_VERSION >= 5 || read_mpi_switch("opal_cuda_support").value_or(false));
#else
  return is_mpi_surely_gpu_aware();
#endif
}

std::optional<bool> read_mpi_switch(const char* name) {
  int thread_level = 0;
  MPI_Query_thread(&thread_level);  // Open MPI takes the level asked of the tool interface for its own.
  if (MPI_T_init_thread(thread_level, &thread_level) != MPI_SUCCESS) return std::nullopt;
  std::optional<bool> is_on;
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle{};
  if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    std::uint64_t value = 0;  // A switch is a bool or an int, by the version.
    if (count == 1 && MPI_T_cvar_read(handle, &value) == MPI_SUCCESS) is_on = value != 0;
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return is_on;
}

}  // namespace resolvent::detail
