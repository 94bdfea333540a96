#pragma once

// All that the program needs of MPI. It is in a module, which is loaded only under a launcher: MPI's
// libraries would add to the start of every other run.

#include <optional>
#include <string_view>
#include <vector>

#include "resolvent/context.hpp"

namespace resolvent::cli {

/// From MPI_Init to MPI_Finalize. Its calls are collective, but for ranks().
class MpiWorld {
 public:
  MpiWorld() = default;
  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;
  virtual ~MpiWorld() = default;

  virtual int ranks() const = 0;
  /// Each rank's number. It waits without keeping a core busy.
  virtual std::vector<int> gather(int own) const = 0;
  virtual Context context(std::optional<Device> device, std::string_view transport) const = 0;
};

/// The module's entry. The caller owns the result.
extern "C" MpiWorld* resolvent_start_mpi();

}  // namespace resolvent::cli
