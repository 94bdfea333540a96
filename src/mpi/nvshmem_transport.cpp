#include <algorithm>
#include <deque>

#include "backend/gpu/device_guard.hpp"
#include "core/buffer.hpp"
#include "mpi/one_sided_route.hpp"
#include "mpi/rank_sum.hpp"
#include "mpi/side_stream.hpp"
#include "mpi/stream_transports.hpp"

namespace resolvent::detail {

namespace {

class NvshmemChannel final : public Channel {
 public:
  NvshmemChannel(gpu::GpuBackend& backend, const Communicator& ranks, SymmetricHeap& heap,
                 const SideStream& side, const Route& route, Index item_bytes)
      : side_(side),
        outbox_(backend, ranks, heap, bytes_for(route.sent(), item_bytes)),
        inbox_(backend, ranks, heap, bytes_for(route.received(), item_bytes)),
        route_(backend, ranks, heap, route, inbox_) {}

  void* outbox() const override { return outbox_.data(); }
  const void* inbox() const override { return inbox_.data(); }

  void exchange(Index item_bytes, const std::function<void()>& meanwhile) override {
    if (item_bytes == 0 || route_.is_empty()) {
      if (meanwhile) meanwhile();
      return;
    }
    const auto move = [&](cudaStream_t stream) {
      route_.invite(stream);
      route_.move(outbox_.data(), item_bytes, stream);
    };
    side_.overlap(move, meanwhile);
  }

 private:
  const SideStream& side_;
  SymmetricBlock outbox_;
  SymmetricBlock inbox_;
  OneSidedRoute route_;
};

/// Bruck's gather: slot k is for the rank k after this one, and each round doubles the slots that are filled.
/// NVSHMEM's own needs the same address on every rank, and cannot serve two streams at once.
class NvshmemAdder final : public Adder {
 public:
  NvshmemAdder(gpu::GpuBackend& backend, const Communicator& ranks, SymmetricHeap& heap, Index capacity)
      : backend_(backend),
        ranks_(ranks),
        slots_(backend, ranks, heap, bytes_for(capacity * ranks.size(), sizeof(double))),
        totals_(backend, capacity) {
    const int size = ranks.size();
    for (int filled = 1; filled < size; filled *= 2) {
      const Index count = std::min(filled, size - filled);
      const Leg send{(ranks.rank() + size - filled) % size, 0, count};
      const Leg receive{(ranks.rank() + filled) % size, filled, count};
      rounds_.emplace_back(backend, ranks, heap, Route{{send}, {receive}}, slots_);
    }
  }

  double* terms() const override { return reinterpret_cast<double*>(slots_.data()); }
  const double* totals() const override { return totals_.data(); }

  void add(Index count) override {
    if (count == 0) return;
    const gpu::DeviceGuard current(backend_.ordinal());
    cudaStream_t stream = backend_.stream();
    for (const OneSidedRoute& round : rounds_) round.invite(stream);
    for (const OneSidedRoute& round : rounds_)
      round.move(slots_.data(), count * Index{sizeof(double)}, stream);
    const int first_slot = (ranks_.size() - ranks_.rank()) % ranks_.size();
    add_in_rank_order({terms(), count, ranks_.size(), first_slot}, totals_.data(), stream);
  }

 private:
  gpu::GpuBackend& backend_;
  const Communicator& ranks_;
  SymmetricBlock slots_;
  Buffer<double> totals_;
  std::deque<OneSidedRoute> rounds_;
};

/// Kernels are loaded at their first use, which may wait for the GPU. So each channel and adder is used once
/// as it is made, and never for the first time in an iteration or a capture.
class NvshmemTransport final : public Transport {
 public:
  NvshmemTransport(gpu::GpuBackend& backend, const Communicator& ranks)
      : backend_(backend),
        ranks_(ranks),
        side_(backend),
        heap_(SymmetricHeap::of(ranks, backend.ordinal())) {}

  std::string_view name() const override { return "nvshmem"; }
  bool is_stream_ordered() const override { return true; }

  std::unique_ptr<Channel> open(const Route& route, Index most_item_bytes) override {
    auto channel = std::make_unique<NvshmemChannel>(backend_, ranks_, heap_, side_, route, most_item_bytes);
    ranks_.agree();
    channel->exchange(most_item_bytes, {});
    return channel;
  }

  std::unique_ptr<Adder> make_adder(Index capacity) override {
    auto adder = std::make_unique<NvshmemAdder>(backend_, ranks_, heap_, capacity);
    ranks_.agree();
    adder->add(capacity);
    return adder;
  }

  std::shared_ptr<void> allocate(Index bytes) override {
    const auto block = std::make_shared<SymmetricBlock>(backend_, ranks_, heap_, bytes);
    return {block, block->data()};
  }

 private:
  gpu::GpuBackend& backend_;
  const Communicator& ranks_;
  SideStream side_;
  SymmetricHeap& heap_;
};

}  // namespace

std::unique_ptr<Transport> make_nvshmem_transport(Backend& backend, const Communicator& ranks) {
  return std::make_unique<NvshmemTransport>(gpu::as_gpu(backend), ranks);
}

}  // namespace resolvent::detail
