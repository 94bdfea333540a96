/* Contexts on several ranks, for C99 and later. Link libresolvent_mpi (Resolvent::mpi) beside libresolvent.
 * resolvent_mpi.f90 has the same for Fortran.
 *
 * All ranks of the communicator call these, after MPI_Init. The context works on a copy of the communicator.
 * `transport` says how halos and sums travel: "staged", "gpu_aware", "nccl" or "nvshmem". With NULL, "" or
 * "auto" it is chosen. */

#ifndef RESOLVENT_RESOLVENT_MPI_H
#define RESOLVENT_RESOLVENT_MPI_H

#include <mpi.h>

#include "resolvent/resolvent.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The ranks of a node take its GPUs in turn. Each makes its GPU the thread's current one, and works on the
 * default stream. RESOLVENT_DEVICE_AUTO is the GPU if every rank has one, else the CPU. */
resolvent_status resolvent_context_create_mpi(MPI_Comm communicator, resolvent_device device,
                                              const char* transport, resolvent_context** context);
/* The same, where each rank has chosen its GPU and its stream with resolvent_context_create. */
resolvent_status resolvent_context_join_mpi(MPI_Comm communicator, const resolvent_context* local,
                                            const char* transport, resolvent_context** context);

/* Both again, for the handle of a communicator that Fortran made. */
resolvent_status resolvent_context_create_mpi_f(MPI_Fint communicator, resolvent_device device,
                                                const char* transport, resolvent_context** context);
resolvent_status resolvent_context_join_mpi_f(MPI_Fint communicator, const resolvent_context* local,
                                              const char* transport, resolvent_context** context);

#ifdef __cplusplus
}
#endif

#endif
