// resolvent._mpi: an extension of its own, so that importing resolvent never loads MPI.

#include "resolvent/mpi.hpp"

#include <nanobind/stl/string_view.h>

#include "resolvent/error.hpp"
#include "shared_context.hpp"

namespace resolvent::python {

namespace {

#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

mpi::Transport transport_named(std::string_view name) {
  using enum mpi::Transport;
  for (const mpi::Transport transport : {automatic, staged, gpu_aware, nccl, nvshmem}) {
    if (to_string(transport) == name) return transport;
  }
  throw InputError("the transport must be auto, staged, gpu_aware, nccl or nvshmem, not " +
                   std::string(name));
}

/// A communicator's Fortran handle is a plain integer in every MPI, so mpi4py's headers are not needed.
Ranks join(const ContextHandle& local, MPI_Fint communicator, std::string_view transport) {
  int has_begun = 0;
  MPI_Initialized(&has_begun);
  if (has_begun == 0)
    throw DeviceError("mpi4py has not started the MPI library that Resolvent was built with");
  return {local, [&](const Context& own) {
            return mpi::join(own, MPI_Comm_f2c(communicator), transport_named(transport));
          }};
}

}  // namespace

}  // namespace resolvent::python

NB_MODULE(_mpi, module) {
  module.attr("is_open_mpi") = resolvent::python::is_open_mpi;
  module.def("join", resolvent::python::join);
}
