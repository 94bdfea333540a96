#include "resolvent/context.hpp"

#include <fmt/core.h>

#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/gpu/gpu.hpp"
#include "backend/simulated/simulated_backend.hpp"
#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace {

std::shared_ptr<detail::Backend> gpu_backend([[maybe_unused]] int ordinal,
                                             [[maybe_unused]] std::optional<void*> user_stream) {
  if constexpr (detail::gpu::is_built) {
    return detail::gpu::make_backend(ordinal, user_stream);
  } else {
    throw DeviceError("no GPU can be used: Resolvent was built without a GPU toolkit");
  }
}

}  // namespace

std::string_view to_string(Device device) {
  if (device == Device::cpu) return "cpu";
  return device == Device::gpu ? "gpu" : "simulated";
}

std::vector<GpuInfo> list_gpus() {
  if constexpr (detail::gpu::is_built) {
    return detail::gpu::list_devices();
  } else {
    return {};
  }
}

Context Context::cpu(int threads) {
  if (threads < 0) throw InputError(fmt::format("a context cannot have {} threads", threads));
  return Context(std::make_shared<detail::CpuBackend>(threads));
}

Context Context::simulated() { return Context(std::make_shared<detail::SimulatedBackend>()); }

Context Context::gpu(int ordinal) { return Context(gpu_backend(ordinal, std::nullopt)); }

Context Context::gpu_on_stream(void* stream, int ordinal) { return Context(gpu_backend(ordinal, stream)); }

Context Context::best() { return list_gpus().empty() ? cpu() : gpu(); }

Context::Context(const Context& other) noexcept = default;
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(const Context& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Device Context::device() const { return backend_->device(); }

std::string Context::description() const { return backend_->description(); }

void* Context::stream() const {
  if constexpr (detail::gpu::is_built) {
    if (device() == Device::gpu) return detail::gpu::stream_of(*backend_);
  }
  return nullptr;
}

int Context::rank() const { return detail::ranks_of(*this).rank(); }

int Context::ranks() const { return detail::ranks_of(*this).size(); }

std::string_view Context::transport() const { return communicator_ ? communicator_->transport().name() : ""; }

void Context::wait() const { backend_->wait(); }

void Context::release_unused_memory() const { backend_->release_unused_memory(); }

Counters Context::counters() const {
  Counters totals = backend_->counters();
  totals.halo_messages = detail::ranks_of(*this).halo_messages;
  totals.reductions = detail::ranks_of(*this).reductions;
  return totals;
}

void Context::start_log() const { backend_->profile = std::make_unique<detail::Profile>(*backend_); }

Log Context::stop_log() const {
  if (!backend_->profile) throw InputError("stop_log() was called with no log running");
  return std::exchange(backend_->profile, nullptr)->finish();
}

const detail::Communicator& detail::ranks_of(const Context& context) {
  return context.is_distributed() ? *Internals::communicator(context) : Communicator::alone();
}

}  // namespace resolvent
