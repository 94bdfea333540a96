#include "core/ranks/communicator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/ranks/fault.hpp"
#include "core/ranks/global_sums.hpp"
#include "core/ranks/message_transport.hpp"

namespace resolvent::detail {

namespace {

struct IndexRange {
  Index least;
  Index greatest;

  IndexRange& operator+=(const IndexRange& other) {
    return *this = {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
};

}  // namespace

const Communicator& Communicator::alone() {
  static const Communicator one;
  return one;
}

Communicator::Communicator(std::shared_ptr<Backend> backend, std::unique_ptr<Network> network)
    : backend_(std::move(backend)),
      network_(std::move(network)),
      rank_(network_->rank()),
      size_(network_->size()),
      staged_(make_message_transport(*backend_, *this, Memory::host)) {}

Communicator::~Communicator() = default;

Index Communicator::max(Index value) const { return total(IndexRange{value, value}).greatest; }

Index Communicator::total_before(Index value) const {
  const std::vector<Index> values = all_gather(value);
  return std::accumulate(values.begin(), values.begin() + rank_, Index{0});
}

void Communicator::require_same(const char* what, Index value) const {
  if (const auto [least, greatest] = total(IndexRange{value, value}); least != greatest)
    throw InputError(fmt::format("{} differs between ranks: from {} to {}", what, least, greatest));
}

void Communicator::exchange(std::span<const Message> sends, std::span<const Message> receives,
                            const std::function<void()>& meanwhile) const {
  if (error_depth_ > 0) std::rethrow_exception(agreed_error_);
  agreed_error_ = nullptr;  // It was handled, and the same object may be thrown anew.
  try {
    network_->post(sends, receives);
    if (meanwhile) meanwhile();
    if (network_->complete(round_)) return;
  } catch (...) {
    fail();  // Here, while the messages' memory is still there.
  }
  throw_together(nullptr);
}

/// Recursive doubling among a power of two of the ranks, after the first few have paired up.
///
/// No rank finishes before all have begun, and then all will finish. So it ends a round: an error after it is
/// not one that could have interrupted it.
void Communicator::combine(std::span<std::byte> data, Join join) const {
  std::vector<std::max_align_t> scratch(data.size() / sizeof(std::max_align_t) + 1);
  const auto bytes = static_cast<Index>(data.size());
  const auto own_for = [&](int peer) { return std::array{Message{peer, data.data(), bytes}}; };
  const auto take_from = [&](int peer, std::span<const Message> sends) {
    exchange(sends, std::array{Message{peer, scratch.data(), bytes}});
    if (peer > rank_) return join(data.data(), scratch.data(), data.size());
    join(scratch.data(), data.data(), data.size());
    std::copy_n(reinterpret_cast<const std::byte*>(scratch.data()), bytes, data.begin());
  };

  const auto players = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  const int pairs = size_ - players;
  const bool is_paired = rank_ < 2 * pairs;
  if (is_paired && rank_ % 2 == 1) {
    exchange(own_for(rank_ - 1), {});
    exchange({}, own_for(rank_ - 1));
  } else {
    if (is_paired) take_from(rank_ + 1, {});
    const int player = is_paired ? rank_ / 2 : rank_ - pairs;
    for (int bit = 1; bit < players; bit *= 2) {
      const int peer = (player ^ bit) + std::min(player ^ bit, pairs);
      take_from(peer, own_for(peer));
    }
    if (is_paired) exchange(own_for(rank_ + 1), {});
  }
  ++round_;
}

void Communicator::gather_slots(std::span<std::byte> slots) const {
  if (is_alone()) return;
  const std::size_t width = slots.size() / size_;
  std::ranges::fill(slots.first(rank_ * width), std::byte{});
  std::ranges::fill(slots.subspan((rank_ + 1) * width), std::byte{});
  add_up(std::span(reinterpret_cast<unsigned char*>(slots.data()), slots.size()));
}

/// Down a binomial tree.
void Communicator::broadcast_bytes(std::span<std::byte> data, int root) const {
  const int place = (rank_ - root + size_) % size_;
  const auto message = [&](int other) {
    return std::array{Message{(other + root) % size_, data.data(), std::ssize(data)}};
  };
  for (int reach = 1; reach < size_; reach *= 2) {
    if (place >= reach && place < 2 * reach) exchange({}, message(place - reach));
    if (place < reach && place + reach < size_) exchange(message(place + reach), {});
  }
}

std::vector<Index> Communicator::bytes_expected(std::span<const Message> sends) const {
  std::vector<Index> outgoing(size_);
  std::vector<Index> incoming(size_);
  for (const Message& message : sends) outgoing[message.peer] = message.bytes;
  std::vector<Message> announced;
  std::vector<Message> awaited;
  for (int peer = 0; peer < size_; ++peer) {
    announced.push_back({peer, &outgoing[peer], sizeof(Index)});
    awaited.push_back({peer, &incoming[peer], sizeof(Index)});
  }
  exchange(announced, awaited);
  return incoming;
}

void Communicator::commit_to_stream() const {
  if (!is_in_step_ && transport().is_stream_ordered()) agree();
}

void Communicator::in_step(const std::function<void()>& work) const {
  if (is_alone()) return work();
  is_in_step_ = true;
  work();
  is_in_step_ = false;
}

const GlobalSums& Communicator::shared_sums() const {
  if (!shared_sums_)
    shared_sums_ = together([&] { return std::make_shared<GlobalSums>(*backend_, *this, shared_sum_bytes); });
  return *shared_sums_;
}

Communicator::Nesting::~Nesting() {
  if (ranks.error_depth_ == ranks.depth_--) ranks.error_depth_ = 0;
  if (ranks.depth_ == 0) ranks.agreed_error_ = nullptr;
}

void Communicator::fail() const {
  const std::exception_ptr error = std::current_exception();
  if (error_depth_ > 0 || error == agreed_error_) std::rethrow_exception(agreed_error_);
  network_->raise_alarm(round_);
  throw_together(error);
}

/// The error of the first rank that has one. It names that rank, unless all have the same.
void Communicator::throw_together(const std::exception_ptr& own) const {
  is_in_step_ = false;
  network_->settle();
  const Fault own_fault = own ? Fault::of(own) : Fault{};
  const int first = first_rank_where(own != nullptr);
  Fault fault{all_gather(own_fault.type)[first], own_fault.message};
  broadcast(fault.message, first);
  if (!all(own && own_fault.message == fault.message))
    fault.message = fmt::format("rank {}: {}", first, fault.message);
  const Index outermost = -max(-depth_);
  error_depth_ = depth_ > 0 ? static_cast<int>(std::max<Index>(outermost, 1)) : 0;
  agreed_error_ = own && own_fault.type.kind == Fault::Kind::foreign ? own : fault.exception();
  std::rethrow_exception(agreed_error_);
}

}  // namespace resolvent::detail
