#pragma once

#include <functional>
#include <memory>

#include "commands.hpp"
#include "ranks/mpi_world.hpp"

namespace resolvent::cli {

/// The processes that run one command: this one alone, or those that a launcher started.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  /// Starts MPI if there are several. Throws InputError if they cannot work together.
  void join();

  /// Runs each rank's work, and gives all one status: that of the first rank that threw, which prints its
  /// message, or else the worst.
  ExitStatus run(const std::function<ExitStatus()>& work) const;

  /// A context on all of them. Empty if this process is alone, and no transport is to be tried out.
  std::optional<Context> shared_context(std::optional<Device> device, const std::string& transport);

 private:
  std::unique_ptr<MpiWorld> mpi_;
};

}  // namespace resolvent::cli
