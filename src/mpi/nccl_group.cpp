#include "mpi/nccl_group.hpp"

#include <fmt/core.h>
#include <nccl.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/runtime.hpp"
#include "core/shared_library.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

struct NcclFunctions {
  SharedLibrary library{fmt::format("libnccl.so.{}", NCCL_MAJOR), RESOLVENT_NCCL_FOLDER, Binding::shared};
  decltype(&ncclGetUniqueId) unique_id = library[RV_SYMBOL(ncclGetUniqueId)];
  decltype(&ncclCommInitRank) connect = library[RV_SYMBOL(ncclCommInitRank)];
  decltype(&ncclCommGetAsyncError) state = library[RV_SYMBOL(ncclCommGetAsyncError)];
  decltype(&ncclGetErrorString) error_name = library[RV_SYMBOL(ncclGetErrorString)];
  decltype(&ncclGetLastError) last_error = library[RV_SYMBOL(ncclGetLastError)];
  decltype(&ncclGroupStart) start_batch = library[RV_SYMBOL(ncclGroupStart)];
  decltype(&ncclGroupEnd) end_batch = library[RV_SYMBOL(ncclGroupEnd)];
  decltype(&ncclSend) send = library[RV_SYMBOL(ncclSend)];
  decltype(&ncclRecv) receive = library[RV_SYMBOL(ncclRecv)];
  decltype(&ncclAllGather) all_gather = library[RV_SYMBOL(ncclAllGather)];
};

const NcclFunctions& nccl() {
  static const NcclFunctions functions;
  return functions;
}

}  // namespace

struct NcclGroup::Connection {
  int rank;
  int ranks;
  int gpu;
  ncclUniqueId id{};
  ncclComm_t communicator = nullptr;
  bool has_failed = false;

  /// With NCCL_COMM_BLOCKING=0 a call may return before its work is on the stream, so this waits for that.
  void check(ncclResult_t status, const char* action) {
    while (status == ncclInProgress) {
      std::this_thread::yield();
      check(nccl().state(communicator, &status), "read its state");
    }
    if (status == ncclSuccess) return;
    has_failed = true;
    throw DeviceError(fmt::format("NCCL cannot {}: {}: {}", action, nccl().error_name(status),
                                  nccl().last_error(communicator)));
  }

  /// The network's errors come after the calls that met them.
  void require_sound() {
    ncclResult_t state = ncclSuccess;
    check(nccl().state(communicator, &state), "read its state");
    check(state, "finish its earlier work");
  }
};

namespace {

using Connection = NcclGroup::Connection;

class IdleConnections {
 public:
  /// Never destroyed, since a context may be static too.
  static IdleConnections& of_process() {
    static auto& idle = *new IdleConnections;
    return idle;
  }

  void keep(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    connections_.push_back(std::move(connection));
  }

  /// One that is idle on all these ranks, or null. Collective.
  std::unique_ptr<Connection> take(const Communicator& ranks, int gpu) {
    std::vector<ncclUniqueId> offers = ids(ranks.size());
    ranks.broadcast(offers, 0);
    for (const ncclUniqueId& id : offers) {
      std::unique_ptr<Connection> own = take_own({ranks.rank(), ranks.size(), gpu, id});
      if (ranks.all(own != nullptr)) return own;
      if (own) keep(std::move(own));
    }
    return nullptr;
  }

 private:
  std::vector<ncclUniqueId> ids(int ranks) {
    const std::scoped_lock lock(mutex_);
    std::vector<ncclUniqueId> found;
    for (const auto& connection : connections_) {
      if (connection->ranks == ranks) found.push_back(connection->id);
    }
    return found;
  }

  std::unique_ptr<Connection> take_own(const Connection& wanted) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(connections_, [&](const auto& connection) {
      return std::ranges::equal(connection->id.internal, wanted.id.internal) &&
             connection->rank == wanted.rank && connection->gpu == wanted.gpu;
    });
    if (found == connections_.end()) return nullptr;
    std::unique_ptr<Connection> taken = std::move(*found);
    connections_.erase(found);
    return taken;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> connections_;
};

std::unique_ptr<Connection> connect_with_nccl(const Communicator& ranks, int gpu) {
  const gpu::DeviceGuard current(gpu);
  const NcclFunctions& functions = nccl();
  auto connection = std::make_unique<Connection>(Connection{ranks.rank(), ranks.size(), gpu});
  std::vector<ncclUniqueId> id(1);
  if (ranks.rank() == 0) connection->check(functions.unique_id(id.data()), "make an identifier");
  ranks.broadcast(id, 0);
  connection->id = id.front();
  ranks.agree();
  const ncclResult_t status =
      functions.connect(&connection->communicator, ranks.size(), connection->id, ranks.rank());
  connection->check(
      status, status == ncclInvalidUsage ? "connect the ranks, which need a GPU each" : "connect the ranks");
  return connection;
}

}  // namespace

NcclGroup::NcclGroup(const Communicator& ranks, int gpu)
    : connection_(IdleConnections::of_process().take(ranks, gpu)) {
  if (!connection_) connection_ = connect_with_nccl(ranks, gpu);
}

NcclGroup::~NcclGroup() {
  if (!connection_->has_failed) IdleConnections::of_process().keep(std::move(connection_));
}

void NcclGroup::exchange(const Route& route, const std::byte* outbox, std::byte* inbox, Index item_bytes,
                         cudaStream_t stream) {
  connection_->require_sound();
  connection_->check(nccl().start_batch(), "start an exchange");
  ncclResult_t status = ncclSuccess;
  const auto post = [&](auto function, const std::vector<Leg>& legs, auto* box) {
    for (const Leg& leg : legs) {
      if (status != ncclSuccess) return;
      status = function(box + leg.first * item_bytes, leg.count * item_bytes, ncclChar, leg.peer,
                        connection_->communicator, stream);
      if (status == ncclInProgress) status = ncclSuccess;  // The end of the batch reports on it.
    }
  };
  post(nccl().send, route.sends, outbox);
  post(nccl().receive, route.receives, inbox);
  // Even after an error, or the thread's later calls to NCCL would join this batch.
  const ncclResult_t ending = nccl().end_batch();
  connection_->check(status != ncclSuccess ? status : ending, "exchange a halo");
}

void NcclGroup::gather(const double* own, double* all, Index count, cudaStream_t stream) {
  connection_->require_sound();
  connection_->check(nccl().all_gather(own, all, count, ncclDouble, connection_->communicator, stream),
                     "gather the sums");
}

}  // namespace resolvent::detail
