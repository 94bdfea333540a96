#pragma once

// Many programs drop a matrix's zeros, or clear the rows of fixed unknowns, and so leave holes in its blocks.

#include <optional>

#include "multigrid/coarsening/owned_csr.hpp"

namespace resolvent::detail {

/// 2 or 3 if the values and most of the pattern show displacements along so many axes, and else 1. It samples
/// each rank's local block. Collective, and blocks.
template <class V>
int axes_of_displacements(Backend& backend, const Communicator& ranks, const Csr<V>& local);

/// A pattern with zeros in the holes of its blocks.
class PaddedBlocks {
 public:
  /// Nothing if no rank's blocks have holes, or if they are mostly holes. A row must not repeat a column.
  /// Collective, and blocks.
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
