#pragma once

#include "multigrid/product/update.hpp"
#include "sparse/derived/dense_blocks.hpp"

namespace resolvent::detail {

/// A level's matrix as dense blocks of 2 × 2 or 3 × 3, with one index to a block and no padding, however
/// uneven its rows are. Larger blocks are cut into these.
template <class V>
class LevelBlocks {
 public:
  /// Nothing unless the pattern has the blocks that are expected, and they can be cut so. Blocks.
  static std::optional<LevelBlocks> make(Backend& backend, const Pattern& pattern, BlockShape expected);

  void copy_values(const V* values) const;
  void step(Columns<const V> x, const Update<V>& update, StopFlags stopped) const;

 private:
  LevelBlocks(Backend& backend, BlockGraph graph, int size);

  Backend* backend_;
  BlockGraph graph_;
  int size_;
  int lane_bits_ = 0;
  Buffer<V> planes_;
};

}  // namespace resolvent::detail
