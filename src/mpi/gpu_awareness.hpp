#pragma once

#include <optional>

namespace resolvent::detail {

/// Whether MPI is known to take the memory of this build's GPUs, so that it may be given some unasked. Call
/// these after MPI_Init.
bool is_mpi_surely_gpu_aware();

/// Whether it says that it does, which is enough where the user asks for it.
bool does_mpi_claim_gpu_awareness();

/// One of the running library's switches, read through MPI's tool interface. Empty if it has no such switch.
std::optional<bool> read_mpi_switch(const char* name);

}  // namespace resolvent::detail
