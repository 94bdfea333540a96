#include "backend/profile.hpp"

#include <algorithm>
#include <exception>

#include "backend/backend.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

void add_difference(Copies& total, Copies now, Copies before) {
  total.count += now.count - before.count;
  total.bytes += now.bytes - before.bytes;
}

}  // namespace

Profile::Profile(Backend& backend) : backend_(backend), start_(mark()) {}

Profile::Mark Profile::mark() {
  backend_.wait();
  return {.counters = backend_.counters(), .cost = cost_};
}

LogEntry& Profile::entry(const char* operation) {
  const auto found = std::ranges::find(log_.entries, operation, &LogEntry::operation);
  return found != log_.entries.end() ? *found : log_.entries.emplace_back(LogEntry{.operation = operation});
}

void Profile::add_since(const Mark& start, LogEntry& totals) {
  const Mark now = mark();
  ++totals.calls;
  totals.seconds += start.since.seconds();
  totals.flops += now.cost.flops - start.cost.flops;
  totals.bytes += now.cost.bytes - start.cost.bytes;
  add_difference(totals.to_device, now.counters.to_device, start.counters.to_device);
  add_difference(totals.to_host, now.counters.to_host, start.counters.to_host);
}

Profile::Mark Profile::open(const char* operation) {
  entry(operation);
  return mark();
}

void Profile::close(const char* operation, const Mark& start, Cost cost) {
  cost_.flops += cost.flops;
  cost_.bytes += cost.bytes;
  add_since(start, entry(operation));
}

Log Profile::finish() {
  log_.total.operation = "total";
  add_since(start_, log_.total);
  return std::move(log_);
}

Timed::Timed(Backend& backend, const char* operation, Cost cost)
    : backend_(backend), operation_(operation), cost_(cost) {
  if (!backend.profile) return;
  start_ = backend.profile->open(operation);
  backend.open_range(operation);
}

Timed::~Timed() {
  if (!start_) return;
  try {
    // An operation that was refused has not done its work.
    const Cost done = std::uncaught_exceptions() == 0 ? cost_ : Cost{};
    if (backend_.profile) backend_.profile->close(operation_, *start_, done);
  } catch (const Error&) {
    // A device that has failed stays failed, so the next wait reports it.
  }
  backend_.close_range();
}

}  // namespace resolvent::detail
