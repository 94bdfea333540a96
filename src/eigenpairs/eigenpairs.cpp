// The public call, and the verdict on its pairs.

#include "resolvent/eigenpairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "backend/profile.hpp"
#include "eigenpairs/requirements.hpp"
#include "eigenpairs/search.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// Turns the ways in which a search ends into the report's reason and detail.
template <class T>
void search_pairs(Pencil<T>& pencil, const EigenProblem<T>& problem, const EigenOptions& options,
                  EigenIteration& iteration, RitzPairs<T>& found, EigenReport& report) {
  try {
    try {
      report.reason = EigenSearch<T>(pencil, problem, options, iteration, found, report).run();
    } catch (const IndefiniteMass&) {
      pencil.switch_to_buckling();
      report.reason = EigenSearch<T>(pencil, problem, options, iteration, found, report).run();
    }
  } catch (const SearchEnded& ending) {
    report.reason = ending.reason;
    report.detail = ending.what();
  } catch (const InterruptedError&) {
    report.reason = StopReason::interrupted;
  }
}

/// Where one side of a shift has too few eigenvalues, the methods go on through infinity to the other side.
/// The least positive loads are those above zero.
template <class T>
bool is_on_wrong_side(const Pencil<T>& pencil, const RitzPair& pair, const EigenOptions& options) {
  const double margin = pair.error + pair.goal(0, RitzPair::roundings_accepted);
  if (options.which == Which::smallest) return pencil.is_buckling() && pair.value < -margin;
  if (options.which != Which::above && options.which != Which::below) return false;
  const double shift = options.shift.value_or(0);
  const double behind = options.which == Which::above ? shift - pair.value : pair.value - shift;
  return behind > margin + least_distance(pencil, shift);
}

/// The wanted vectors, normalised, and with their values ascending.
template <class T>
DenseMatrix<T> final_vectors(const Pencil<T>& pencil, const RitzPairs<T>& found,
                             const EigenOptions& options) {
  std::vector<Index> order(std::min(std::ssize(found.pairs), options.count));
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index j) {
    return !std::isfinite(found.pairs[j].error) || is_on_wrong_side(pencil, found.pairs[j], options);
  });
  std::ranges::stable_sort(order, {}, [&](Index j) { return found.pairs[j].value; });
  DenseMatrix<T> vectors = pencil.space().zeros(std::ssize(order));
  for (Index place = 0; const Index j : order) {
    const double square = pencil.is_buckling() ? found.pairs[j].with_a : found.pairs[j].with_b;
    vectors.column(place++).axpby(static_cast<Real<T>>(1 / std::sqrt(std::abs(square))),
                                  found.vectors.column(j), 0);
  }
  return vectors;
}

/// Whether the eigenvalue 1 is repeated, with a vector that lies in rows of the identity.
template <class T>
bool has_mode_of_identity_row(const Pencil<T>& pencil, const DenseMatrix<T>& vectors,
                              std::span<const RitzPair> pairs) {
  if (!pencil.has_entries() || pencil.a().traits().rows.off_diagonal_sum == 0) return false;
  const auto repeated = std::ranges::adjacent_find(pairs, [](const RitzPair& a, const RitzPair& b) {
    return std::abs(a.value - 1) <= a.goal(1e-6) && std::abs(b.value - 1) <= b.goal(1e-6);
  });
  if (repeated == pairs.end()) return false;
  const DenseMatrix<T> x = pencil.space().joined(columns_of(vectors, repeated - pairs.begin(), 1));
  Vector<T> part = pencil.a().identity_rows();
  part.pointwise_multiply(part, x.column(0));
  return part.norm() > x.norm() / 2;
}

std::string remedy_for(const EigenReport& report, const EigenOptions& options) {
  const Index converged = std::ranges::count_if(report.pairs, &PairOutcome::converged);
  if (report.reason == StopReason::interrupted) return "the search was interrupted";
  if (report.missed > 0)
    return fmt::format("the inertia shows {} more wanted eigenvalues, which no run found; try another seed",
                       *report.missed);
  if (converged == options.count)
    return "all pairs have converged, but the search for missed ones did not end";
  const char* advice = report.method == EigenMethod::shift_invert
                           ? "fewer such eigenvalues may exist, or the shift may be far from them"
                           : "try shift_invert, or lobpcg with a stronger preconditioner";
  return fmt::format("{} of {} pairs have converged; {}{}", converged, options.count,
                     report.reason == StopReason::iteration_limit ? "allow more iterations; or " : "",
                     advice);
}

template <class T>
std::string notes_on(const Pencil<T>& pencil, const DenseMatrix<T>& vectors,
                     std::span<const RitzPair> pairs) {
  std::string notes;
  const auto note = [&](const std::string& text) { notes += (notes.empty() ? "" : "; ") + text; };
  if (pencil.fixed_unknowns() > 0)
    note(fmt::format("{} identity rows were taken for Dirichlet conditions", pencil.fixed_unknowns()));
  if (pencil.fixed_unknowns() == 0 && has_mode_of_identity_row(pencil, vectors, pairs))
    note("the eigenvalue 1 comes from identity rows; drop them if they are Dirichlet conditions");
  const auto is_lost = [](const RitzPair& pair) { return std::abs(pair.value) <= pair.goal(0) + pair.error; };
  if (const Index zeros = std::ranges::count_if(pairs, is_lost); zeros > 0)
    note(fmt::format("{} of the eigenvalues cannot be told from zero in this precision", zeros));
  return notes;
}

/// Only this reports success, and only from new products with the vectors that are returned.
template <class T>
Eigenpairs<T> judged(const Pencil<T>& pencil, const RitzPairs<T>& found, const EigenOptions& options,
                     double tolerance, EigenReport report) {
  const DenseMatrix<T> vectors = final_vectors(pencil, found, options);
  const std::vector<RitzPair> pairs = measure_pairs(pencil, vectors);
  const bool came_to_rest = report.converged() || report.reason == StopReason::stagnated;
  const double roundings = came_to_rest ? RitzPair::roundings_accepted : 2 * RitzPair::roundings_aimed_at;
  std::vector<Real<T>> values;
  for (const RitzPair& pair : pairs) {
    // Rounding may have exchanged the copies of a repeated eigenvalue.
    const auto value = static_cast<Real<T>>(pair.value);
    values.push_back(values.empty() ? value : std::max(value, values.back()));
    report.pairs.push_back({pair.meets(tolerance, roundings), pair.error, pair.rounding});
  }
  if (report.converged() && std::ssize(pairs) < options.count) {
    report.detail =
        fmt::format("{} pairs were asked for, but the number of {} is {}", options.count,
                    options.which == Which::smallest && pencil.is_buckling() ? "positive eigenvalues"
                    : options.which == Which::above                          ? "eigenvalues above the shift"
                    : options.which == Which::below                          ? "eigenvalues below the shift"
                                                                             : "finite eigenvalues",
                    pairs.size());
  }
  if (report.converged() && std::ranges::count_if(report.pairs, &PairOutcome::converged) < options.count)
    report.reason = StopReason::stagnated;
  if (report.detail.empty())
    report.detail = report.converged() ? notes_on(pencil, vectors, pairs) : remedy_for(report, options);
  return {std::move(values), pencil.space().joined(vectors), std::move(report)};
}

template <class T>
const Context& context_of(const HermitianOperand<T>& operand) {
  if (const auto* function = std::get_if<1>(&operand)) return function->context;
  if (std::get<0>(operand) == nullptr) throw InputError("eigenpairs: A is null");
  return std::get<0>(operand)->context();
}

}  // namespace

std::string_view to_string(Which which) {
  constexpr std::array names{"smallest", "largest", "largest_magnitude", "nearest", "above", "below"};
  return names.at(static_cast<std::size_t>(which));
}

std::string_view to_string(EigenMethod method) {
  constexpr std::array names{"lobpcg", "lanczos", "shift_invert"};
  return names.at(static_cast<std::size_t>(method));
}

std::string_view to_string(SpectralTransform transform) {
  constexpr std::array names{"shift_invert", "buckling", "cayley"};
  return names.at(static_cast<std::size_t>(transform));
}

std::string to_string(const EigenReport& report) {
  std::string text = fmt::format(
      "{}: {} pairs at iteration {} of {}",
      report.converged() ? "converged" : fmt::format("not converged ({})", to_string(report.reason)),
      std::ranges::count_if(report.pairs, &PairOutcome::converged), report.iterations,
      to_string(report.method));
  if (report.preconditioner != Preconditioner::none)
    text += fmt::format(" with {}", to_string(report.preconditioner));
  text += fmt::format(" on {}", to_string(report.device));
  if (report.missed == 0) text += "; the inertia confirms that none was missed";
  return report.detail.empty() ? text : text + "; " + report.detail;
}

template <Scalar T>
Eigenpairs<T> eigenpairs(const EigenProblem<T>& problem, const EigenOptions& options) {
  const Context& context = context_of<T>(problem.a);
  const Communicator& ranks = ranks_of(context);
  return ranks.together([&] {
    const Stopwatch stopwatch;
    require_valid(options, ranks);
    Pencil<T> pencil(problem, options);
    const double tolerance = options.tolerance.value_or(sizeof(Real<T>) < sizeof(double) ? 1e-5 : 1e-8);
    EigenIteration iteration(options, tolerance, problem.guess != nullptr, ranks);
    RitzPairs<T> found{pencil.space().zeros(0)};
    EigenReport report;
    report.device = context.device();
    search_pairs(pencil, problem, options, iteration, found, report);
    report.iterations = iteration.steps();
    Eigenpairs<T> result = judged(pencil, found, options, tolerance, std::move(report));
    result.report.seconds = stopwatch.seconds();
    return result;
  });
}

#define RV_INSTANTIATE(T) template Eigenpairs<T> eigenpairs(const EigenProblem<T>&, const EigenOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
