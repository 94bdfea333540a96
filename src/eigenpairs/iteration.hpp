#pragma once

// What LOBPCG and Lanczos share: their aim, their count of steps, and the form of their results.

#include "eigenpairs/residuals.hpp"

namespace resolvent::detail {

/// The order in which eigenvalues are wanted.
struct Ranking {
  Which which = Which::smallest;
  double shift = 0;
  double offset = 0;  ///< For `nearest`: the spectral transform is a multiple of 1 / (λ − shift) + offset.

  /// The lower, the more wanted. It is never NaN.
  double operator()(double value) const {
    const double inverse = 1 / (value - shift);
    const double key = which == Which::smallest            ? value
                       : which == Which::largest           ? -value
                       : which == Which::largest_magnitude ? -std::abs(value)
                       : which == Which::nearest           ? -std::abs(inverse + offset)
                       : which == Which::above             ? -inverse
                                                           : inverse;
    return std::isnan(key) ? std::numeric_limits<double>::infinity() : key;
  }
};

/// Ritz pairs, with the most wanted first. There may be more of them than were asked for, or fewer.
template <class T>
struct RitzPairs {
  DenseMatrix<T> vectors;
  std::vector<RitzPair> pairs{};
};

/// Counts the steps of all attempts, and lets the user watch and stop them.
class EigenIteration {
 public:
  EigenIteration(const EigenOptions& options, double relative_tolerance, bool is_guess_given,
                 const Communicator& ranks)
      : count(options.count),
        tolerance(relative_tolerance),
        has_guess(is_guess_given),
        options_(options),
        ranks_(ranks),
        is_watched_(ranks.any(bool{options.heartbeat})) {}

  const Index count;
  const double tolerance;
  const bool has_guess;

  Index steps() const { return steps_; }
  const Heartbeat& heartbeat() const { return options_.heartbeat; }

  /// The attempt that begins is `too_slow` after so many steps.
  void allow(std::optional<Index> steps) {
    deadline_ = steps ? std::optional(steps_ + *steps) : std::nullopt;
  }
  std::optional<Index> steps_allowed() const {
    return deadline_ ? std::optional(*deadline_ - steps_) : std::nullopt;
  }

  /// Counts one more step, or says why there must be none. Collective.
  std::optional<StopReason> refusal_of_step() {
    if (steps_ >= options_.max_iterations) return StopReason::iteration_limit;
    if (deadline_ && steps_ >= *deadline_) return StopReason::too_slow;
    const Iterate at{.iteration = steps_, .relative_residual = relative_error_};
    if (is_watched_ && ranks_.any(heartbeat() && !heartbeat()(at))) return StopReason::interrupted;
    ++steps_;
    return std::nullopt;
  }

  void show(std::span<const RitzPair> pairs) {
    std::vector<double> values;
    std::vector<double> errors;
    relative_error_ = 0;
    for (const RitzPair& pair : pairs.first(std::min<std::size_t>(pairs.size(), count))) {
      values.push_back(pair.value);
      errors.push_back(pair.error);
      if (!pair.meets(0)) relative_error_ = std::max(relative_error_, pair.error / std::abs(pair.value));
    }
    if (options_.monitor) options_.monitor({steps_, values, errors});
  }

 private:
  const EigenOptions& options_;
  const Communicator& ranks_;
  bool is_watched_;
  Index steps_ = 0;
  std::optional<Index> deadline_;
  double relative_error_ = 1;
};

}  // namespace resolvent::detail
