#pragma once

#include "multigrid/coarsening/across_ranks.hpp"
#include "multigrid/precision.hpp"
#include "multigrid/product/level_matrix.hpp"
#include "multigrid/rescale.hpp"
#include "sparse/split/ghost_rows.hpp"

namespace resolvent::detail {

/// P = F T and R = (F′ T)ᴴ. With no F′, R is Pᴴ; and with no F either, P is T.
template <class L>
struct TransferSmoothers {
  std::optional<OwnedCsr<L>> of_prolongator;  ///< It has the fine matrix's ghosts.
  std::optional<OwnedCsr<L>> of_restrictor;
  std::optional<HaloPlan> restrictor_plan;
};

/// What lies on the two sides of a transfer.
struct TransferSides {
  Pattern fine;
  const HaloPlan& fine_plan;  ///< It must outlive the transfer.
  RowLayout coarse;
  int coarse_block;
  int fine_block;

  ProductBlocks of_fine_product() const { return {fine_block, fine_block, coarse_block}; }
  ProductBlocks of_coarse_product() const { return {coarse_block, fine_block, coarse_block}; }
};

/// Between a level and the next coarser one: P, R, and the pattern of R S P. All calls are collective.
template <class V, class L>
class Transfer {
 public:
  /// The smoothers are dropped if they would make the coarse matrix larger than the limit. Blocks.
  Transfer(const TransferSides& sides, OwnedCsr<L> tentative, TransferSmoothers<L> smoothers,
           Index most_entries);
  /// The identity, to the same rows on fewer ranks.
  explicit Transfer(const TransferSides& sides);

  const Pattern& coarse_pattern() const { return coarse_pattern_; }
  const HaloPlan& coarse_plan() const { return *coarse_plan_; }
  /// The values of R S P. Blocks.
  Buffer<V> coarse_values(const Csr<V>& fine, const LevelScaling<L>& scaling);
  /// Frees the pattern of S P, which coarse_values() then finds again.
  void save_memory() { a_p_.reset(); }

  void reserve(int columns) {
    prolongator_->reserve(columns);
    restrictor_->reserve(columns);
  }

  bool is_smoothed() const { return smoothed_.has_value(); }
  const LevelMatrix<L>& prolongator() const { return *prolongator_; }
  const LevelMatrix<L>& restrictor() const { return *restrictor_; }

 private:
  /// S P, with the ghost rows of P that it takes, and those of its own that R takes.
  struct FineProduct {
    GhostRows p;
    PatternOfProduct product;
    GhostRows with_ghosts;
  };

  std::optional<FineProduct> find_fine_product(const Pattern& p, Index most_entries) const;
  bool find_patterns(const Csr<L>& p, Index most_entries);
  void find_patterns_of_unsmoothed();

  TransferSides sides_;
  Context context_;
  std::optional<PatternOfProduct> smoothed_;
  Buffer<L> smoothed_values_;
  std::optional<OwnedCsr<L>> unsmoothed_;
  std::optional<HaloPlan> p_plan_;
  std::optional<OwnedRows<L>> r_;
  std::optional<FineProduct> a_p_;
  std::optional<PatternOfProduct> r_a_p_;
  Pattern coarse_pattern_;
  std::optional<HaloPlan> coarse_plan_;
  std::optional<LevelMatrix<L>> prolongator_;
  std::optional<LevelMatrix<L>> restrictor_;
};

}  // namespace resolvent::detail
