#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "backend/gpu/gpu.hpp"
#include "backend/gpu/thread_device.hpp"
#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "core/ranks/message_transport.hpp"
#include "mpi/gpu_awareness.hpp"
#include "mpi/mpi_network.hpp"
#include "mpi/stream_transports.hpp"
#include "resolvent/error.hpp"
#include "resolvent/mpi.hpp"

namespace resolvent::mpi {

namespace {

using detail::Communicator;

/// Returns the number of ranks.
int require_usable(MPI_Comm communicator) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0)
    throw InputError("a context on MPI must be made between MPI_Init and MPI_Finalize");
  int thread_level = 0;
  int is_main_thread = 0;
  MPI_Query_thread(&thread_level);
  MPI_Is_thread_main(&is_main_thread);
  if (is_main_thread == 0 && thread_level < MPI_THREAD_SERIALIZED) {
    throw InputError(
        "a context on MPI must be made on the thread that started MPI, unless MPI_Init_thread provided "
        "MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE");
  }
  if (communicator == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) throw InputError("the communicator is an inter-communicator; merge it first");
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

std::shared_ptr<Communicator> connect(const Context& local, MPI_Comm communicator) {
  return std::make_shared<Communicator>(detail::Internals::shared_backend(local),
                                        detail::make_mpi_network(communicator));
}

[[noreturn]] void refuse(Transport transport, std::string_view cause) {
  throw DeviceError(fmt::format("the transport {} cannot be used: {}", to_string(transport), cause));
}

std::unique_ptr<detail::Transport> make_transport(const Context& local, const Communicator& ranks,
                                                  Transport wanted) {
  detail::Backend& backend = detail::backend_of(local);
  const bool is_on_gpu = local.device() == Device::gpu;
  if (wanted == Transport::automatic) {
    const bool is_aware = is_on_gpu && ranks.all(detail::is_mpi_surely_gpu_aware());
    wanted = is_aware ? Transport::gpu_aware : Transport::staged;
  }
  if (wanted == Transport::staged) return detail::make_message_transport(backend, ranks, Memory::host);
  if (wanted == Transport::gpu_aware) {
    // The simulated device's memory is the host's, so any MPI reaches it.
    if (is_on_gpu && !ranks.all(detail::does_mpi_claim_gpu_awareness())) {
      refuse(wanted,
             "this MPI does not say that it is: it was built without support for GPUs, or that is switched "
             "off (Open MPI has --mca opal_cuda_support 1)");
    }
    return detail::make_message_transport(backend, ranks, Memory::device);
  }
  if (!is_on_gpu)
    refuse(wanted, fmt::format("it needs a GPU, but the device is {}", to_string(local.device())));
  if constexpr (detail::is_nccl_built) {
    if (wanted == Transport::nccl) return detail::make_nccl_transport(backend, ranks);
  }
  if constexpr (detail::is_nvshmem_built) {
    if (wanted == Transport::nvshmem) return detail::make_nvshmem_transport(backend, ranks);
  }
  refuse(wanted, "Resolvent was built without it");
}

/// With no GPUs, Context::gpu() names the cause.
Context gpu_for(const detail::PlaceOnNode& place, int gpus, [[maybe_unused]] bool makes_current) {
  const int ordinal = place.rank % std::max(gpus, 1);
  if constexpr (detail::gpu::is_built) {
    if (gpus > 0 && makes_current) detail::gpu::make_current(ordinal);
  }
  return Context::gpu(ordinal);
}

int threads_for(const detail::PlaceOnNode& place) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return 0;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / place.ranks;
  return std::clamp(share, 1, omp_get_max_threads());
}

}  // namespace

std::string_view to_string(Transport transport) {
  constexpr std::array names{"auto", "staged", "gpu_aware", "nccl", "nvshmem"};
  return names.at(static_cast<std::size_t>(transport));
}

Context context(MPI_Comm communicator, const Options& options) {
  require_usable(communicator);
  const detail::PlaceOnNode place = detail::place_in_job(communicator);
  const auto ranks = connect(Context::cpu(1), communicator);
  const Context local = ranks->together([&] {
    const auto gpus =
        static_cast<int>(options.device.value_or(Device::gpu) == Device::gpu ? list_gpus().size() : 0);
    const Device device = options.device.value_or(ranks->all(gpus > 0) ? Device::gpu : Device::cpu);
    if (device == Device::gpu) return gpu_for(place, gpus, options.makes_gpu_current);
    if (device == Device::simulated) return Context::simulated();
    return Context::cpu(options.threads != 0 ? options.threads : threads_for(place));
  });
  return join(local, communicator, options.transport);
}

Context join(const Context& local, MPI_Comm communicator, Transport transport) {
  // One rank has no need of a transport, unless it is to be tried out.
  if (require_usable(communicator) == 1 && transport == Transport::automatic) return local.local();
  const auto ranks = connect(local, communicator);
  ranks->together([&] {
    ranks->require_same("the kind of device", static_cast<Index>(local.device()));
    ranks->require_same("the transport", static_cast<Index>(transport));
    ranks->set_transport(make_transport(local, *ranks, transport));
  });
  return detail::Internals::context(local, ranks);
}

}  // namespace resolvent::mpi
