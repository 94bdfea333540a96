#pragma once

// Contexts on several ranks. Link libresolvent_mpi (Resolvent::mpi) beside libresolvent.

#include <mpi.h>

#include <optional>
#include <string_view>

#include "resolvent/context.hpp"

namespace resolvent::mpi {

/// How halos and the sums of an iteration travel.
enum class Transport {
  automatic,  ///< `gpu_aware` on GPUs where MPICH says that it is, else `staged`.
  staged,     ///< MPI, through pinned host memory.
  gpu_aware,  ///< MPI, from device memory to device memory.
  nccl,       ///< On the stream, so that an iteration does not wait for the host. A GPU for each rank.
  nvshmem,    ///< Likewise, with one-sided writes to symmetric memory.
};

std::string_view to_string(Transport transport);

struct Options {
  std::optional<Device> device;  ///< By default the GPU if every rank has one, else the CPU.
  Transport transport = Transport::automatic;
  int threads = 0;  ///< On the CPU. With 0, OMP_NUM_THREADS, or else this rank's share of its node.
  bool makes_gpu_current = true;  ///< Whether the rank's GPU becomes the calling thread's current one.
};

/// A context over the communicator's ranks, which take their node's GPUs in turn with all the job's ranks. It
/// works on a copy of the communicator. Collective; call it after MPI_Init. Throws DeviceError if the device
/// or the transport that is named cannot be used.
Context context(MPI_Comm communicator, const Options& options = {});

/// The same, where each rank has chosen its device and stream itself.
Context join(const Context& local, MPI_Comm communicator, Transport transport = Transport::automatic);

}  // namespace resolvent::mpi
