#pragma once

// How device data travels between ranks during a solve. Whatever a transport makes is made collectively, may
// be destroyed by each rank on its own, and must not outlive it.

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// The items of a box that go to one rank, or come from it. That may be this rank.
struct Leg {
  int peer;
  Index first;
  Index count;
};

/// A rank's part in an exchange. Each list fills its box, and has at most one leg for a peer, none empty.
struct Route {
  std::vector<Leg> sends;
  std::vector<Leg> receives;

  Index sent() const { return sends.empty() ? 0 : sends.back().first + sends.back().count; }
  Index received() const { return receives.empty() ? 0 : receives.back().first + receives.back().count; }
  Route reversed() const { return {receives, sends}; }
};

/// A route with its two boxes. Kernels write the outbox, and read the inbox until the next exchange.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void* outbox() const = 0;
  virtual const void* inbox() const = 0;
  /// Moves items of this size, in stream order. What `meanwhile` launches uses neither box, and overlaps
  /// the move. Every rank calls it, even one with no legs.
  virtual void exchange(Index item_bytes, const std::function<void()>& meanwhile) = 0;
};

/// Adds up an array over the ranks, to the same bits on each. Kernels write the terms, and read the totals.
class Adder {
 public:
  virtual ~Adder() = default;

  /// Both are aligned to 16 bytes.
  virtual double* terms() const = 0;
  virtual const double* totals() const = 0;
  /// In stream order.
  virtual void add(Index count) = 0;
};

class Transport {
 public:
  virtual ~Transport() = default;

  virtual std::string_view name() const = 0;
  /// Whether exchanges and additions only put work on the stream, so that a graph can hold them.
  virtual bool is_stream_ordered() const = 0;

  virtual std::unique_ptr<Channel> open(const Route& route, Index most_item_bytes) = 0;
  virtual std::unique_ptr<Adder> make_adder(Index capacity) = 0;
  /// Zeroed device memory for this rank's part of a distributed object; or null, if any memory will do.
  virtual std::shared_ptr<void> allocate(Index /*bytes*/) { return nullptr; }
};

}  // namespace resolvent::detail
