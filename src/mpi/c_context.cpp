// The C interface's contexts on several ranks.

#include "c_api/arguments.hpp"
#include "c_api/context.hpp"
#include "c_api/status.hpp"
#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "mpi/mpi_network.hpp"
#include "resolvent/mpi.hpp"
#include "resolvent/resolvent_mpi.h"

namespace resolvent::c_api {

namespace {

class JoinedRanks final : public Ranks {
 public:
  explicit JoinedRanks(Context context) : context_(std::move(context)) {}

  void together(const std::function<void()>& work) const override { ranks().together(std::cref(work)); }
  void require_same(const char* what, Index value) const override { ranks().require_same(what, value); }
  Index max(Index value) const override { return ranks().max(value); }
  void broadcast(std::vector<char>& bytes) const override { ranks().broadcast(bytes, 0); }

 private:
  const detail::Communicator& ranks() const { return detail::ranks_of(context_); }

  Context context_;
};

resolvent_context joined(const Context& local, MPI_Comm communicator, mpi::Transport transport) {
  const Context context = mpi::join(local, communicator, transport);
  return {context, std::make_shared<JoinedRanks>(context)};
}

/// Runs checks before there is a context through which the ranks could share an error.
template <class Checks>
auto checked_on(MPI_Comm communicator, Checks checks) {
  const resolvent_context host = joined(Context::cpu(1), communicator, mpi::Transport::automatic);
  return host.together([&] { return checks(*host.ranks); });
}

mpi::Transport transport_named(const char* name) {
  using enum mpi::Transport;
  if (name == nullptr || *name == 0) return automatic;
  for (const mpi::Transport transport : {automatic, staged, gpu_aware, nccl, nvshmem}) {
    if (to_string(transport) == name) return transport;
  }
  throw InputError(fmt::format("transport is '{}', not auto, staged, gpu_aware, nccl or nvshmem", name));
}

/// A C program's own kernels are on the default stream, unless it says otherwise.
Context share_of_node(MPI_Comm communicator, std::optional<Device> device) {
  Context local = mpi::context(communicator, {.device = device}).local();
  if (local.device() != Device::gpu) return local;
  return Context::gpu_on_stream(
      nullptr, detail::place_in_job(communicator).rank % static_cast<int>(list_gpus().size()));
}

resolvent_context* create_on(MPI_Comm communicator, resolvent_device device, const char* transport,
                             resolvent_context** context) {
  const auto [named, way] = checked_on(communicator, [&](const Ranks& ranks) {
    required(context, "context");
    const std::pair choices(device_of(device), transport_named(transport));
    ranks.require_same("device", device);
    return choices;
  });
  return new resolvent_context(joined(share_of_node(communicator, named), communicator, way));
}

resolvent_context* join_on(MPI_Comm communicator, const resolvent_context* local, const char* transport,
                           resolvent_context** context) {
  const mpi::Transport way = checked_on(communicator, [&](const Ranks& /*ranks*/) {
    required(context, "context");
    required(local, "local");
    return transport_named(transport);
  });
  return new resolvent_context(joined(local->context.local(), communicator, way));
}

/// MPI_Comm_f2c ends the process unless MPI runs, so mpi::join is left to name that cause.
MPI_Comm from_fortran(MPI_Fint handle) {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0) return MPI_COMM_NULL;
  MPI_Comm communicator = MPI_Comm_f2c(handle);
  if (communicator == MPI_Comm{})
    throw InputError(fmt::format("{} is not the handle of a communicator", handle));
  return communicator;
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_context_create_mpi(MPI_Comm communicator, resolvent_device device,
                                              const char* transport, resolvent_context** context) {
  return create(__func__, context, [&] { return create_on(communicator, device, transport, context); });
}

resolvent_status resolvent_context_join_mpi(MPI_Comm communicator, const resolvent_context* local,
                                            const char* transport, resolvent_context** context) {
  return create(__func__, context, [&] { return join_on(communicator, local, transport, context); });
}

resolvent_status resolvent_context_create_mpi_f(MPI_Fint communicator, resolvent_device device,
                                                const char* transport, resolvent_context** context) {
  return create(__func__, context,
                [&] { return create_on(from_fortran(communicator), device, transport, context); });
}

resolvent_status resolvent_context_join_mpi_f(MPI_Fint communicator, const resolvent_context* local,
                                              const char* transport, resolvent_context** context) {
  return create(__func__, context,
                [&] { return join_on(from_fortran(communicator), local, transport, context); });
}
