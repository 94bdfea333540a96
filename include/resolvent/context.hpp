#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/log.hpp"
#include "resolvent/types.hpp"

namespace resolvent {

namespace detail {
class Backend;
class Communicator;
struct Internals;
}  // namespace detail

enum class Device {
  cpu,
  simulated,  ///< A GPU's behaviour on the CPU, for tests: separate NaN-filled memory, and deferred work.
  gpu,
};

std::string_view to_string(Device device);

struct GpuInfo {
  int ordinal = 0;
  std::string name;
  Index memory_bytes = 0;
};

/// The GPUs that this process can use: none without a driver, or in a build with no GPU toolkit.
std::vector<GpuInfo> list_gpus();

/// A device, with its stream, memory pool and counters. Copies refer to the same context, and every object
/// keeps its context alive. One thread at a time may use a context and its objects.
///
/// resolvent/mpi.hpp makes contexts that span several ranks. Their vectors and matrices are split by rows,
/// and whatever computes with those is collective.
class Context {
 public:
  /// With 0 threads, as many as OpenMP offers.
  static Context cpu(int threads = 0);
  static Context simulated();
  /// Works on a stream of its own. Throws DeviceError, with the cause, if that GPU cannot be used.
  static Context gpu(int ordinal = 0);
  /// Works on the user's `cudaStream_t`, which must outlive the context. Null is the default stream.
  static Context gpu_on_stream(void* stream, int ordinal = 0);
  /// The first GPU if there is one, else the CPU.
  static Context best();

  // These are not inline, since their reference counts would slow the compiler at every use.
  Context(const Context& other) noexcept;
  Context(Context&& other) noexcept;
  Context& operator=(const Context& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  Device device() const;
  /// Such as "NVIDIA H100 80GB HBM3" or "16 threads, AVX-512".
  std::string description() const;
  /// The `cudaStream_t` that orders all device work; null on other devices.
  void* stream() const;

  int rank() const;
  int ranks() const;
  /// Whether its objects are split among ranks.
  bool is_distributed() const { return communicator_ != nullptr; }
  /// The same device and stream, for objects that this rank has to itself.
  Context local() const { return Context(backend_); }
  /// How device data travels between ranks, such as "nccl"; empty if the context is not distributed.
  std::string_view transport() const;

  /// Blocks until all work given to the device is done.
  void wait() const;
  /// Hands the pool's unused memory back to the system.
  void release_unused_memory() const;

  /// Totals since the context was made.
  Counters counters() const;
  /// Starts a new log. While it runs, each operation waits for the device, and opens an NVTX range.
  void start_log() const;
  /// Ends the log, and returns what it recorded.
  Log stop_log() const;

  friend bool operator==(const Context&, const Context&) = default;

 private:
  friend struct detail::Internals;
  explicit Context(std::shared_ptr<detail::Backend> backend) : backend_(std::move(backend)) {}

  std::shared_ptr<detail::Backend> backend_;
  std::shared_ptr<const detail::Communicator> communicator_;
};

}  // namespace resolvent
