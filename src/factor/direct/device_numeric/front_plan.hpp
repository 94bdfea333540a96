#pragma once

// Where an accelerator keeps the fronts, and which it works on together. A level is the fronts of one depth,
// so a contribution lasts for just two levels, and lies in memory that later factors will take.

#include "factor/direct/assembly_tree.hpp"
#include "factor/direct/device_numeric/tile_lists.hpp"

namespace resolvent::detail {

template <class S>
struct FrontLevel {
  /// A part of the arena. What delayed pivots push beyond its room gets memory of its own.
  struct Region {
    Index start = 0;
    Index room = 0;
    Buffer<S> spilled;
  };

  LocalIndex first = 0;
  LocalIndex end = 0;
  int blocks_in_window = 0;
  Region factors;
  Region work;
  Index start_of_contributions = 0;
  Index first_summed = -1;  ///< Negative until it is placed.
  Index summed = 0;
  double multiplications = 0;

  Buffer<FrontTile> small;
  Index small_fronts = 0;
  TileLists large;
};

/// The fronts are numbered breadth first from the roots, so that children are consecutive.
template <class S>
class FrontPlan {
 public:
  /// Throws OutOfMemoryError, with the size that the factors need.
  FrontPlan(Backend& backend, const std::vector<host::FrontShape>& shapes, host::Symmetry symmetry);

  /// The deepest first.
  std::vector<FrontLevel<S>>& levels() { return levels_; }
  const std::vector<FrontLevel<S>>& levels() const { return levels_; }
  const std::vector<DeviceFront<S>>& fronts() const { return fronts_; }
  const DeviceFront<S>* fronts_on_device() const { return fronts_on_device_.data(); }
  /// It changes whenever a level is placed anew.
  Index version() const { return version_; }

  /// Fits a level to the pivots that the one below has delayed, unless it fits already.
  void place(FrontLevel<S>& level, const std::vector<LocalIndex>& eliminated, Index first_summed);

 private:
  void number_by_depth(const std::vector<host::FrontShape>& shapes);
  void forecast(FrontLevel<S>& level, Index& factors);
  Index lay_out_arena(const std::vector<Index>& contributions);
  Index factor_values(const DeviceFront<S>& front) const { return sides_ * front.trapezoid(); }
  Index work_values(const FrontLevel<S>& level, const DeviceFront<S>& front) const;
  template <class Size>
  void share_out(typename FrontLevel<S>::Region& region, std::span<DeviceFront<S>> fronts,
                 S* DeviceFront<S>::*place, Size size_of);

  Backend& backend_;
  bool is_definite_;
  int sides_;
  std::vector<DeviceFront<S>> fronts_;
  std::vector<FrontLevel<S>> levels_;
  Buffer<DeviceFront<S>> fronts_on_device_;
  Buffer<S> arena_;
  Index version_ = 0;
};

}  // namespace resolvent::detail
