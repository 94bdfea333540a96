#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/ranks/network.hpp"
#include "core/ranks/transport.hpp"
#include "resolvent/log.hpp"

namespace resolvent::detail {

class Backend;
class GlobalSums;

/// A context's ranks, and what they do together on the host. Every call is collective and blocks. Values are
/// trivially copyable.
///
/// A rank that fails inside together() raises an alarm, which ends whatever the others are waiting for. So
/// code between collectives may throw freely. Code that catches must first have called agree(), and must
/// catch from a together() of its own. If a user's callback catches an error that was raised further out,
/// every collective throws it again until it has got there.
class Communicator {
 public:
  /// One rank with no network, on which every call returns at once.
  static const Communicator& alone();

  Communicator() = default;
  Communicator(std::shared_ptr<Backend> backend, std::unique_ptr<Network> network);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  bool is_alone() const { return !network_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Runs each rank's work. If any throws, all throw the same error.
  template <class Work>
  auto together(Work work) const {
    if (is_alone()) return work();
    const Nesting nesting(*this);
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        agree();
      } else {
        auto result = work();
        agree();
        return result;
      }
    } catch (...) {
      fail();
    }
  }

  /// Returns once all ranks have come this far without an error.
  void agree() const { all(true); }
  bool all(bool holds) const { return total(holds ? 0 : 1) == 0; }
  bool any(bool holds) const { return !all(!holds); }
  Index max(Index value) const;
  /// The first rank for which it holds, or size() if there is none.
  int first_rank_where(bool holds) const { return size_ - static_cast<int>(max(holds ? size_ - rank_ : 0)); }
  /// The sum over the ranks before this one.
  Index total_before(Index value) const;
  /// Throws InputError unless all ranks have the same value: "what differs between ranks: …".
  void require_same(const char* what, Index value) const;

  /// The ranks' sums joined by `+=`, in their order, to the same bits on each.
  template <class Sum>
  Sum total(Sum sum) const {
    add_up(std::span(&sum, 1));
    return sum;
  }

  /// The same for each entry, in place.
  template <class Sum>
  void add_up(std::span<Sum> sums) const {
    if (is_alone()) return;
    combine(std::as_writable_bytes(sums), [](void* left, const void* right, std::size_t bytes) {
      for (std::size_t k = 0; k < bytes / sizeof(Sum); ++k)
        static_cast<Sum*>(left)[k] += static_cast<const Sum*>(right)[k];
    });
  }

  template <class Value>
  std::vector<Value> all_gather(const Value& own) const {
    std::vector<Value> values(size_, own);
    gather_slots(std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Gives every rank the root's string or vector.
  template <class Container>
  void broadcast(Container& values, int root) const {
    if (is_alone()) return;
    values.resize(total(rank_ == root ? std::ssize(values) : 0));
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// Sends each rank its list, and returns the list from each.
  template <class Value>
  std::vector<std::vector<Value>> all_to_all(std::vector<std::vector<Value>> lists) const {
    if (is_alone()) return lists;
    const std::vector<Message> sends = messages_of(lists);
    std::vector<std::vector<Value>> received;
    for (const Index bytes : bytes_expected(sends)) received.emplace_back(bytes / sizeof(Value));
    exchange(sends, messages_of(received));
    return received;
  }

  /// Only the ranks named take part. `meanwhile` runs while the messages are under way.
  void exchange(std::span<const Message> sends, std::span<const Message> receives,
                const std::function<void()>& meanwhile = {}) const;

  // Device data. None of this is for a rank that is alone.

  /// Until one is set, it is the staged one.
  void set_transport(std::unique_ptr<Transport> transport) { transport_ = std::move(transport); }
  Transport& transport() const { return transport_ ? *transport_ : *staged_; }
  /// For exchanges that are made only once.
  Transport& staged() const { return *staged_; }

  /// Work on the stream cannot be called off, so call this before giving the transport any: it makes sure
  /// that all ranks will.
  void commit_to_stream() const;
  /// Runs work that throws on no rank, just after a collective, with no need for that.
  void in_step(const std::function<void()>& work) const;

  /// For sums that are read at once, of up to so many bytes. The first call is collective.
  const GlobalSums& shared_sums() const;
  static constexpr Index shared_sum_bytes = 256;

  mutable Copies halo_messages;
  mutable Index reductions = 0;

 private:
  struct Nesting {
    explicit Nesting(const Communicator& of) : ranks(of) { ++ranks.depth_; }
    ~Nesting();
    const Communicator& ranks;
  };

  using Join = void (*)(void* left, const void* right, std::size_t bytes);

  template <class Value>
  static std::vector<Message> messages_of(std::vector<std::vector<Value>>& lists) {
    std::vector<Message> messages;
    for (int peer = 0; std::vector<Value> & list : lists) {
      if (!list.empty()) messages.push_back({peer, list.data(), std::ssize(list) * Index{sizeof(Value)}});
      ++peer;
    }
    return messages;
  }

  void combine(std::span<std::byte> data, Join join) const;
  void gather_slots(std::span<std::byte> slots) const;
  void broadcast_bytes(std::span<std::byte> data, int root) const;
  std::vector<Index> bytes_expected(std::span<const Message> sends) const;

  /// Call it from a handler.
  [[noreturn]] void fail() const;
  [[noreturn]] void throw_together(const std::exception_ptr& own) const;

  std::shared_ptr<Backend> backend_;
  std::unique_ptr<Network> network_;
  int rank_ = 0;
  int size_ = 1;
  std::unique_ptr<Transport> staged_;
  std::unique_ptr<Transport> transport_;
  mutable Index round_ = 0;
  mutable bool is_in_step_ = false;
  mutable int depth_ = 0;        // How many calls of together() are open.
  mutable int error_depth_ = 0;  // That of the one which the agreed error has yet to leave, or 0.
  mutable std::exception_ptr agreed_error_;
  mutable std::shared_ptr<const GlobalSums> shared_sums_;
};

}  // namespace resolvent::detail
