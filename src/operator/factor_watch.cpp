#include "operator/factor_watch.hpp"

#include <algorithm>

#include "core/ranks/communicator.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

/// The sum has the progress of the first rank that is still at work.
struct Vote {
  bool stops = false;
  bool is_working = false;
  FactorProgress progress{};

  Vote& operator+=(const Vote& later) {
    return *this = {stops || later.stops, is_working || later.is_working,
                    is_working ? progress : later.progress};
  }
};

[[noreturn]] void throw_interrupted() { throw InterruptedError("the factorisation was stopped on request"); }

}  // namespace

FactorWatch::Watching::Watching(const FactorWatch& watch, const Heartbeat& heartbeat) : watch_(watch) {
  watch.heartbeat_ = heartbeat ? &heartbeat : nullptr;
  watch.is_active_ = bool{heartbeat};
  watch.caller_ = std::this_thread::get_id();
  watch.since_last_beat_ = {};
}

FactorWatch::Watching::~Watching() {
  watch_.heartbeat_ = nullptr;
  watch_.voters_ = nullptr;
  watch_.is_active_ = false;
  watch_.progress_.reset();
  watch_.cause_ = nullptr;
  watch_.is_stopped_ = false;
}

void FactorWatch::report(FactorPhase phase, double share) const {
  if (!is_active_ || !is_caller()) return check();
  const bool is_new = !progress_ || progress_->phase != phase;
  progress_ = {phase, std::min(share, 1.0)};
  is_new && !is_stopped_ ? beat() : beat_if_due();
}

bool FactorWatch::wants_to_stop(FactorProgress progress) const {
  return heartbeat_ != nullptr && !(*heartbeat_)({.relative_residual = 1, .factoring = progress});
}

void FactorWatch::beat_if_due() const {
  constexpr double seconds_between_beats = 0.1;
  if (is_stopped_) throw_interrupted();
  if (is_caller() && since_last_beat_.seconds() >= seconds_between_beats) beat();
}

void FactorWatch::beat() const try {
  const FactorProgress progress = progress_.value_or(FactorProgress{});
  const Vote own{wants_to_stop(progress), true, progress};
  if ((voters_ != nullptr ? voters_->total(own) : own).stops) throw_interrupted();
  since_last_beat_ = {};
} catch (...) {
  cause_ = std::current_exception();
  is_stopped_ = true;
  throw;
}

void FactorWatch::on_each_rank(const Communicator& ranks, const std::function<void()>& work) const {
  if (ranks.size() == 1 || !ranks.any(heartbeat_ != nullptr)) return work();
  const auto set_voters = [this](const Communicator* voters) {
    voters_ = voters;
    is_active_ = voters != nullptr || heartbeat_ != nullptr;
  };
  set_voters(&ranks);
  try {
    work();
  } catch (...) {
    set_voters(nullptr);
    throw;
  }
  set_voters(nullptr);
  for (Vote all = ranks.total(Vote{}); all.is_working || all.stops;
       all = ranks.total(Vote{wants_to_stop(all.progress)})) {
    if (all.stops) throw_interrupted();
  }
}

}  // namespace resolvent::detail
