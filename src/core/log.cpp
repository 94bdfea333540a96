#include "resolvent/log.hpp"

#include <fmt/core.h>

#include "backend/cpu/host_memory.hpp"

namespace resolvent {

namespace {

constexpr std::string_view row_format = "{:<28} {:>8} {:>11} {:>10} {:>9} {:>9} {:>20} {:>20}\n";

std::string copies_cell(Copies copies) {
  return copies.count == 0 ? "0" : fmt::format("{} ({})", copies.count, detail::format_bytes(copies.bytes));
}

std::string rate_cell(double amount, double seconds) {
  return amount > 0 && seconds > 0 ? fmt::format("{:.1f}", amount / seconds / 1e9) : "-";
}

std::string row(const LogEntry& entry) {
  return fmt::format(row_format, entry.operation, entry.calls, fmt::format("{:.3f}", entry.seconds * 1e3),
                     fmt::format("{:.2e}", entry.flops), rate_cell(entry.flops, entry.seconds),
                     rate_cell(entry.bytes, entry.seconds), copies_cell(entry.to_device),
                     copies_cell(entry.to_host));
}

}  // namespace

std::string to_string(const Log& log) {
  std::string table = fmt::format(row_format, "operation", "calls", "ms", "flops", "Gflop/s", "GB/s",
                                  "copies to device", "copies to host");
  for (const LogEntry& entry : log.entries) table += row(entry);
  return table + row(log.total);
}

}  // namespace resolvent
