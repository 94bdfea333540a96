#include "core/ranks/message_transport.hpp"

#include <optional>

#include "backend/gpu/device_memory.hpp"
#include "backend/gpu/gpu.hpp"
#include "backend/gpu/thread_device.hpp"
#include "core/buffer.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

namespace {

/// Device memory, which the network itself may be about to read or write.
std::shared_ptr<void> device_box(Backend& backend, Index bytes, bool is_for_network) {
  if constexpr (gpu::is_built) {
    if (is_for_network && backend.device() == Device::gpu) return gpu::allocate_mappable(backend, bytes);
  }
  const auto buffer = std::make_shared<Buffer<std::byte>>(backend, bytes);
  return {buffer, buffer->data()};
}

/// What a message fills and kernels then read: device memory, behind pinned memory if it is staged.
class Arrivals {
 public:
  Arrivals(Backend& backend, Index bytes, bool is_staged)
      : backend_(backend), device_(device_box(backend, bytes, !is_staged)) {
    if (is_staged && bytes > 0) host_.emplace(backend, bytes);
  }

  std::byte* for_messages() const { return host_ ? host_->data() : for_kernels(); }
  std::byte* for_kernels() const { return static_cast<std::byte*>(device_.get()); }

  /// Pinned memory is within the device's reach, so this need not wait.
  void pass_on(Index bytes) const {
    if (host_) backend_.copy(device_.get(), host_->data(), {bytes}, Direction::on_device);
  }

 private:
  Backend& backend_;
  std::shared_ptr<void> device_;
  std::optional<Mailbox<std::byte>> host_;
};

class MessageChannel final : public Channel {
 public:
  MessageChannel(Backend& backend, const Communicator& ranks, Route route, Index item_bytes, bool is_staged)
      : backend_(backend),
        ranks_(ranks),
        route_(std::move(route)),
        outbox_(is_staged ? nullptr : device_box(backend, route_.sent() * item_bytes, true)),
        inbox_(backend, route_.received() * item_bytes, is_staged),
        filled_(backend.make_event()) {
    if (is_staged && route_.sent() > 0) pinned_outbox_.emplace(backend, route_.sent() * item_bytes);
  }
  ~MessageChannel() override { backend_.wait_without_throwing(); }

  /// Kernels write straight to pinned memory, which saves a copy.
  void* outbox() const override { return pinned_outbox_ ? pinned_outbox_->data() : outbox_.get(); }
  const void* inbox() const override { return inbox_.for_kernels(); }

  void exchange(Index item_bytes, const std::function<void()>& meanwhile) override {
    const auto messages = [item_bytes](const std::vector<Leg>& legs, std::byte* box) {
      std::vector<Message> list;
      list.reserve(legs.size());
      for (const Leg& leg : legs)
        list.push_back({leg.peer, box + leg.first * item_bytes, leg.count * item_bytes});
      return list;
    };
    const auto sends = messages(route_.sends, static_cast<std::byte*>(outbox()));
    const auto receives = messages(route_.receives, inbox_.for_messages());
    if (!backend_.is_accelerator() || (sends.empty() && receives.empty()))
      return ranks_.exchange(sends, receives, meanwhile);
    filled_->record();
    if (meanwhile) meanwhile();
    filled_->wait();
    with_gpu_current([&] { ranks_.exchange(sends, receives); });
    inbox_.pass_on(route_.received() * item_bytes);
  }

 private:
  /// A GPU-aware network copies on the thread's current GPU.
  void with_gpu_current(const std::function<void()>& work) const {
    if constexpr (gpu::is_built) {
      if (backend_.device() == Device::gpu) return gpu::while_current(backend_, work);
    }
    work();
  }

  Backend& backend_;
  const Communicator& ranks_;
  Route route_;
  std::shared_ptr<void> outbox_;
  std::optional<Mailbox<std::byte>> pinned_outbox_;
  Arrivals inbox_;
  std::unique_ptr<Event> filled_;
};

/// The host adds, so even a network that can reach device memory has nothing to gain from it here.
class MessageAdder final : public Adder {
 public:
  MessageAdder(Backend& backend, const Communicator& ranks, Index capacity)
      : backend_(backend),
        ranks_(ranks),
        sums_(backend, capacity * Index{sizeof(double)}, backend.is_accelerator()) {}
  ~MessageAdder() override { backend_.wait_without_throwing(); }

  double* terms() const override { return reinterpret_cast<double*>(sums_.for_messages()); }
  const double* totals() const override { return reinterpret_cast<const double*>(sums_.for_kernels()); }

  void add(Index count) override {
    backend_.wait();
    ranks_.add_up(std::span(terms(), count));
    sums_.pass_on(count * Index{sizeof(double)});
  }

 private:
  Backend& backend_;
  const Communicator& ranks_;
  Arrivals sums_;
};

class MessageTransport final : public Transport {
 public:
  MessageTransport(Backend& backend, const Communicator& ranks, Memory where)
      : backend_(backend), ranks_(ranks), where_(where) {}

  std::string_view name() const override { return where_ == Memory::host ? "staged" : "gpu_aware"; }
  bool is_stream_ordered() const override { return false; }

  std::unique_ptr<Channel> open(const Route& route, Index most_item_bytes) override {
    return std::make_unique<MessageChannel>(backend_, ranks_, route, most_item_bytes,
                                            where_ == Memory::host && backend_.is_accelerator());
  }

  std::unique_ptr<Adder> make_adder(Index capacity) override {
    return std::make_unique<MessageAdder>(backend_, ranks_, capacity);
  }

 private:
  Backend& backend_;
  const Communicator& ranks_;
  Memory where_;
};

}  // namespace

std::unique_ptr<Transport> make_message_transport(Backend& backend, const Communicator& ranks, Memory where) {
  return std::make_unique<MessageTransport>(backend, ranks, where);
}

}  // namespace resolvent::detail
