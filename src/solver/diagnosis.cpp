#include "solver/diagnosis.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "solver/survey_kernels.hpp"

namespace resolvent::detail {

namespace {

constexpr const char* singular_remedy =
    "check b and the boundary conditions, or declare the null space to solve for the rest of b";

/// Such an x is nearly a null vector. Another attempt may yet find a smaller one.
Diagnosis swamped_diagnosis(bool is_single) {
  return {Diagnosis::Cause::singular, StopReason::singular,
          fmt::format("x grew until its rounding swamped b, so the matrix is singular to working precision, "
                      "and the system is probably inconsistent; {}{}",
                      is_single ? "try double precision, " : "", singular_remedy)};
}

Diagnosis rounding_diagnosis(double level, double residual, bool is_single) {
  const char* cause = !is_single && level > 1e-9 ? ", as the matrix is ill-conditioned or singular" : "";
  return {Diagnosis::Cause::rounding, StopReason::stagnated,
          fmt::format("rounding x alone leaves a relative residual of up to {:.1e}{}; try -ksp_rtol {:.0e}{}",
                      level, cause, std::max(4 * residual, level), is_single ? ", or double precision" : ""),
          true};
}

template <class V>
RowSymptoms<V> examine(Backend& backend, const Failure<V>& failure) {
  const WholeRows<V> a(failure.matrix);
  RowSymptoms<V> own =
      reduce(backend, a.csr().rows, ExamineRows<V>{a.csr(), failure.b, a.extend(failure.x).data});
  own.not_finite = own.not_finite.counted_from(failure.rows.first_row());
  own.zero_row = own.zero_row.counted_from(failure.rows.first_row());
  return ranks_of(failure.rows.context()).total(own);
}

}  // namespace

template <class V>
Diagnosis diagnose(Backend& backend, const Failure<V>& failure, Evidence& evidence) {
  using Cause = Diagnosis::Cause;
  const Timed timed(backend, "solver diagnosis");
  const Index rows = failure.rows.rows();
  const RowSymptoms<V> found = examine(backend, failure);
  if (found.not_finite.found()) {
    return {Cause::no_solution, StopReason::not_finite,
            fmt::format("row {} of the matrix, counted from 0, holds a NaN or an infinity",
                        found.not_finite.index)};
  }

  const double rhs = found.rhs.root();
  const bool must_be_compatible = rows <= failure.cols && !failure.has_null_space;
  if (must_be_compatible && found.unreachable.root() > failure.tolerance * rhs) {
    return {Cause::no_solution, StopReason::singular,
            fmt::format(
                "the system is inconsistent: row {} of the matrix, counted from 0, is zero, but that of b "
                "is not; give that row an equation, or remove it",
                found.zero_row.index)};
  }
  const double mean_part = modulus(found.rhs_total) / std::sqrt(static_cast<double>(rows)) / rhs;
  if (must_be_compatible && found.unbalanced == 0 &&
      mean_part > std::max(failure.tolerance, 64 * epsilon<V>) && evidence.traits().is_hermitian) {
    return {Cause::no_solution, StopReason::singular,
            fmt::format(
                "the system is inconsistent: each row of the matrix adds up to zero, but b does not, so no "
                "relative residual is below {:.1e}; -ksp_constant_null_space solves for the rest of b",
                mean_part)};
  }

  // The relative residual that rounding x alone can cause: ε ‖|A||x|‖ / ‖b‖.
  const double level = epsilon<V> * found.terms.root() / rhs;
  const double residual = failure.verdict.relative_residual();
  constexpr bool is_single = std::is_same_v<RealOf<V>, float>;
  if (level > 0.1 && residual <= level / std::cbrt(epsilon<V>)) return swamped_diagnosis(is_single);
  if (residual <= 2 * level) return rounding_diagnosis(level, residual, is_single);

  const Method method = failure.method;
  const bool needs_hermitian = method == Method::cg || method == Method::fcg || method == Method::minres;
  if (needs_hermitian && !evidence.traits().is_hermitian) {
    return {Cause::wrong_method, std::nullopt,
            fmt::format("{} needs a Hermitian matrix, which this is not; leave out -ksp_type",
                        to_string(method))};
  }
  return {};
}

Diagnosis diagnose_lost_pivot(const std::string& pivot) {
  return {Diagnosis::Cause::singular, StopReason::singular,
          fmt::format("{}. No solution was found, so the system is probably inconsistent; {}", pivot,
                      singular_remedy)};
}

#define RV_INSTANTIATE(V) template Diagnosis diagnose(Backend&, const Failure<V>&, Evidence&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
