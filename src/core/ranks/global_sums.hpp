#pragma once

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

/// Finishes reductions across ranks, on the device. A kernel then finds one partial sum for each column, with
/// the same bits on every rank. On a rank that is alone, the partial sums pass through as they are.
///
/// A Sum here is made of doubles, which `+=` adds one by one.
class GlobalSums {
 public:
  /// With room for so many bytes of sums in one message. Collective.
  GlobalSums(Backend& backend, const Communicator& ranks, Index bytes);

  /// Puts this rank's sums in the next message, just after the last. The result is good from send() until
  /// the next add(). Sums that are global already stay as they are.
  template <class Sum>
  Partials<Sum> add(Partials<Sum> own, int columns) const {
    static_assert(sizeof(Sum) % sizeof(double) == 0);
    if (!adder_ || own.data == nullptr || holds(own.data)) return own;
    const double* totals =  // NOLINTNEXTLINE(bugprone-sizeof-expression): Sum may be one double.
        add_teams({reinterpret_cast<double*>(own.data), own.count}, columns, sizeof(Sum) / sizeof(double));
    return {reinterpret_cast<Sum*>(const_cast<double*>(totals)), 1};
  }

  /// Collective.
  void send() const;

  template <class Sum>
  Partials<Sum> operator()(Partials<Sum> own, int columns) const {
    const Partials<Sum> global = add(own, columns);
    send();
    return global;
  }

 private:
  bool holds(const void* sums) const;
  const double* add_teams(Partials<double> own, int columns, int width) const;

  Backend& backend_;
  const Communicator& ranks_;
  Index capacity_;
  std::unique_ptr<Adder> adder_;
  mutable Index filled_ = 0;
};

/// A warp adds up one double of one column's sums over the teams.
struct AddTeams {
  Partials<double> partials;
  int width;
  double* terms;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index term) const {
    const double* first = partials.data + term / width * partials.count * width + term % width;
    auto sums = warp.template per_lane<double>();
    warp.each([&](int lane) {
      for (int team = lane; team < partials.count; team += warp_size) sums[lane] += first[team * width];
    });
    warp.sum_groups(sums, warp_size);
    warp.each([&](int lane) {
      if (lane == 0) terms[term] = sums[lane];
    });
  }
};

}  // namespace resolvent::detail
