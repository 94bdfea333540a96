// The order of the rungs, and what a climb learns and remembers.

#include "solver/ladder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "solver/options.hpp"

namespace resolvent::detail {

/// A rung is listed twice where its failure can change what it offers: MINRES after CG, LU after Cholesky.
std::span<const Ladder::Rung> Ladder::rungs() const {
  using L = Ladder;
  static constexpr std::array square{
      // What is quick if it works.
      &L::small_direct, &L::diagonal, &L::diagonal, &L::multigrid,
      // Factors, if they are cheap.
      &L::cheap_direct, &L::cheap_direct, &L::refined_factors, &L::cheap_normal_equations,
      // Patience.
      &L::incomplete, &L::longer, &L::steady,
      // Factors, if they fit.
      &L::costly_direct, &L::costly_direct, &L::refined_factors, &L::cheap_normal_equations,
      // What is left.
      &L::threshold, &L::last_resort};
  static constexpr std::array least_squares{&L::diagonal, &L::cheap_direct, &L::longer, &L::costly_direct,
                                            &L::last_resort};
  static constexpr std::array methods{&L::given_preconditioner, &L::given_preconditioner, &L::other_method,
                                      &L::short_recurrence,     &L::long_basis,           &L::last_resort};
  if (!brief_.preconditioner) return is_least_squares() ? std::span<const Rung>(least_squares) : square;
  return std::span(methods).first(brief_.method || is_least_squares() ? 1 : methods.size());
}

/// A recipe is offered again only if it ran out of iterations, and now has many more.
auto Ladder::climb() -> Offer {
  while (climb_.position < rungs().size()) {
    Offer offer = (this->*rungs()[climb_.position++])();
    if (!offer) continue;
    if (const Tried* before = last_like(*offer)) {
      if (before->setback.reason != StopReason::too_slow || offer->budget / 2 < before->recipe.budget)
        continue;
    }
    offer->why += std::exchange(climb_.passed_over, {});
    climb_.tried.push_back({*offer});
    return offer;
  }
  return std::nullopt;
}

Recipe Ladder::first(Evidence& evidence) {
  climb_ = {&evidence, brief_.max_iterations};
  if (winner_ && (winner_->was_hermitian != traits().is_hermitian ||
                  winner_->looked_definite != traits().looks_definite))
    winner_.reset();
  if (!winner_) return climb().value();
  climb_.tried.push_back({winner_->recipe});
  return winner_->recipe;
}

Preconditioner Ladder::likeliest(Evidence& evidence) {
  climb_ = {&evidence, brief_.max_iterations};
  if (multigrid()) return Preconditioner::gamg;
  return small_direct() ? Preconditioner::lu : Preconditioner::ilu;
}

std::optional<Recipe> Ladder::next(const Setback& setback) {
  Tried& last = climb_.tried.back();
  last.setback = setback;
  climb_.iterations_left -= setback.iterations;
  if (climb_.iterations_left <= 0 || (brief_.preconditioner && setback.lost_preconditioner))
    return std::nullopt;

  // Where the preconditioner is free, the next rung changes it, and CG may still do.
  climb_.is_indefinite |= setback.reason == StopReason::indefinite_matrix ||
                          (setback.reason == StopReason::indefinite_preconditioner && brief_.preconditioner);
  // Factors of a singular matrix can give a huge x, whose rounding says nothing of other solutions.
  const bool may_be_huge = is_direct(last.recipe.preconditioner) && !brief_.preconditioner &&
                           !brief_.tests_error &&
                           setback.relative_residual > (brief_.is_single ? 1e-4 : 1e-12);
  climb_.is_at_rounding_level |= setback.is_at_rounding_level && !may_be_huge;
  // Refinement from complete factors leaves nothing to gain.
  if (setback.is_at_rounding_level && !may_be_huge && is_direct(last.recipe.preconditioner))
    return std::nullopt;
  return climb();
}

std::optional<Recipe> Ladder::pass_over(const std::string& because) {
  const Preconditioner kind = climb_.tried.back().recipe.preconditioner;
  climb_.obstacle = std::string(to_string(kind)) + " could not be set up: " + because;
  climb_.passed_over += "; " + climb_.obstacle;
  return climb();
}

/// A first rung that took no forecast is simply chosen again. A winner keeps no pace, and has twice its
/// budget.
void Ladder::note_success() {
  if (climb_.tried.size() == 1 && (winner_ || !climb_.tried.back().recipe.factor)) return;
  Recipe recipe = climb_.tried.back().recipe;
  recipe.why = "it solved the last system";
  recipe.resumes = false;
  recipe.pace = {};
  if (recipe.budget < Recipe::unlimited / 2) recipe.budget *= 2;
  winner_ = {std::move(recipe), traits().is_hermitian, traits().looks_definite};
}

auto Ladder::last_like(const Recipe& recipe) const -> const Tried* {
  const auto found = std::find_if(climb_.tried.rbegin(), climb_.tried.rend(), [&](const Tried& tried) {
    return tried.recipe.options() == recipe.options();
  });
  return found != climb_.tried.rend() ? &*found : nullptr;
}

/// Of those that only ran out of iterations, the one that came nearest. CG's residual may rise for long
/// while its error falls, so where none has fallen it is the one with the strongest preconditioner.
auto Ladder::most_promising() const -> const Tried* {
  const Tried* best = nullptr;
  const auto rank = [](const Tried& tried) {
    return std::pair(std::min(tried.setback.relative_residual, 1.0),
                     tried.recipe.preconditioner != Preconditioner::gamg);
  };
  for (const Tried& tried : climb_.tried) {
    const bool is_refuted = tried.recipe.method == Method::cg && climb_.is_indefinite && !brief_.method;
    // Factors that work at all work at once, and BiCGStab does not recover.
    const double residual = tried.setback.relative_residual;
    const bool is_lost =
        (tried.recipe.method == Method::bcgs && residual > 0.5) ||
        (is_direct(tried.recipe.preconditioner) && residual > 1e-3 && brief_.rows == brief_.cols);
    if (tried.setback.reason != StopReason::too_slow || last_like(tried.recipe) != &tried || is_refuted ||
        is_lost)
      continue;
    if (best == nullptr || rank(tried) <= rank(*best)) best = &tried;
  }
  return best;
}

}  // namespace resolvent::detail
