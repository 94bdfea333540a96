#pragma once

#include <functional>
#include <optional>

#include "resolvent/report.hpp"
#include "solver/check/residual_meter.hpp"

namespace resolvent::detail {

/// The likely cause of a failure.
struct Diagnosis {
  /// In rising order of certainty.
  enum class Cause { unknown, unconfirmed, wrong_method, rounding, singular, no_solution };

  Cause cause = Cause::unknown;
  std::optional<StopReason> reason{};  ///< In place of the method's own, where the solver chose.
  std::string text{};                  ///< With a remedy.
  bool is_at_rounding_level = false;
};

/// A column that is not solved.
template <class V>
struct Failure {
  const ResidualMeter<V>& meter;
  const RowLayout& rows;
  const RowLayout& cols;
  const V* b;
  const V* x;
  const Verdict& verdict;
  Method method;
  bool has_null_space;
  std::function<bool()> is_hermitian;
};

/// Takes one pass over the matrix, or a few products with an operator, and blocks. Collective.
template <class V>
Diagnosis diagnose(const Failure<V>& failure);

/// What the verdict's own measurements say of a failure.
Diagnosis diagnose(const Verdict& verdict);

/// Where LU lost a pivot, which the text names, and nothing after it found a solution.
Diagnosis diagnose_lost_pivot(const std::string& pivot);

/// What the user must know of a success: that it has few digits, or that its residual is above the tolerance.
/// Mostly empty.
std::string remark_on_success(const Verdict& verdict);

}  // namespace resolvent::detail
