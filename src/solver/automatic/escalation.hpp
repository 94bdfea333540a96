#pragma once

#include "core/buffer.hpp"
#include "solver/automatic/planner.hpp"
#include "solver/check/diagnosis.hpp"

namespace resolvent::detail {

/// One right-hand side's way up the planner: its report, and its best x.
///
/// An attempt that does not resume starts where the first did, so that a huge x from failed factors spoils no
/// other.
template <class V>
class Escalation {
 public:
  /// `guess` is a copy of the x that it starts from, or null for zero. It must outlive this.
  Escalation(Backend& backend, V* x, Index size, const V* guess)
      : backend_(backend), x_(x), size_(size), guess_(guess) {}

  /// Whether another attempt could help.
  bool is_open() const { return is_open_; }
  Index iterations() const { return iterations_; }

  /// Takes the report of an attempt, as it would be had the user named the candidate. The outcome is
  /// provisional if it has few digits and stronger factors are left, which must do better to replace it.
  void record(const Candidate& candidate, const Report& report, const Verdict& verdict, Diagnosis diagnosis,
              bool is_provisional);
  bool has_provisional_success() const { return best_ && best_->converged(); }
  /// Before another attempt: saves x if it is the best, and gives it the value to start from.
  void prepare_for(const Candidate& candidate);
  /// In place of another attempt, whose set-up the user stopped.
  void interrupt() {
    if (is_open_ && !last_.converged()) last_.reason = StopReason::interrupted;
  }
  /// Leaves the best x. Without a choice, the report lists no attempts.
  Report finish(bool had_choice);

 private:
  void load(const V* from) const;

  Backend& backend_;
  V* x_;
  Index size_;
  const V* guess_;
  bool is_open_ = true;
  Index iterations_ = 0;
  std::vector<Attempt> attempts_;
  Report last_;
  Diagnosis diagnosis_;

  Buffer<V> best_x_;  // Empty while the start is the best.
  std::optional<Report> best_;
  double best_residual_ = 0;  // These two are the verdicts' worst residuals.
  double last_residual_ = 0;
  double first_relative_residual_ = 0;
};

}  // namespace resolvent::detail
