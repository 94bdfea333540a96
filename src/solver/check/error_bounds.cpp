// The estimates that turn a residual into a bound on the error.

#include "core/launch.hpp"
#include "solver/check/error_check.hpp"

#include "vector/kernels.hpp"

namespace resolvent::detail {

/// CG reduces the error by δ in k = ½ √κ ln(2/δ) iterations, and no other method does better. A run that was
/// too short to cross the mesh has met only a part of the spectrum.
template <class V>
std::optional<double> ErrorCheck<V>::condition_from_rate(const Verdict& verdict) {
  std::optional<double>& known = conditioning().method.condition_from_rate;
  const auto steps = static_cast<double>(solve_.facts.products * verdict.iterations());
  const double fewest = solve_.facts.reach == Reach::global ? 3 : std::cbrt(meter().all_rows) / 2;
  if (steps >= fewest && verdict.reduction() <= 1e-2) {
    const double root = 2 * steps / std::log(2 / std::max(verdict.reduction(), 1e-8));
    known = std::max(root * root, 2.0);
  }
  return known;
}

template <class V>
auto ErrorCheck<V>::cheap_evidence(int column) -> CheapEvidence {
  if (!meter().matrix.is_square) return {};
  const Verdict& verdict = verdicts_[column];
  const MethodFacts<V>& facts = solve_.facts;
  const bool is_multigrid = facts.reach == Reach::global;
  const bool is_local = facts.reach == Reach::diagonal || facts.reach == Reach::local;
  // A part that floats, and that b hardly loads, does not slow the iteration, but a probe meets it.
  const bool probe_refutes_rate =
      conditioning().method.probe_has_failed ||
      epsilon<V> * conditioning().amplification.value_or(0) > verdict.allowed_error();
  const bool rate_tells = std::isfinite(structure().contrast) && !probe_refutes_rate &&
                          (!conditioning().is_suspect || is_known_singular()) &&
                          (is_multigrid || (is_local && structure().is_dominant));
  const std::optional<double> condition = rate_tells ? condition_from_rate(verdict) : std::nullopt;

  const V* r = solve_.method.right_hand_sides()[column];
  // A rank with no rows has a null z, and must take part all the same.
  const bool applies_inverse = condition && facts.inverse != nullptr;
  V* z = applies_inverse ? solve_.method.solutions()[column] : nullptr;
  // Multigrid in single precision needs a residual of about norm 1.
  const double norm =
      applies_inverse && verdict.residual().norms.plain > 0 ? verdict.residual().norms.plain : 1;
  if (applies_inverse) {
    V* unit = solve_.method.right_hand_sides()[column];
    generate(solve_.backend(), solve_.rows(), unit, Normalised<V>{r, norm});
    facts.inverse->apply({unit}, {z}, {});
  }
  const LocalErrors local =
      meter().ranks().total(reduce(solve_.backend(), solve_.rows(),
                                   FindLocalErrors<V>{b_[column], x_[column], r, z, norm, meter().weights,
                                                      conditioning().equilibration().margin_weights()}));

  CheapEvidence evidence{.reciprocal_of_x = local.reciprocal_of_x.value};
  if (structure().is_strictly_dominant) {
    // Varah's bound (1975), row by row: max |e| ≤ max |rᵢ| / marginᵢ.
    const double bound = local.r_over_margin.value + structure().dominance_ratio * meter().summing_epsilon() *
                                                         verdict.residual().x_largest;
    evidence.by_dominance = {bound, bound * evidence.reciprocal_of_x};
  }
  // Without symmetry, slow modes can lie behind barriers that no entry shows. They have one sign (Perron and
  // Frobenius), so a source of one sign in nearly every row excites them all.
  const bool excites_all = is_multigrid && structure().is_dominant &&
                           10'000 * local.unloaded_rows <= meter().all_rows &&
                           local.signs_of_b[0].value + local.signs_of_b[1].value == 1;
  // An x far larger than the rate, or the size of a mesh, can account for has grown in a part that floats.
  const double plausible = structure().contrast * (is_multigrid ? 8.0 * static_cast<double>(meter().all_rows)
                                                                : 100 * condition.value_or(0));
  const bool has_floated = verdict.residual().x_largest > plausible * local.b_largest.value;
  if (condition && !has_floated && (excites_all || facts.is_hermitian())) {
    // W r is between a quarter and a half of D⁻¹r.
    const double factor = *condition * (applies_inverse ? 1 : 4);
    evidence.by_rate = {factor * local.z_largest.value, factor * local.z_over_x.value};
  }
  return evidence;
}

/// The estimate may be too low by the factor `doubt`, which the report includes. Fields are looked for only
/// if the entries' own sizes do not settle the matter.
template <class V>
bool ErrorCheck<V>::accept(int column, const Estimate& estimate, double doubt,
                           std::optional<double>& field_ratio) {
  Verdict& verdict = verdicts_[column];
  const double x_largest = verdict.residual().x_largest;
  const double error = estimate.absolute / x_largest;
  if (!(doubt * error <= std::min(verdict.allowed_error(), 1.0))) return false;
  const double reported = is_known_singular() ? 1 : doubt * error;
  if (verdict.accept(reported, estimate.entrywise)) return true;
  if (!field_ratio) field_ratio = conditioning().field_ratio(meter(), b_[column], x_[column], x_largest);
  return verdict.accept(reported, error * *field_ratio);
}

/// Multigrid may be blind to a large part of the space, as it is to the gradients of a curl-curl matrix, and
/// yet converge for a b that has nothing there. A random vector has. Returns how much that one was amplified.
template <class V>
double ErrorCheck<V>::short_probe(int column) {
  constexpr double blind = std::numeric_limits<double>::infinity();
  std::optional<double>& known = conditioning().method.short_probe;
  if (!known) {
    const Buffer<V> v(solve_.backend(), solve_.unknowns());
    const Verdict outcome = solve_for_noise(column, 0.25, 8, v.data(), false);
    if (is_interrupted_) return blind;
    known = outcome.reason() == StopReason::converged ? outcome.residual().x_largest : blind;
  }
  return *known;
}

/// A large v may only be a slow mode. Subtracting a solution d of A d = A v leaves its part in the null
/// space. If the product with that is mere rounding, so small a change of A makes it singular (Oettli and
/// Prager).
template <class V>
bool ErrorCheck<V>::purifies_to_null_vector(int column, V* v) {
  Backend& backend = solve_.backend();
  const Buffer<V> product(backend, solve_.rows());
  const Buffer<V> zero(backend, solve_.rows());
  zero.zero();
  const auto product_over_rounding = [&] {
    meter().subtract_precisely(zero.data(), v, product.data());
    return meter().copy(product.data(), product.data()).largest /
           (8 * epsilon<V> * conditioning().largest_term(meter(), v));
  };
  const double excess = product_over_rounding();
  if (excess <= 1) return true;
  const Buffer<V> d(backend, solve_.unknowns());
  solve_auxiliary(column, {product.data()}, {d.data()}, 0.25 / excess / root_of_rows(),
                  budget(verdicts_[column]));
  generate(backend, d.size(), v, Corrected<V>{v, d.data(), 1});
  return product_over_rounding() <= 1;
}

/// For a random g of variance 1, entry i of v = (W A)⁻¹g is about the 2-norm of row i of that inverse, so
/// max |e| ≲ max |v| ‖W r‖ (as in Kenney and Laub's statistical condition estimates). g has a part of about 1
/// in every mode, so a residual far below 1 shows that the solve has met them all.
template <class V>
void ErrorCheck<V>::probe(int column) {
  MethodHistory& findings = conditioning().method;
  if (conditioning().amplification || findings.probe_has_failed || is_known_singular()) return;
  Verdict& verdict = verdicts_[column];
  Buffer<V> v(solve_.backend(), solve_.unknowns());
  const Verdict outcome = solve_for_noise(column, 0.01 / root_of_rows(), budget(verdict), v.data(),
                                          solve_.facts.reach != Reach::exact);
  if (is_interrupted_) return;
  const double largest = outcome.residual().x_largest;
  // If rounding all but swamps g, v may be a null vector. Small units of its unknowns do not do that. In
  // single precision a fine mesh comes near it.
  constexpr double swamps_from = std::min(1e-4 / epsilon<double>, 1 / epsilon<V>);
  if (largest > swamps_from && conditioning().largest_term(meter(), v.data()) > swamps_from &&
      purifies_to_null_vector(column, v.data()))
    conditioning().null_vector = std::move(v);
  if (is_interrupted_) return;
  if (outcome.reason() == StopReason::converged) {
    conditioning().amplification = 2 * std::max(largest, 1.0);
  } else if (outcome.reason() == StopReason::iteration_limit && solve_.facts.is_a_trial &&
             solve_.facts.reach == Reach::diagonal && 4 * verdict.iterations() < outcome.iterations()) {
    verdict.conclude(StopReason::too_slow);  // Only this b was easy.
  } else {
    findings.probe_has_failed = true;
  }
}

/// A singular system is seldom compatible to the last digit, and a method that goes on then blows up. So x is
/// kept, if the tolerance holds in every field by itself.
template <class V>
void ErrorCheck<V>::hold_if_compatible(int column) {
  Verdict& verdict = verdicts_[column];
  if (histories_[column].saved_residual) return;
  V* r = solve_.method.right_hand_sides()[column];
  TrueResidual residual = meter()({b_[column]}, {x_[column]}, {r}).front();
  conditioning().add_backward_error(meter(), b_[column], x_[column], r, residual);
  if (!(residual.backward->componentwise <= 10 * verdict.tolerance())) return;
  if (const auto& null_vector = conditioning().null_vector; null_vector && meter().matrix.is_square) {
    // Where the null vector lives, x may have any size, so the residual counts against b alone.
    const MeasureAlongNullVector<V> measure{null_vector->data(),
                                            1e-3 * meter().largest_entry(null_vector->data()), b_[column], r,
                                            meter().weights};
    const auto sizes = meter().ranks().total(reduce(solve_.backend(), solve_.rows(), measure));
    if (sizes[0].value > 0 && sizes[1].value > std::sqrt(verdict.tolerance()) * sizes[0].value) return;
  }
  save(column, residual);
  histories_[column].saved_is_singular = true;
  verdict.limit_iterations(2 * verdict.iterations() + 50);
}

/// False if x is at the level of rounding, and no bound is small enough.
template <class V>
bool ErrorCheck<V>::judge_by_bounds(int column, const CheapEvidence& cheap) {
  Verdict& verdict = verdicts_[column];
  const TrueResidual residual = verdict.residual();
  const bool is_loose = verdict.allowed_error() >= 1;
  std::optional<double> field_ratio;
  if (accept(column, cheap.by_dominance, 1, field_ratio)) return true;
  // A residual that rounding keeps above the tolerance may be that of a null vector, which no rate shows.
  const bool rate_may_do = verdict.meets_requirements() && structure().contrast * cheap.by_rate.absolute <=
                                                               verdict.allowed_error() * residual.x_largest;
  if (rate_may_do &&
      (structure().is_dominant || is_loose ||
       short_probe(column) * residual.norms.weighted <= verdict.allowed_error() * residual.x_largest) &&
      accept(column, cheap.by_rate, structure().contrast, field_ratio)) {
    return true;
  }

  if (!verdict.is_backward_stable() && !is_loose && !is_interrupted_) probe(column);
  if (verdict.reason() || is_interrupted_) return true;
  const double amplification = conditioning().amplification.value_or(std::numeric_limits<double>::infinity());
  const double bound = amplification * (residual.norms.weighted + residual.rounding);
  if (accept(column, {bound, bound * cheap.reciprocal_of_x}, 1, field_ratio)) return true;
  if (verdict.accept(std::nullopt, std::numeric_limits<double>::infinity())) return true;
  if (verdict.is_backward_stable()) return false;

  if (is_known_singular() || conditioning().null_vector) hold_if_compatible(column);
  if (!field_ratio)
    field_ratio = conditioning().field_ratio(meter(), b_[column], x_[column], residual.x_largest);
  const double allowed = std::min(verdict.allowed_error(), no_digit) * residual.x_largest / *field_ratio;
  verdict.demand(allowed / amplification / 3, bound / residual.x_largest);
  return true;
}

#define RV_INSTANTIATE(V)                                          \
  template auto ErrorCheck<V>::cheap_evidence(int)->CheapEvidence; \
  template bool ErrorCheck<V>::judge_by_bounds(int, const CheapEvidence&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
