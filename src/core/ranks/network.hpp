#pragma once

#include <span>

#include "resolvent/types.hpp"

namespace resolvent::detail {

struct Message {
  int peer;
  void* data;
  Index bytes;
};

/// What the library needs of MPI: messages between ranks, and a way to give them up.
///
/// An alarm belongs to a round. No rank is more than one round ahead of another.
class Network {
 public:
  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Starts the messages. Those between two ranks arrive in order. A rank may send to itself.
  virtual void post(std::span<const Message> sends, std::span<const Message> receives) = 0;
  /// Blocks until they are done. False if another rank raised the alarm in this round.
  virtual bool complete(Index round) = 0;

  virtual void raise_alarm(Index round) = 0;
  /// After an alarm, on all ranks: drops every message that is under way. Blocks.
  virtual void settle() = 0;
};

}  // namespace resolvent::detail
