#pragma once

#include "factor/approximate_inverse.hpp"
#include "multigrid/hints.hpp"
#include "multigrid/scaled_cycle.hpp"
#include "resolvent/options.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// `-pc_type gamg`. It decides how much of the hierarchy outlives a change of values.
template <class V>
class Multigrid final : public ApproximateInverse<V> {
 public:
  /// The options and the hints must outlive it. The options' `reuse` may change.
  Multigrid(const SolverOptions& options, const Hints<V>& hints)
      : context_(hints.layout().context()), options_(options), hints_(hints) {}

  void set_values(const Csr<V>& matrix) override { set_blocks({matrix}); }
  /// The same on any number of ranks.
  void set_blocks(const SplitCsr<V>& matrix);
  void reserve(int columns) override;
  const Operator<V>& inverse() const override { return *cycle_; }
  bool updates_in_place() const override { return is_reserved_ && intended_reuse() != Reuse::rebuild; }
  std::string remark() const override;
  std::string describe() const override;

 private:
  Reuse intended_reuse() const;
  void rebuild(const SplitCsr<V>& matrix);
  template <class Use>
  auto with_whole_rows(const SplitCsr<V>& matrix, Use use) const;

  Context context_;
  const SolverOptions& options_;
  const Hints<V>& hints_;
  const HaloPlan no_ghosts_{{hints_.layout()}};
  std::optional<JoinedRows> joined_;
  std::unique_ptr<ScaledCycle<V>> cycle_;
  bool is_reserved_ = false;  ///< Until then, no graph holds the cycle.
  Reuse last_done_ = Reuse::rebuild;
  Index bytes_ = 0;
  double off_rank_share_ = 0;
};

}  // namespace resolvent::detail
