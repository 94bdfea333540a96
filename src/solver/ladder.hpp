#pragma once

#include <span>

#include "resolvent/report.hpp"
#include "solver/choice.hpp"
#include "solver/effort.hpp"

namespace resolvent::detail {

/// What the ladder has to work within.
struct Brief {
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
  std::optional<Preconditioner>
      acts_like{};  ///< For choosing a method, if the preconditioner has subdomains.
};

/// How an attempt failed.
struct Setback {
  StopReason reason = StopReason::preconditioner_failed;
  Index iterations = 0;
  double relative_residual = 1;
  bool lost_preconditioner = false;
  bool is_at_rounding_level = false;
};

/// The automatic choice: recipes from the cheapest to the surest, each tried for about as long as the next
/// would take. It only decides, and runs nothing.
class Ladder {
 public:
  explicit Ladder(const Brief& brief)
      : brief_(brief), effort_(brief.rows, brief.entries, brief.on_accelerator) {}

  bool has_choice() const { return !brief_.method || !brief_.preconditioner; }

  void set_max_iterations(Index limit) { brief_.max_iterations = limit; }

  /// Begins a solve with what won last, if the matrix is still of that kind. The evidence must outlive the
  /// solve.
  Recipe first(Evidence& evidence);
  /// The preconditioner to take where there is no second try.
  Preconditioner likeliest(Evidence& evidence);
  /// After the last recipe failed. Empty if nothing is left to try.
  std::optional<Recipe> next(const Setback& setback);
  /// The same, if the last could not be set up.
  std::optional<Recipe> pass_over(const std::string& because);
  /// Why a preconditioner that the solve could have used was left out, if one was.
  const std::string& obstacle() const { return climb_.obstacle; }
  /// The last recipe solved a system.
  void note_success();

 private:
  using Offer = std::optional<Recipe>;
  using Rung = Offer (Ladder::*)();

  struct Tried {
    Recipe recipe;
    Setback setback{};
  };

  struct Winner {
    Recipe recipe;
    bool was_hermitian;
    bool looked_definite;
  };

  /// All that one solve learns.
  struct Climb {
    Evidence* evidence = nullptr;
    Index iterations_left = 0;
    std::size_t position = 0;
    std::vector<Tried> tried{};
    std::string passed_over{};  ///< Since the last recipe.
    std::string obstacle{};
    bool is_indefinite = false;
    bool is_at_rounding_level = false;
  };

  std::span<const Rung> rungs() const;
  Offer climb();
  const Tried* last_like(const Recipe& recipe) const;
  const Tried* most_promising() const;

  const MatrixTraits& traits() const { return climb_.evidence->traits(); }
  bool is_least_squares() const { return brief_.rows != brief_.cols || brief_.method == Method::lsqr; }
  bool is_definite() const { return traits().looks_definite && !climb_.is_indefinite; }
  bool needs_definite_preconditioner() const;
  bool allows_factors() const { return !needs_definite_preconditioner() || is_definite(); }
  std::string appearance() const;
  Recipe with(Preconditioner kind, std::string why) const;
  Recipe limited(Recipe recipe, double iterations, double share_of_left, double share_of_grace) const;
  Recipe for_a_long_run(Recipe recipe, double share_of_left);
  std::optional<Index> long_restart() const;
  Factoring factoring() const;
  double effort_of(Factoring what, double allowance);
  Offer factored(Factoring what, double allowance);
  FactorOptions shifted(FactorOptions options) const;

  // The rungs. Each offers nothing where it does not suit.
  Offer small_direct();
  Offer diagonal();
  Offer multigrid();
  Offer cheap_direct();
  Offer costly_direct();
  Offer refined_factors();
  Offer cheap_normal_equations();
  Offer incomplete();
  Offer longer();
  Offer steady();
  Offer threshold();
  Offer given_preconditioner();
  Offer other_method();
  Offer short_recurrence();
  Offer long_basis();
  Offer last_resort();

  Brief brief_;
  Effort effort_;
  std::optional<Winner> winner_;
  Climb climb_;
};

}  // namespace resolvent::detail
