#pragma once

#include <optional>

namespace resolvent::cli {

/// What a launcher such as mpirun says in the environment, so that MPI need not be started to find out.
struct Launch {
  int rank = 0;
  int ranks = 1;
};

/// Empty if the program was started directly.
std::optional<Launch> launch();

/// The one that prints.
inline bool is_first_rank() { return launch().value_or(Launch{}).rank == 0; }

}  // namespace resolvent::cli
