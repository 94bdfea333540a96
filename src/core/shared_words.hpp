#pragma once

#include "core/in_turn.hpp"

namespace resolvent::detail {

/// Where teams that run at the same time post values for each other. Each 32 bits travel in one word with the
/// number of their edition, so a value is its own flag, and no fence is needed. The words start as zeros, and
/// the editions at 1. An edition may replace the last only once all have read that.
template <class Value>
struct SharedWords {
  using Edition = std::uint32_t;
  static constexpr int parts = sizeof(Value) / sizeof(std::uint32_t);

  std::uint64_t* words;  ///< `parts` arrays, each with a word for every place.
  int places;

  struct Reading {
    Value value;
    bool has_arrived;
  };

  RV_KERNEL void post(Index place, Edition edition, const Value& value) const {
    std::uint32_t bits[parts];  // NOLINT(*-c-arrays): std::array's members are not GPU code.
    memcpy(bits, &value, sizeof value);
    RV_UNROLL
    for (int k = 0; k < parts; ++k)
      publish(words + k * places + place, std::uint64_t{edition} << 32 | bits[k]);
  }

  RV_KERNEL Reading read(int place, Edition edition) const {
    std::uint32_t bits[parts];  // NOLINT(*-c-arrays)
    Edition differences = 0;
    RV_UNROLL
    for (int k = 0; k < parts; ++k) {
      const std::uint64_t word = load_published(words + k * places + place);
      bits[k] = static_cast<std::uint32_t>(word);
      differences |= static_cast<Edition>(word >> 32) ^ edition;
    }
    Reading reading{{}, differences == 0};
#ifndef RV_ON_GPU
    if (!reading.has_arrived) memset(bits, 0xff, sizeof bits);  // A GPU would hang; a NaN shows in the tests.
#endif
    memcpy(static_cast<void*>(&reading.value), bits, sizeof bits);
    return reading;
  }

  /// Posts the sum of what the team's threads hold.
  template <class Team>
  RV_KERNEL void post_sum(Team team, Edition edition, const Value& own) const {
    const Value sum = team.sum(own);
    if (team.leads()) post(team.index(), edition, sum);
  }

  /// Waits for all teams' sums, and adds them up, to the same bits in every thread.
  template <class Team>
  RV_KERNEL Value total(Team team, Edition edition) const {
    Reading own{};
#ifdef RV_ON_GPU
    if (const auto place = static_cast<int>(threadIdx.x); place < team.count())
      keep_trying([&] { return (own = read(place, edition)).has_arrived; });
#else
    for (int place = 0; place < team.count(); ++place) own.value += read(place, edition).value;
#endif
    return team.sum(own.value);
  }
};

}  // namespace resolvent::detail
