// Lets the child of a fork() use OpenMP.

#include <omp.h>
#include <pthread.h>

namespace resolvent::detail {

namespace {

/// A child inherits libgomp's record of the forking thread's workers, but not the workers, and would wait for
/// them for ever. So they are ended before a fork, and each process starts its own at its next parallel
/// region.
void end_openmp_workers() { omp_pause_resource_all(omp_pause_soft); }

[[maybe_unused]] const int openmp_fork_handler = pthread_atfork(end_openmp_workers, nullptr, nullptr);

}  // namespace

}  // namespace resolvent::detail
