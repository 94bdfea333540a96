#pragma once

#include <span>

#include "resolvent/report.hpp"
#include "solver/automatic/effort.hpp"
#include "solver/automatic/method_choice.hpp"

namespace resolvent::detail {

/// What the planner has to work within.
struct Constraints {
  std::optional<Method> method;                  ///< If it is not free to choose one.
  std::optional<Preconditioner> preconditioner;  ///< Likewise.
  bool is_from_other = false;                    ///< The preconditioner is built from another matrix.
  Side side = Side::right;
  bool may_lengthen_restart = true;
  Index max_iterations = 0;
  Index rows = 0;
  Index cols = 0;
  Index entries = 0;
  bool on_accelerator = false;
  bool is_single = false;
  bool tests_error = true;
  int ranks = 1;
  std::optional<PreconditionerProperties> properties{};  ///< Of the whole tree of a named preconditioner.
  bool chooses_factors = false;  ///< It may take other complete factors for `lu`, which was not named.
};

/// How an attempt failed.
struct AttemptFailure {
  StopReason reason = StopReason::preconditioner_failed;
  Index iterations = 0;
  double relative_residual = 1;
  bool lost_preconditioner = false;
  bool is_at_rounding_level = false;
};

/// The automatic choice: candidates from the cheapest to the surest, each tried for about as long as the next
/// would take. It only decides, and runs nothing.
class Planner {
 public:
  explicit Planner(const Constraints& constraints)
      : constraints_(constraints),
        effort_(constraints.rows, constraints.entries, constraints.on_accelerator) {}

  bool has_choice() const {
    return !constraints_.method || !constraints_.preconditioner || constraints_.chooses_factors;
  }

  /// Whether it has complete factors that do not square the condition, so that nothing can find more digits.
  bool is_stable_direct(const Candidate& candidate) const {
    const bool squares = constraints_.rows != constraints_.cols && type_of(candidate.method).iterates;
    return is_exact(candidate.preconditioner) && !squares;
  }

  void set_max_iterations(Index limit) { constraints_.max_iterations = limit; }

  /// Begins a solve with what won last, if the matrix is still of that kind. The evidence must outlive the
  /// solve.
  Candidate first(Evidence& evidence);
  /// The preconditioner to take where there is no second try.
  Preconditioner likeliest(Evidence& evidence);
  /// After the last candidate failed. Empty if nothing is left to try.
  std::optional<Candidate> next(const AttemptFailure& failure);
  /// The same, if the last could not be set up.
  std::optional<Candidate> pass_over(const std::string& because);
  /// Why a preconditioner that the solve could have used was left out, if one was.
  const std::string& obstacle() const { return search_.obstacle; }
  /// The last candidate solved a system.
  void note_success();

 private:
  using Proposal = std::optional<Candidate>;
  using Stage = Proposal (Planner::*)();

  struct Tried {
    Candidate candidate;
    AttemptFailure failure{};
  };

  /// How long a candidate may run.
  struct Limit {
    double iterations;
    double share_of_left;         ///< Of the iterations that the solve has left.
    double rate_tested_from = 0;  ///< A share of those it is given. With 0 there is no test of the rate.
  };

  struct Winner {
    Candidate candidate;
    bool was_hermitian;
    bool looked_definite;
  };

  /// All that one solve learns.
  struct Search {
    Evidence* evidence = nullptr;
    Index iterations_left = 0;
    std::size_t position = 0;
    std::vector<Tried> tried{};
    std::string passed_over{};  ///< Since the last candidate.
    std::string obstacle{};
    bool is_indefinite = false;
    bool is_at_rounding_level = false;
  };

  std::span<const Stage> stages() const;
  Proposal next_proposal();
  const Tried* last_like(const Candidate& candidate) const;
  const Tried* most_promising() const;

  const MatrixTraits& traits() const { return search_.evidence->traits(); }
  bool is_least_squares() const {
    return constraints_.rows != constraints_.cols ||
           (constraints_.method && type_of(*constraints_.method).demands.normal_equations);
  }
  bool is_definite() const { return traits().looks_definite && !search_.is_indefinite; }
  bool needs_definite_preconditioner() const;
  bool allows_factors() const { return !needs_definite_preconditioner() || is_definite(); }
  PreconditionerProperties properties_of_kind(Preconditioner kind) const {
    return constraints_.properties.value_or(type_of(kind).properties);
  }
  std::string appearance() const;
  Candidate with(Preconditioner kind, std::string why) const;
  Candidate limited(Candidate candidate, const Limit& limit) const;
  Candidate for_a_long_run(Candidate candidate, double share_of_left);
  std::optional<Index> long_restart() const;
  Factoring factoring() const;
  double effort_of(Factoring what, double allowance);
  Proposal factored(Factoring what, double allowance);
  FactorOptions shifted(FactorOptions options) const;

  // The stages. Each offers nothing where it does not suit.
  Proposal small_direct();
  Proposal diagonal();
  Proposal multigrid();
  Proposal cheap_direct();
  Proposal costly_direct();
  Proposal refined_factors();
  Proposal cheap_normal_equations();
  Proposal augmented_system();
  Proposal incomplete();
  Proposal longer();
  Proposal steady();
  Proposal threshold();
  Proposal suitable_factors();
  Proposal given_preconditioner();
  Proposal other_method();
  Proposal short_recurrence();
  Proposal long_basis();
  Proposal last_resort();

  Constraints constraints_;
  Effort effort_;
  std::optional<Winner> winner_;
  Search search_;
};

}  // namespace resolvent::detail
