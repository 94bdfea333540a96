#include "factor/direct/host/memory_limit.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "factor/direct/panels.hpp"

namespace resolvent::detail::host {

/// Each line of the list is "number:controllers:group". Version 2 of the groups names no controllers, and
/// writes "max" where there is no limit. A group is also bound by those above it.
Index memory_limit(const std::filesystem::path& root) {
  Index least = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string number, controllers, name;
       std::getline(list, number, ':') && std::getline(list, controllers, ':') && std::getline(list, name);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(name)) {
      group /= part.relative_path();
      std::ifstream file(group / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (Index limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

void require_host_memory(const char* name, Index factor_bytes, Index work_bytes) {
  static const Index limit = memory_limit();
  if (factor_bytes + work_bytes <= limit) return;
  const std::string message = fmt::format(
      "out of host memory: {} needs {} for its factors and {} for its work, but the process can have {}",
      name, format_bytes(factor_bytes), format_bytes(work_bytes), format_bytes(limit));
  if ((factor_bytes + work_bytes) / 2 <= limit) throw FactorsDoNotFit(message);
  throw OutOfMemoryError(message);
}

}  // namespace resolvent::detail::host
