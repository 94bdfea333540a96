#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

/// The sole use of an NCCL communicator. Calls need its GPU to be current.
///
/// Destroying a communicator waits for the other ranks, and for every graph that holds its work; aborting one
/// may lose what it has yet to send. So it is kept until the process ends, for the same ranks' next group.
class NcclGroup {
 public:
  /// Collective.
  NcclGroup(const Communicator& ranks, int gpu);
  NcclGroup(const NcclGroup&) = delete;
  NcclGroup& operator=(const NcclGroup&) = delete;
  ~NcclGroup();

  void exchange(const Route& route, const std::byte* outbox, std::byte* inbox, Index item_bytes,
                cudaStream_t stream);
  /// In the ranks' order.
  void gather(const double* own, double* all, Index count, cudaStream_t stream);

  struct Connection;

 private:
  std::unique_ptr<Connection> connection_;
};

}  // namespace resolvent::detail
