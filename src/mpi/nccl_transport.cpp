#include "backend/gpu/device_guard.hpp"
#include "core/buffer.hpp"
#include "mpi/nccl_group.hpp"
#include "mpi/rank_sum.hpp"
#include "mpi/side_stream.hpp"
#include "mpi/stream_transports.hpp"

namespace resolvent::detail {

namespace {

class NcclChannel final : public Channel {
 public:
  NcclChannel(Backend& backend, NcclGroup& group, const SideStream& side, Route route, Index item_bytes)
      : group_(group),
        side_(side),
        route_(std::move(route)),
        outbox_(backend, bytes_for(route_.sent(), item_bytes)),
        inbox_(backend, bytes_for(route_.received(), item_bytes)) {
    outbox_.zero();
  }

  void* outbox() const override { return outbox_.data(); }
  const void* inbox() const override { return inbox_.data(); }

  void exchange(Index item_bytes, const std::function<void()>& meanwhile) override {
    if (item_bytes == 0 || (route_.sends.empty() && route_.receives.empty())) {
      if (meanwhile) meanwhile();
      return;
    }
    side_.overlap(
        [&](cudaStream_t stream) {
          group_.exchange(route_, outbox_.data(), inbox_.data(), item_bytes, stream);
        },
        meanwhile);
  }

 private:
  NcclGroup& group_;
  const SideStream& side_;
  Route route_;
  Buffer<std::byte> outbox_;
  Buffer<std::byte> inbox_;
};

class NcclAdder final : public Adder {
 public:
  NcclAdder(gpu::GpuBackend& backend, NcclGroup& group, int ranks, Index capacity)
      : backend_(backend),
        group_(group),
        ranks_(ranks),
        terms_(backend, capacity),
        gathered_(backend, capacity * ranks),
        totals_(backend, capacity) {
    terms_.zero();
  }

  double* terms() const override { return terms_.data(); }
  const double* totals() const override { return totals_.data(); }

  void add(Index count) override {
    if (count == 0) return;
    const gpu::DeviceGuard current(backend_.ordinal());
    group_.gather(terms_.data(), gathered_.data(), count, backend_.stream());
    add_in_rank_order({gathered_.data(), count, ranks_}, totals_.data(), backend_.stream());
  }

 private:
  gpu::GpuBackend& backend_;
  NcclGroup& group_;
  int ranks_;
  Buffer<double> terms_;
  Buffer<double> gathered_;
  Buffer<double> totals_;
};

/// NCCL connects two ranks and loads its kernels at their first use, which blocks. So each channel and adder
/// is used once as it is made, and never for the first time in an iteration or a capture.
class NcclTransport final : public Transport {
 public:
  NcclTransport(gpu::GpuBackend& backend, const Communicator& ranks)
      : backend_(backend), ranks_(ranks), side_(backend), group_(ranks, backend.ordinal()) {}
  /// The group's next user may have another stream.
  ~NcclTransport() override { backend_.wait_without_throwing(); }

  std::string_view name() const override { return "nccl"; }
  bool is_stream_ordered() const override { return true; }

  std::unique_ptr<Channel> open(const Route& route, Index most_item_bytes) override {
    auto channel = std::make_unique<NcclChannel>(backend_, group_, side_, route, most_item_bytes);
    ranks_.agree();
    channel->exchange(most_item_bytes, {});
    return channel;
  }

  std::unique_ptr<Adder> make_adder(Index capacity) override {
    auto adder = std::make_unique<NcclAdder>(backend_, group_, ranks_.size(), capacity);
    ranks_.agree();
    adder->add(capacity);
    return adder;
  }

 private:
  gpu::GpuBackend& backend_;
  const Communicator& ranks_;
  SideStream side_;
  NcclGroup group_;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(Backend& backend, const Communicator& ranks) {
  return std::make_unique<NcclTransport>(gpu::as_gpu(backend), ranks);
}

}  // namespace resolvent::detail
