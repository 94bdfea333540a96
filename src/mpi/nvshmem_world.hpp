#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>

#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

/// A word of symmetric memory: 0 or 1. With no count in it, the same graph serves every time.
using SymmetricFlag = std::uint64_t;

/// NVSHMEM's host interface. It starts once in a process, on one set of ranks, and stops when the process
/// exits. Calls need its GPU to be current. A peer's memory is named by this rank's address for it.
class NvshmemWorld {
 public:
  /// Starts it on the first call. Throws DeviceError if it runs on other ranks or GPUs. Collective.
  static const NvshmemWorld& of(const Communicator& ranks, int gpu);

  /// For good. Collective, with the same size on each rank.
  std::byte* allocate(const Communicator& ranks, Index bytes) const;

  void raise(SymmetricFlag* flag, int peer, cudaStream_t stream) const;
  /// The flag goes up once the data has arrived.
  void put_and_raise(void* target, const void* source, Index bytes, SymmetricFlag* flag, int peer,
                     cudaStream_t stream) const;
  /// Of a flag on this rank.
  void await_and_lower(SymmetricFlag* flag, cudaStream_t stream) const;

 private:
  NvshmemWorld(const Communicator& ranks, int gpu);

  int rank_;
  int ranks_;
  int gpu_;
  std::string id_;
  bool is_time_shared_ = false;
};

}  // namespace resolvent::detail
