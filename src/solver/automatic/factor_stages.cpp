// The stages that offer complete factors, and what those are expected to take.

#include <algorithm>
#include <cmath>

#include "solver/automatic/planner.hpp"

namespace resolvent::detail {

auto Planner::factoring() const -> Factoring {
  if (is_least_squares()) return Factoring::normal_equations;
  const auto has_failed = [&](Preconditioner kind) {
    return std::ranges::any_of(search_.tried, [&](const Tried& tried) {
      return tried.candidate.preconditioner == kind && !fits_least_squares(tried.candidate.method);
    });
  };
  if (needs_definite_preconditioner() || (is_definite() && !has_failed(Preconditioner::cholesky)))
    return Factoring::cholesky;
  const bool is_symmetric = traits().is_hermitian || traits().is_complex_symmetric;
  return is_symmetric && !has_failed(Preconditioner::ldlt) ? Factoring::ldlt : Factoring::lu;
}

Preconditioner Planner::kind_of(Factoring what) {
  if (what == Factoring::lu) return Preconditioner::lu;
  return what == Factoring::ldlt ? Preconditioner::ldlt : Preconditioner::cholesky;
}

auto Planner::factoring_of(const Candidate& candidate) -> Factoring {
  if (fits_least_squares(candidate.method)) return Factoring::normal_equations;
  if (candidate.preconditioner == Preconditioner::lu) return Factoring::lu;
  return candidate.preconditioner == Preconditioner::ldlt ? Factoring::ldlt : Factoring::cholesky;
}

/// For the matrix that is factored. Empty if that is AᴴA, and too large to form. A product adds to an entry
/// of AᴴA, of which there are no more than columns squared.
std::optional<CostModel> Planner::model_of(Factoring what) const {
  if (what != Factoring::normal_equations) return model_;
  const Index order = std::min(constraints_.size.rows, constraints_.cols);
  const double entries = std::min(traits().squared_lengths, std::pow(static_cast<double>(order), 2));
  if (entries > most_sparse_entries || traits().squared_lengths > 200 * most_sparse_entries)
    return std::nullopt;
  return model_.of_matrix(order, static_cast<Index>(entries));
}

/// By their size if that is known, and else by the growth of the graph. They cost infinitely much if they are
/// known to be too large.
auto Planner::direct_contender(Factoring what) -> Contender {
  const bool is_normal = what == Factoring::normal_equations;
  Candidate candidate = with(kind_of(what), !is_normal ? "complete factors are within reach"
                                            : constraints_.size.rows < constraints_.cols
                                                ? "complete factors of A Aᴴ are within reach"
                                                : "complete factors of AᴴA are within reach");
  if (is_normal) {
    candidate.method = Method::lsqr;
    candidate.factor = shifted();
  }
  const std::optional<CostModel> model = model_of(what);
  const auto known = factor_sizes_.find(what);
  if (!model || (known != factor_sizes_.end() && !model->allows(known->second)))
    return {std::move(candidate), {out_of_reach, out_of_reach, 1}};
  const bool has_upper = what == Factoring::lu;
  const FactorSize size =
      known != factor_sizes_.end()
          ? known->second
          : model->likely_factors(is_normal ? Growth{Growth::expander} : growth(), has_upper);
  SolverCost cost = model->direct(size, has_upper, search_.workload.panel);
  // A singular matrix may lose a pivot in each kind of factors, one after another.
  if (search_.workload.has_undeclared_null_space) cost.set_up *= 3;
  return {std::move(candidate), cost};
}

/// An estimate of their size may be far too high, so they are offered unless it is ten times too high. The
/// ordering then tells.
auto Planner::factored(Factoring what, double allowance) -> Proposal {
  Contender direct = direct_contender(what);
  const double seconds = direct.seconds(search_.workload.columns);
  if (seconds == out_of_reach) {
    if (const char* note = "; complete factors would be too large"; !search_.passed_over.ends_with(note))
      search_.passed_over += note;
    search_.obstacle =
        "complete factors were not tried, as they would take too much memory or time; name -pc_type " +
        std::string(to_string(kind_of(what))) + " to try them anyway";
    return std::nullopt;
  }
  const double analysis = model_of(what)->analysis();
  const double doubt = factor_sizes_.contains(what) ? 1 : 10;
  if (analysis > allowance || seconds > doubt * allowance) return std::nullopt;
  direct.candidate.most_seconds = allowance;
  // Another matrix's factors may need many iterations, and nothing stronger follows them.
  if (constraints_.is_from_other)
    return limited(std::move(direct.candidate), {.iterations = out_of_reach, .share_of_left = 0.75});
  return limited(std::move(direct.candidate),
                 {.iterations = what == Factoring::normal_equations ? 200.0 : 50.0, .share_of_left = 0.5});
}

bool Planner::admits(const FactorSize& size) const {
  const Candidate& candidate = search_.tried.back().candidate;
  const Factoring what = factoring_of(candidate);
  const CostModel model = model_of(what).value();
  const Contender direct{candidate, model.direct(size, what == Factoring::lu, search_.workload.panel)};
  return model.allows(size) && direct.again(search_.workload.columns, true) <= candidate.most_seconds.value();
}

void Planner::note_size(const FactorSize& size) {
  factor_sizes_[factoring_of(search_.tried.back().candidate)] = size;
}

/// What may be spent on factors before any long iteration is tried.
double Planner::small_change() const {
  return 0.2 + 2000 * model_.iterative(Method::cg, Preconditioner::jacobi).iteration;
}

/// A shift so small that refinement undoes it, applied only if a pivot is lost.
FactorOptions Planner::shifted() const {
  FactorOptions options;
  options.shift = Shift::nonzero;
  options.shift_amount = constraints_.is_single ? 1e-6 : 1e-12;
  return options;
}

/// Even dense factors of so few rows cost less than an iteration's launches. Who names a method wants to
/// iterate.
auto Planner::small_direct() -> Proposal {
  constexpr Index most_rows = 128;
  if (constraints_.method || constraints_.size.rows > most_rows) return std::nullopt;
  return with(Preconditioner::lu, "the system is small");
}

auto Planner::cheap_direct() -> Proposal {
  return allows_factors() ? factored(factoring(), small_change()) : std::nullopt;
}

auto Planner::costly_direct() -> Proposal {
  return allows_factors() && !search_.is_at_rounding_level ? factored(factoring(), out_of_reach)
                                                           : std::nullopt;
}

/// Factors that lost a pivot or were inexact still precondition well, and a singular system may have
/// solutions.
auto Planner::refined_factors() -> Proposal {
  const auto last = std::find_if(search_.tried.rbegin(), search_.tried.rend(), [](const Tried& tried) {
    return is_exact(tried.candidate.preconditioner) && !fits_least_squares(tried.candidate.method);
  });
  if (last == search_.tried.rend()) return std::nullopt;
  Candidate candidate = last->candidate;
  candidate.method = constraints_.method.value_or(Method::gmres);
  candidate.why = "inexact factors can still precondition";
  candidate.most_seconds.reset();
  // Rounding can leave a pivot that is tiny but not lost. An iteration mends that, but refinement alone does
  // not.
  candidate.is_for_singular = constraints_.chooses_factors && !last->failure.lost_preconditioner &&
                              last->failure.reason == StopReason::singular;
  if (last->failure.lost_preconditioner || candidate.is_for_singular) {
    candidate.factor = shifted();
    candidate.why = "the matrix is singular, but b may lie in its range";
  }
  return limited(std::move(candidate), {.iterations = 90, .share_of_left = 0.5});
}

/// LSQR solves every compatible system. GMRES can miss one where the null spaces of A and Aᴴ differ.
auto Planner::cheap_normal_equations() -> Proposal {
  const auto lu = std::ranges::find(search_.tried, Preconditioner::lu,
                                    [](const Tried& tried) { return tried.candidate.preconditioner; });
  if (constraints_.method || constraints_.is_from_other || lu == search_.tried.end()) return std::nullopt;
  // Nothing else is likely to solve a singular system, so the price may follow that of the LU.
  const bool is_singular = lu->failure.reason == StopReason::singular;
  const double spent = is_singular ? direct_contender(Factoring::lu).cost.set_up : 0;
  Proposal factors = factored(Factoring::normal_equations, 10 * std::max(small_change(), spent));
  if (factors || !is_singular) return factors;
  return limited({Method::lsqr, Preconditioner::jacobi, "it solves any singular system that is compatible"},
                 {.iterations = out_of_reach, .share_of_left = 0.75});
}

/// A few dense rows fill AᴴA, but not the factors of the augmented system, which take them last.
auto Planner::dense_rows() -> Proposal {
  const auto entries = static_cast<double>(constraints_.size.entries);
  const auto longer = static_cast<double>(std::max(constraints_.size.rows, constraints_.cols));
  const auto shorter = static_cast<double>(std::min(constraints_.size.rows, constraints_.cols));
  const double products = traits().squared_lengths;
  if (constraints_.method || longer == shorter || products * longer < 10 * entries * entries ||
      std::min(products, shorter * shorter) < 20 * entries)
    return std::nullopt;
  return Candidate{.method = Method::preonly,
                   .preconditioner = Preconditioner::ldlt,
                   .why = "dense rows do not fill the augmented system",
                   .most_seconds = 10 * small_change()};
}

/// It does not square the condition, as factors of AᴴA do. But it needs full rank, and its factors may hold
/// the surplus rows in a dense block.
auto Planner::augmented_system() -> Proposal {
  const auto surplus = static_cast<double>(std::abs(constraints_.size.rows - constraints_.cols));
  const bool has_factored = std::ranges::any_of(
      search_.tried, [](const Tried& tried) { return is_exact(tried.candidate.preconditioner); });
  const FactorSize dense_block{surplus * surplus / 2, surplus * surplus * surplus / 3};
  const bool is_too_costly = search_.is_at_rounding_level
                                 ? model_.direct(dense_block, false).refresh > small_change()
                                 : !model_.allows(dense_block);
  if (constraints_.method || surplus == 0 || !has_factored || is_too_costly) return std::nullopt;
  return Candidate{.method = Method::preonly,
                   .preconditioner = Preconditioner::ldlt,
                   .why = "the augmented system does not square the condition",
                   .most_seconds = out_of_reach};
}

auto Planner::suitable_factors() -> Proposal {
  return with(kind_of(factoring()),
              traits().is_complex_symmetric ? "the matrix is complex symmetric" : appearance());
}

}  // namespace resolvent::detail
