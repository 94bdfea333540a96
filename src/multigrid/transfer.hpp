#pragma once

#include "multigrid/level_matrix.hpp"
#include "multigrid/owned_csr.hpp"
#include "multigrid/precision.hpp"
#include "multigrid/rescale.hpp"

namespace resolvent::detail {

/// P = F T and R = (F′ T)ᴴ. With no F′, R is Pᴴ; and with no F either, P is T.
template <class L>
struct TransferSmoothers {
  std::optional<OwnedCsr<L>> of_prolongator;
  std::optional<OwnedCsr<L>> of_restrictor;
};

/// Between a level and the next coarser one: P, R, and the pattern of R S P.
template <class V, class L>
class Transfer {
 public:
  /// The smoothers are dropped if they would make the coarse matrix larger than the limit. Blocks.
  Transfer(Context context, const Pattern& fine, OwnedCsr<L> tentative, TransferSmoothers<L> smoothers,
           Index most_entries);

  const Pattern& coarse_pattern() const { return r_a_p_->pattern(); }
  /// The values of R S P. Blocks.
  Buffer<V> coarse_values(const Csr<V>& fine, const LevelScaling<L>& scaling);
  /// Frees the pattern of S P, which coarse_values() then finds again.
  void save_memory() { a_p_.reset(); }

  bool is_smoothed() const { return smoothed_.has_value(); }
  const LevelMatrix<L>& prolongator() const { return *prolongator_; }
  const LevelMatrix<L>& restrictor() const { return *restrictor_; }

 private:
  bool find_patterns(const Pattern& fine, const Csr<L>& p, Index most_entries);

  Context context_;
  std::optional<PatternOfProduct> smoothed_;
  Buffer<L> smoothed_values_;
  std::optional<OwnedCsr<L>> unsmoothed_;
  std::optional<OwnedCsr<L>> r_;
  std::optional<PatternOfProduct> a_p_;
  std::optional<PatternOfProduct> r_a_p_;
  std::optional<LevelMatrix<L>> prolongator_;
  std::optional<LevelMatrix<L>> restrictor_;
};

}  // namespace resolvent::detail
