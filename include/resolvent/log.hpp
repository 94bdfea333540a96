#pragma once

#include <string>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent {

struct Copies {
  Index count = 0;
  Index bytes = 0;
};

struct Counters {
  Copies to_device;
  Copies to_host;  ///< Of arrays and solver statuses. The scalar that a dot or norm returns is not a copy.
  Index waits = 0;
  Index allocations = 0;   ///< Requests for device memory, whether or not the pool could serve them.
  Index bytes_in_use = 0;  ///< Of device memory.
  Index peak_bytes_in_use = 0;
  // A graph's replays add to neither of these.
  Copies halo_messages;  ///< That this rank sent.
  Index reductions = 0;  ///< Across ranks, within iterations.
};

/// The totals of one kind of operation. They include the operations that it calls.
struct LogEntry {
  std::string operation;
  Index calls = 0;
  double seconds = 0;
  double flops = 0;
  double bytes = 0;  ///< What the operation must read and write, at the least.
  Copies to_device;
  Copies to_host;
};

struct Log {
  std::vector<LogEntry> entries;  ///< In order of first use.
  LogEntry total;  ///< From start to stop, with the copies that guards made between operations.
};

/// The table that `-log_view` prints.
std::string to_string(const Log& log);

}  // namespace resolvent
