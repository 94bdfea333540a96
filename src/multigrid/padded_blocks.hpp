#pragma once

// Many programs drop a matrix's zeros, or clear the rows of fixed unknowns, and so leave holes in its blocks.

#include <optional>

#include "multigrid/coarsening/owned_csr.hpp"

namespace resolvent::detail {

struct SolidNodes {
  int axes = 1;            ///< 1 if the matrix does not look like a solid's.
  bool are_split = false;  ///< Between ranks.
};

/// Whether the values and most of the pattern show displacements along 2 or 3 axes. It samples each rank's
/// local block. Collective, and blocks.
template <class V>
SolidNodes find_solid_nodes(Backend& backend, const Communicator& ranks, const Csr<V>& local);

/// A sorted pattern with zeros in the holes of its blocks.
class PaddedBlocks {
 public:
  /// Nothing if all ranks' blocks are full and in order, if they are mostly holes, or if a row repeats a
  /// column. Collective, and blocks.
  static std::optional<PaddedBlocks> of(const Context& context, const Pattern& matrix, int block);

  Pattern pattern() const {
    return {offsets_.size() - 1, cols_, columns_.size(), offsets_.data(), columns_.data()};
  }
  template <class V>
  Buffer<V> values(const Csr<V>& matrix) const;

 private:
  PaddedBlocks(Backend& backend, const Pattern& graph, int block);

  Backend* backend_;
  Index cols_;
  Buffer<Index> offsets_;
  Buffer<LocalIndex> columns_;
};

}  // namespace resolvent::detail
