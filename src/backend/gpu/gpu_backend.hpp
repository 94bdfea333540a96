#pragma once

#include <map>
#include <typeindex>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/gpu/gpu.hpp"
#include "backend/gpu/runtime.hpp"
#include "backend/gpu/stated_rates.hpp"

namespace resolvent::detail::gpu {

class GpuBackend final : public Backend {
 public:
  GpuBackend(int ordinal, std::optional<void*> user_stream);
  ~GpuBackend() override;

  int ordinal() const { return ordinal_; }
  const StatedRates& rates() const { return rates_; }
  /// Where work goes now: the capture stream during a capture.
  cudaStream_t stream() const { return stream_; }

  /// Launches a kernel of gpu_team_size threads a block. It must start with follow_previous_kernel().
  void launch(const void* function, Grid grid, const void* argument);

  /// This context's one Handle, made on first use as `Handle(*this)`: for the vendor's libraries.
  template <class Handle>
  Handle& handle() {
    std::shared_ptr<void>& slot = handles_[typeid(Handle)];
    if (!slot) slot = std::make_shared<Handle>(*this);
    return *static_cast<Handle*>(slot.get());
  }

  std::string description() const override { return name_; }
  Backend& host() override { return host_; }
  int teams(Index items, int occupancy) const override;
  void release_unused_memory() override;
  void* allocate_pinned(Index bytes) override;
  void deallocate_pinned(void* pointer, Index bytes) noexcept override;
  void require_location(const void* pointer, Memory where) const override;
  void zero(void* target, Extent extent) override;
  std::unique_ptr<Event> make_event() override;
  void open_range(const char* name) override;
  void close_range() override;

 private:
  using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
  using Pinned = Owned<void*, cudaFreeHost>;

  void* do_allocate(Index bytes) override;
  void do_deallocate(void* pointer) noexcept override;
  void do_copy(void* target, const void* source, Extent extent, Direction direction) override;
  void do_wait() override;
  Graph do_capture(std::function<void()> work) override;

  int ordinal_;
  std::string name_;
  int multiprocessors_ = 0;
  StatedRates rates_;
  Index max_pitch_ = 0;
  bool overlaps_launches_ = false;
  CpuBackend host_;
  Stream own_stream_;  // Captures graphs; and runs all work, unless the user gave a stream.
  cudaStream_t stream_ = nullptr;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  std::vector<Pinned> spare_mailboxes_;
  std::map<std::type_index, std::shared_ptr<void>> handles_;
};

inline GpuBackend& as_gpu(Backend& backend) { return static_cast<GpuBackend&>(backend); }

}  // namespace resolvent::detail::gpu
