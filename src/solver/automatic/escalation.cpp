#include "solver/automatic/escalation.hpp"

namespace resolvent::detail {

template <class V>
void Escalation<V>::load(const V* from) const {
  const Extent all{size_ * Index{sizeof(V)}};
  from != nullptr ? backend_.copy(x_, from, all, Direction::on_device) : backend_.zero(x_, all);
}

template <class V>
void Escalation<V>::record(const Candidate& candidate, const Report& report, const Verdict& verdict,
                           Diagnosis diagnosis, bool is_provisional) {
  iterations_ += report.iterations;
  const Attempt attempt{report.options,           candidate.why, report.reason, report.iterations,
                        report.relative_residual, report.detail};
  if (has_provisional_success() &&
      !(report.converged() &&
        report.estimated_error < std::min(best_->estimated_error.value_or(0), no_digit))) {
    attempts_.insert(attempts_.end() - 1, attempt);
    load(best_x_.data());
    last_ = *best_;
    // LDLᵀ follows Cholesky.
    is_open_ = report.reason == StopReason::indefinite_matrix ||
               (is_provisional && report.reason != StopReason::interrupted);
    return;
  }
  if (attempts_.empty()) {
    best_residual_ = verdict.first_worst_residual();
    first_relative_residual_ = verdict.first_relative_residual();
  }
  last_residual_ = verdict.worst_residual();
  last_ = report;
  attempts_.push_back(attempt);
  if (diagnosis.cause >= diagnosis_.cause) diagnosis_ = std::move(diagnosis);
  is_open_ = (is_provisional || !report.converged()) && report.reason != StopReason::interrupted &&
             report.reason != StopReason::iteration_limit && std::isfinite(first_relative_residual_) &&
             diagnosis_.cause != Diagnosis::Cause::no_solution;
}

template <class V>
void Escalation<V>::prepare_for(const Candidate& candidate) {
  if (last_residual_ < best_residual_ || last_.converged()) {
    if (best_x_.size() == 0) best_x_ = Buffer<V>(backend_, size_);
    backend_.copy(best_x_.data(), x_, {best_x_.bytes()}, Direction::on_device);
    best_ = last_;
    best_residual_ = last_residual_;
  }
  load(candidate.resumes && best_ ? best_x_.data() : guess_);
}

template <class V>
Report Escalation<V>::finish(bool had_choice) {
  Report report = last_;
  const bool takes_best =
      attempts_.size() > 1 || (had_choice && diagnosis_.cause >= Diagnosis::Cause::singular);
  if (!report.converged() && takes_best && !(last_residual_ <= best_residual_)) {
    load(best_ ? best_x_.data() : guess_);
    report = best_.value_or(last_);
    report.reason = last_.reason;
    report.detail = last_.detail;
    if (!best_) {
      report.relative_residual = first_relative_residual_;
      report.estimated_error.reset();
    }
  }
  report.iterations = iterations_;
  if (report.reason == StopReason::too_slow) report.reason = StopReason::stagnated;
  const bool has_failed = !report.converged() && report.reason != StopReason::interrupted;
  if (has_failed && !diagnosis_.text.empty()) {
    const bool lost_what_was_named =
        attempts_.size() == 1 && report.reason == StopReason::preconditioner_failed;
    if (had_choice && !lost_what_was_named) report.reason = diagnosis_.reason.value_or(report.reason);
    const bool is_inconsistent = had_choice && diagnosis_.cause == Diagnosis::Cause::no_solution &&
                                 diagnosis_.reason == StopReason::singular;
    const bool says_more =
        !is_inconsistent && !report.detail.empty() && !diagnosis_.text.starts_with(report.detail);
    report.detail = (says_more && attempts_.size() == 1 ? report.detail + "; " : "") + diagnosis_.text;
  }
  if (had_choice) report.attempts = std::move(attempts_);
  return report;
}

#define RV_INSTANTIATE(V) template class Escalation<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
