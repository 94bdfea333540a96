#pragma once

#include <optional>

#include "multigrid/coarsening/owned_csr.hpp"
#include "sparse/derived/dense_blocks.hpp"

namespace resolvent::detail {

/// Sums over a matrix's blocks, which need not be dense: the product of the rows of each node as one, and a 1
/// from each column to its node.
class NodeSums {
 public:
  /// Blocks.
  NodeSums(const Context& context, const Pattern& matrix, int block);

  /// Its rows are sorted.
  const Pattern& pattern() const { return product_->pattern(); }
  Buffer<float> values(const float* entries) const {
    return product_->values<float>({joined_rows_, entries}, to_nodes_.view());
  }

 private:
  Buffer<Index> node_offsets_;
  Pattern joined_rows_;
  OwnedCsr<float> to_nodes_;
  std::optional<PatternOfProduct> product_;
};

/// What a coupling depends on, besides the matrix.
template <class R>
struct CouplingRule {
  const R* scales;  ///< For each column.
  int block;
  /// Whether an entry with the diagonal's sign is weak however large, as in Ruge and Stüben's method. Its
  /// coupling is then negative.
  bool is_signed = false;
  /// For each column, 1 if its node has a dense row or column, and else 0. Null if none has. It is an
  /// aggregate of its own, or all its neighbours would be within two steps of each other.
  const float* is_dense = nullptr;
};

/// How strongly each node depends on each other. A node is `block` consecutive rows.
///
/// Row i's scale gᵢ takes the level back to the user's units, in which a material's jump shows. A coupling is
/// Σ |aᵢⱼ gⱼ / gᵢ|² over a block.
class Couplings {
 public:
  template <class V>
  Couplings(const Context& context, const Csr<V>& matrix, const CouplingRule<RealOf<V>>& rule);

  Backend& backend() const { return backend_; }
  int block() const { return block_; }
  bool has_dense_blocks() const { return of_blocks_.has_value(); }
  /// It has the order of the matrix's entries, or of its dense blocks. Otherwise its rows are sorted.
  const Csr<float>& graph() const { return graph_; }
  /// Each node's largest coupling to another; or infinity if its diagonal so dominates that smoothing is
  /// enough.
  const float* largest() const { return largest_.data(); }

 private:
  Backend& backend_;
  int block_;
  Buffer<float> values_;
  std::optional<BlockGraph> of_blocks_;
  std::optional<NodeSums> of_nodes_;
  Csr<float> graph_;
  Buffer<float> largest_;
};

/// The `is_dense` of a rank's own rows.
Buffer<float> mark_dense_nodes(Backend& backend, const Pattern& matrix, int block, Index longest_sparse);

inline constexpr LocalIndex no_aggregate = -1;

struct Aggregates {
  Index count = 0;
  Buffer<LocalIndex> of_node;  ///< They are numbered in the order of their roots.
};

/// The roots are a maximal set of nodes that lie more than `reach` strong couplings apart, which is 1 or 2.
/// Each other node joins the neighbour on which it depends most. No aggregate reaches onto another rank.
/// Blocks.
Aggregates aggregate(const Couplings& couplings, double threshold, int reach);

}  // namespace resolvent::detail
