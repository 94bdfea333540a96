#pragma once

#include <string>

#include "core/ranks/communicator.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

/// Runs work that involves no other rank. If it throws a Kind on any, all throw the first of those, which
/// then names no rank: a fault in a file is no rank's own. Collective.
template <class Kind = FileError, class Work>
void with_same_error(const Communicator& ranks, Work work) {
  if (ranks.is_alone()) return work();
  std::string message;
  try {
    work();
  } catch (const Kind& error) {
    message = error.what();
  }
  const int first = ranks.first_rank_where(!message.empty());
  if (first == ranks.size()) return;
  ranks.broadcast(message, first);
  ranks.agree();
  throw Kind(message);
}

/// The same for work that only the first rank does.
template <class Kind = FileError, class Work>
void on_first_rank(const Communicator& ranks, Work work) {
  with_same_error<Kind>(ranks, [&] {
    if (ranks.rank() == 0) work();
  });
}

}  // namespace resolvent::detail
