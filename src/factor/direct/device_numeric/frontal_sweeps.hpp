#pragma once

#include "factor/direct/device_numeric/frontal_factors.hpp"
#include "factor/direct/device_numeric/sweep_kernels.hpp"
#include "factor/direct/substitution.hpp"

namespace resolvent::detail {

/// What all solves with an accelerator's factors share. The factors must outlive it.
template <class S>
class SweepSchedule {
 public:
  /// The factors must have been computed. Blocks.
  SweepSchedule(Backend& backend, const FrontalFactors<S>& factors);

  /// Takes up new factors. Returns whether the sweeps that it has made still serve.
  bool follow_factors();

  /// Their unknowns are in the order of the labels. The schedule must outlive them.
  std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const;

 private:
  class Sweeps;

  std::vector<SweepTile> list_tiles(bool is_forward) const;

  Backend& backend_;
  const FrontalFactors<S>& factors_;
  Index plan_version_ = -1;
  Buffer<Index> slot_offsets_;
  Buffer<Index> border_slots_;
  Buffer<SweepTile> tiles_;
  Index forward_tiles_ = 0;
  Index backward_tiles_ = 0;
  Index room_for_summed_ = 0;
};

}  // namespace resolvent::detail
