#pragma once

// Where an accelerator keeps the fronts, and which it works on together. A level is the fronts of one depth,
// so a contribution lasts for just two levels, and lies in memory that later factors will take.

#include "factor/direct/device_numeric/arena_layout.hpp"
#include "factor/direct/device_numeric/tile_lists.hpp"
#include "factor/direct/front_shapes.hpp"

namespace resolvent::detail {

struct FrontBatch : BatchLayout {
  TileRange small{};      ///< A tile for each small front.
  TileRange stretches{};  ///< A tile for each stretch of a large front's columns.
};

template <class S>
struct FrontLevel {
  LocalIndex first = 0;
  LocalIndex end = 0;
  int blocks_in_window = 0;
  Index first_summed = -1;  ///< Negative until it is placed.
  Index summed = 0;
  Index start_of_factors = 0;  ///< In the arena.
  Index end_of_factors = 0;
  Buffer<S> spilled;          ///< The factors that delayed pivots have pushed out of the arena.
  Index forecast_values = 0;  ///< Of its factors.
  Index values = 0;
  double multiplications = 0;

  std::vector<FrontBatch> batches;  ///< In the order of their assembly.
  Buffer<FrontTile> tiles_of_batches;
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

  /// Gives a level's fronts the pivots that the one below has delayed.
  void take_delays(FrontLevel<S>& level, const std::vector<LocalIndex>& eliminated);
  /// Finds memory for a level, unless it still fits where it was.
  void place(FrontLevel<S>& level, Index first_summed);

  /// Memory for use between two factorisations, where the contributions were. If that is too small it is
  /// allocated, and the buffer owns it.
  template <class Item>
  Item* scratch(Index count, Buffer<Item>& otherwise) const {
    if (count * Index{sizeof(Item)} <= (arena_.size() - end_of_factors_) * Index{sizeof(S)})
      return reinterpret_cast<Item*>(arena_.data() + end_of_factors_);
    otherwise = Buffer<Item>(backend_, count);
    return otherwise.data();
  }

 private:
  void number_by_depth(const std::vector<host::FrontShape>& shapes);
  std::vector<FrontTotals> forecast();
  void adopt(const ArenaLayout& layout);
  void find_room(FrontLevel<S>& level);
  void list_tiles(FrontLevel<S>& level);
  Index factor_values(const DeviceFront<S>& front) const { return sides_ * front.trapezoid(); }
  Index work_values(const FrontLevel<S>& level, const DeviceFront<S>& front) const;
  template <class Size>
  Index fill(const BatchLayout& batch, Index& start, Index limit, S* DeviceFront<S>::*place, Size size_of);
  template <class Size>
  void spill(const FrontLevel<S>& level, Buffer<S>& memory, Index values, S* DeviceFront<S>::*place,
             Size size_of);

  Backend& backend_;
  bool is_definite_;
  int sides_;
  std::vector<DeviceFront<S>> fronts_;
  std::vector<FrontLevel<S>> levels_;
  Buffer<DeviceFront<S>> fronts_on_device_;
  Buffer<S> arena_;
  Buffer<S> spilled_work_;  // Of any level.
  Index end_of_factors_ = 0;
  Index version_ = 0;
};

}  // namespace resolvent::detail
