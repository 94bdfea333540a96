#pragma once

#include <map>
#include <set>
#include <span>

#include "resolvent/report.hpp"
#include "solver/automatic/candidate.hpp"
#include "solver/automatic/cost_model.hpp"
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
  ProblemSize size{};
  Index cols = 0;
  DeviceRates rates{};
  bool is_single = false;
  bool tests_error = true;
  bool has_fields = false;
  bool has_edge_mesh = false;
  std::optional<Index> block_size{};
  std::optional<PreconditionerProperties> properties{};  ///< Of the whole tree of a named preconditioner.
  bool chooses_factors = false;  ///< It may take other complete factors for `lu`, which was not named.
};

/// What is known of the solve that is about to begin.
struct Workload {
  Index columns = 1;  ///< That are left in the call.
  int panel = 1;      ///< So many are solved together.
  double tolerance = 1e-8;
  bool has_undeclared_null_space = false;  ///< The rows add up to zero.
};

/// How an attempt failed.
struct AttemptFailure {
  StopReason reason = StopReason::preconditioner_failed;
  Index iterations = 0;
  double relative_residual = 1;
  bool lost_preconditioner = false;
  bool is_at_rounding_level = false;
};

/// The automatic choice. It starts with the candidate that the matrix's structure makes cheapest, tries each
/// for about as long as a stronger one would take, and keeps the surest for last. It only decides, and runs
/// nothing.
class Planner {
 public:
  explicit Planner(const Constraints& constraints)
      : constraints_(constraints), model_(constraints.size, constraints.rates) {}

  bool has_choice() const {
    return !constraints_.method || !constraints_.preconditioner || constraints_.chooses_factors;
  }

  /// Whether it has complete factors that do not square the condition, so that nothing can find more digits.
  bool is_stable_direct(const Candidate& candidate) const {
    const bool squares = constraints_.size.rows != constraints_.cols && type_of(candidate.method).iterates;
    return is_exact(candidate.preconditioner) && !squares;
  }

  void set_max_iterations(Index limit) {
    constraints_.max_iterations = limit;
    history_.failed.clear();
  }

  /// Begins a solve with what won last, unless the matrix is now of another kind or a costlier set-up is due.
  /// The evidence must outlive the solve.
  Candidate first(Evidence& evidence, const Workload& workload);
  /// The preconditioner to take where there is no second try.
  Preconditioner likeliest(Evidence& evidence);
  /// After the last candidate failed. Empty if nothing is left to try.
  std::optional<Candidate> next(const AttemptFailure& failure);
  /// The same, if the last could not be set up.
  std::optional<Candidate> pass_over(const std::string& because);
  /// Whether the last candidate's factors are worth computing, now that their size is known.
  bool admits(const FactorSize& size) const;
  void note_size(const FactorSize& size);
  /// After factors were not admitted. They may be offered again.
  std::optional<Candidate> put_off();
  /// Why a preconditioner that the solve could have used was left out, if one was.
  const std::string& obstacle() const { return search_.obstacle; }
  /// The last candidate solved so many columns, each in about so many iterations.
  void note_success(int columns, Index iterations);
  /// The first candidate has been set up, so the solves start with it.
  void note_set_up();
  /// Returns whether the evidence on the last values will do for these.
  bool note_new_values();

 private:
  using Proposal = std::optional<Candidate>;
  using Stage = Proposal (Planner::*)();

  enum class Factoring { lu, cholesky, ldlt, normal_equations };

  /// Of a sparse matrix that is made on the host, such as AᴴA or incomplete factors.
  static constexpr double most_sparse_entries = 1e8;
  static constexpr double out_of_reach = std::numeric_limits<double>::infinity();

  /// A candidate, with what it is expected to take.
  struct Contender {
    Candidate candidate;
    SolverCost cost;
    double iterations = 1;

    Reach reach() const { return type_of(candidate.preconditioner).properties.reach; }
    double solves(Index columns) const { return static_cast<double>(columns) * iterations * cost.iteration; }
    double seconds(Index columns) const { return cost.set_up + solves(columns); }
    /// Once it has been set up.
    double again(Index columns, bool has_new_values) const {
      return (has_new_values ? cost.refresh : 0) + solves(columns);
    }
  };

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

  /// What solves with one kind of matrix have shown.
  struct History {
    std::optional<Winner> winner{};
    std::map<Preconditioner, double> iterations{};  ///< Of each one's last success.
    std::set<Preconditioner> failed{};
    /// The seconds that each would have saved since the winner began, its set-up aside.
    std::map<Preconditioner, double> savings{};
    double seconds = 0;  ///< Of all solves, by the model.
    bool has_new_values = false;
    int sets_of_values = 0;
    Index unsettled_columns = 0;  ///< Of the last success, until `savings` has them.
    bool had_new_values = false;  ///< For that success.
  };

  /// All that one solve learns.
  struct Search {
    Evidence* evidence = nullptr;
    Workload workload{};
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

  /// A preconditioner is chosen to suit the matrix that it is built from.
  const MatrixTraits& traits() const {
    const bool chooses_for_other = constraints_.is_from_other && !constraints_.preconditioner;
    return chooses_for_other ? *search_.evidence->other_traits() : search_.evidence->traits();
  }
  bool is_least_squares() const {
    return constraints_.size.rows != constraints_.cols ||
           (constraints_.method && fits_least_squares(*constraints_.method));
  }
  bool is_definite() const { return traits().looks_definite && !search_.is_indefinite; }
  bool needs_definite_preconditioner() const;
  bool allows_factors() const { return !needs_definite_preconditioner() || is_definite(); }
  PreconditionerProperties properties_of_kind(Preconditioner kind) const;
  std::string appearance() const;
  Candidate with(Preconditioner kind, std::string why) const;
  Candidate limited(Candidate candidate, const Limit& limit) const;
  Candidate for_a_long_run(Candidate candidate, double share_of_left);
  std::optional<Index> long_restart() const;
  bool suits_multigrid() const;
  /// Who names a method or its restart gets complete factors only if iterating fails.
  bool wants_to_iterate() const { return constraints_.method || !constraints_.may_lengthen_restart; }
  bool remembers_first_choice();
  void remember(Candidate winner);

  // In contenders.cpp.
  Growth growth();
  Contender contender(Candidate candidate, double likely_iterations);
  std::vector<Contender> iterative_contenders();
  bool has_cells();
  bool is_eligible(const Contender& contender) const;
  double seconds_to_finish() const;
  Candidate on_trial(const Contender& contender, const std::vector<Contender>& others);
  void settle_account();

  // In factor_stages.cpp.
  Factoring factoring() const;
  static Preconditioner kind_of(Factoring what);
  static Factoring factoring_of(const Candidate& candidate);
  std::optional<CostModel> model_of(Factoring what) const;
  Contender direct_contender(Factoring what);
  double small_change() const;
  Proposal factored(Factoring what, double allowance);
  FactorOptions shifted() const;

  // The stages. Each offers nothing where it does not suit.
  Proposal small_direct();
  Proposal likely_winner();
  Proposal scaled_columns();
  Proposal cheap_direct();
  Proposal costly_direct();
  Proposal refined_factors();
  Proposal cheap_normal_equations();
  Proposal dense_rows();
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
  CostModel model_;
  // These three depend on the pattern, and hardly on the values.
  std::optional<Growth> growth_;
  std::optional<int> cell_size_;
  std::map<Factoring, FactorSize> factor_sizes_;
  History history_;
  Search search_;
};

}  // namespace resolvent::detail
