#pragma once

#include <limits>

#include "krylov/progress.hpp"
#include "resolvent/options.hpp"

namespace resolvent::detail {

/// One way to solve, and how long to try it.
struct Candidate {
  static constexpr Index unlimited = std::numeric_limits<Index>::max();

  Method method = Method::cg;
  Preconditioner preconditioner = Preconditioner::none;
  std::string why{};
  Index budget = unlimited;  ///< In iterations.
  RateTest rate_test{};
  std::optional<FactorOptions> factor{};  ///< In place of the user's, who then gave none.
  std::optional<Index> restart{};         ///< Likewise.
  bool has_coarse_constant = false;       ///< Jacobi gets the constant vector as a coarse space.
  /// For complete factors whose size is not known yet: they are given up if the rest of their cost is more.
  std::optional<double> most_seconds{};
  bool resumes = false;          ///< It starts from the best x so far.
  bool continues = false;        ///< It was given up once, and then found to be the quickest after all.
  bool is_for_singular = false;  ///< Its factors are shifted even if they lose no pivot.
  bool stands_alone = false;     ///< The preconditioner serves another library, and must be linear.
  bool splits_off_constraints = false;  ///< Its fields are a saddle point's, and not a node's unknowns.

  SolverOptions added_to(SolverOptions options) const;
  /// As the user would name it.
  std::string options() const;

  bool has_options_of(const Candidate& other) const {
    return method == other.method && preconditioner == other.preconditioner && factor == other.factor &&
           restart == other.restart && has_coarse_constant == other.has_coarse_constant &&
           stands_alone == other.stands_alone && splits_off_constraints == other.splits_off_constraints;
  }
};

}  // namespace resolvent::detail
