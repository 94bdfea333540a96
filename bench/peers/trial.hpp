#pragma once

// How the iterative peers are timed and reported.

#include <cuda_runtime.h>
#include <fmt/core.h>

#include <cstdio>
#include <string_view>

#include "backend/profile.hpp"

namespace resolvent::bench {

/// The wall time of `work` and of all that it leaves on the GPU, in ms.
template <class Work>
double milliseconds(Work work) {
  cudaDeviceSynchronize();
  const detail::Stopwatch stopwatch;
  work();
  cudaDeviceSynchronize();
  return 1e3 * stopwatch.seconds();
}

/// One set-up and solve, from a new solver.
struct Trial {
  double both_ms() const { return set_up_ms + solve_ms; }

  double set_up_ms = 0;
  double solve_ms = 0;
  int iterations = 0;
  double residual = 0;
};

/// Prints the quicker of two trials. One with a slow solve is not repeated, since warming up is little of it.
template <class Run>
void print_best_trial(std::string_view peer, std::string_view system, std::string_view settings, Run run) {
  constexpr double slow_ms = 2500;
  Trial best = run();
  if (best.solve_ms < slow_ms) {
    if (const Trial again = run(); again.both_ms() < best.both_ms()) best = again;
  }
  fmt::print("{} {} [{}] set-up {:.1f} solve {:.1f} both {:.1f} iterations {} residual {:.1e}\n", peer,
             system, settings, best.set_up_ms, best.solve_ms, best.both_ms(), best.iterations, best.residual);
  std::fflush(stdout);
}

}  // namespace resolvent::bench
