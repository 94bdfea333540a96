#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "resolvent/report.hpp"
#include "solver/choice.hpp"
#include "solver/verdict.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// The likely cause of a failure.
struct Diagnosis {
  /// In rising order of certainty.
  enum class Cause { unknown, wrong_method, rounding, singular, no_solution };

  Cause cause = Cause::unknown;
  std::optional<StopReason> reason{};  ///< In place of the method's own, where the solver chose.
  std::string text{};                  ///< With a remedy.
  bool is_at_rounding_level = false;
};

/// A column that is not solved.
template <class V>
struct Failure {
  const SplitCsr<V>& matrix;
  const RowLayout& rows;
  Index cols;
  const V* b;
  const V* x;
  const Verdict& verdict;
  Method method;
  double tolerance;  ///< Relative to ‖b‖.
  bool has_null_space;
};

/// Takes one pass over the matrix, and blocks. Collective.
template <class V>
Diagnosis diagnose(Backend& backend, const Failure<V>& failure, Evidence& evidence);

/// For complete factors that lost a pivot, which the text names.
Diagnosis diagnose_lost_pivot(const std::string& pivot);

}  // namespace resolvent::detail
