#include "solver/check/diagnosis.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "options/types.hpp"
#include "solver/check/probes.hpp"
#include "solver/check/symptom_kernels.hpp"

namespace resolvent::detail {

namespace {

constexpr const char* singular_remedy =
    "check b and the boundary conditions, or declare the null space to solve for the rest of b (for an "
    "elastic body with too few supports, its rigid-body modes)";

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

std::string digits_of(double error) {
  const int digits = error < 1 ? static_cast<int>(-std::log10(error)) : 0;
  return digits < 1 ? "no digit of x is certain"
                    : fmt::format("x has only about {} correct digit{}", digits, digits == 1 ? "" : "s");
}

template <class V>
RowSymptoms<V> examine(const Failure<V>& failure) {
  const WholeRows<V> a(*failure.meter.matrix.blocks);
  RowSymptoms<V> own = reduce(failure.meter.backend(), a.csr().rows,
                              ExamineRows<V>{a.csr(), failure.b, a.extend(failure.x).data});
  own.not_finite = own.not_finite.counted_from(failure.rows.first_row());
  own.zero_row = own.zero_row.counted_from(failure.rows.first_row());
  return failure.meter.ranks().total(own);
}

/// The causes that no other attempt could overcome.
template <class V>
std::optional<Diagnosis> diagnose_no_solution(const Failure<V>& failure, const RowSymptoms<V>& found) {
  using Cause = Diagnosis::Cause;
  if (found.not_finite.found()) {
    return Diagnosis{Cause::no_solution, StopReason::not_finite,
                     fmt::format("row {} of the matrix, counted from 0, holds a NaN or an infinity",
                                 found.not_finite.index)};
  }
  const Index rows = failure.rows.rows();
  if (rows > failure.cols.rows() || failure.has_null_space) return std::nullopt;
  const Verdict& verdict = failure.verdict;
  const double rhs = found.rhs.root();
  // An equation 0 = c is false in any units.
  const double negligible = verdict.rules().criterion == Criterion::error ? 0 : verdict.tolerance() * rhs;
  if (found.unreachable.root() > negligible) {
    return Diagnosis{
        Cause::no_solution, StopReason::singular,
        fmt::format(
            "the system is inconsistent: row {} of the matrix, counted from 0, is zero, but that of b "
            "is not; give that row an equation, or remove it",
            found.zero_row.index)};
  }
  const double mean_part = modulus(found.rhs_total) / std::sqrt(static_cast<double>(rows)) / rhs;
  if (found.unbalanced == 0 && mean_part > std::max(verdict.tolerance(), 64 * epsilon<V>) &&
      failure.is_hermitian()) {
    return Diagnosis{
        Cause::no_solution, StopReason::singular,
        fmt::format(
            "the system is inconsistent: each row of the matrix adds up to zero, but b does not, so no "
            "relative residual is below {:.1e}; -ksp_constant_null_space solves for the rest of b. An "
            "elastic body needs supports instead, or its rigid-body modes as the null space",
            mean_part)};
  }
  return std::nullopt;
}

/// A residual cannot fall below the error in the products that give it.
template <class V>
Diagnosis diagnose_operator(const Failure<V>& failure) {
  const Verdict& verdict = failure.verdict;
  if (verdict.reason() == StopReason::not_finite) return {};
  const double noise = measure_nonlinearity(failure.meter.matrix.product, failure.cols.local_rows());
  if (!(noise > 1000 * epsilon<V>) || verdict.relative_residual() > std::max(1e4 * noise, 1e-3))
    return diagnose(verdict);
  return {Diagnosis::Cause::rounding, StopReason::stagnated,
          fmt::format(
              "the operator is linear only to about {:.0e}, as a finite-difference Jacobian is, and the "
              "residual cannot fall below the error of its products; try -ksp_rtol {:.0e}, or exact products",
              noise, std::min(10 * std::max(verdict.worst_residual(), noise), 0.1)),
          true};
}

}  // namespace

Diagnosis diagnose(const Verdict& verdict) {
  using Cause = Diagnosis::Cause;
  const Verdict::Rules& rules = verdict.rules();
  if (rules.criterion != Criterion::error) return {};
  if (std::isinf(verdict.residual().x_largest))
    return {Cause::no_solution, StopReason::not_finite, "the initial guess holds a NaN or an infinity"};
  const bool is_single = rules.epsilon > epsilon<double>;
  const std::optional<double>& error = verdict.estimated_error();
  const bool is_least_squares = verdict.residual().slope.has_value();
  if (is_least_squares && error) {
    return {Cause::unconfirmed, std::nullopt,
            fmt::format(
                "the gradient is small, but {}, as the rows or the columns differ too much in size for the "
                "method; try a stronger -pc_type, smaller weights{}",
                digits_of(*error), is_single ? ", or double precision" : ", or columns in like units")};
  }
  if (verdict.reason() == StopReason::singular) return swamped_diagnosis(is_single);
  if (verdict.is_backward_stable() && error) {
    if (*error >= no_digit && verdict.worst_residual() > 0.01) return swamped_diagnosis(is_single);
    if (*error >= no_digit) {
      Diagnosis singular = swamped_diagnosis(is_single);
      singular.text = fmt::format(
          "the matrix is singular to working precision, and the residual cannot fall below {:.0e}: the "
          "system is slightly inconsistent, or rounding x leaves that much; {}{}",
          verdict.worst_residual(), is_single ? "try double precision, " : "", singular_remedy);
      return singular;
    }
    return {Cause::rounding, StopReason::stagnated,
            fmt::format("the matrix is so ill-conditioned that {}, and rounding x alone leaves that "
                        "residual; try {}-ksp_rtol {:.0e}",
                        digits_of(*error), is_single ? "double precision, or " : "",
                        std::min(4 * verdict.worst_residual(), 4 * *error / (is_single ? 1e3 : 1e4))),
            true};
  }
  constexpr const char* remedy =
      "try a stronger -pc_type; -ksp_norm_type unpreconditioned would accept this x";
  if (verdict.was_in_doubt()) {
    return {
        Cause::unconfirmed, std::nullopt,
        fmt::format(
            "the residual met the tolerance, but the matrix is ill-conditioned or singular, and the method "
            "could not go on until the error of x was small too; {}",
            remedy)};
  }
  if (verdict.relative_residual() <= verdict.tolerance() && !is_least_squares) {
    return {Cause::unconfirmed, std::nullopt,
            fmt::format("the residual is small only beside a few large rows: with the rows equilibrated it "
                        "is {:.1e}. If the system is not inconsistent, {}",
                        verdict.equilibrated_residual(), remedy)};
  }
  return {};
}

template <class V>
Diagnosis diagnose(const Failure<V>& failure) {
  const Timed timed(failure.meter.backend(), "solver diagnosis");
  const Verdict& verdict = failure.verdict;
  if (std::isinf(verdict.residual().x_largest)) return diagnose(verdict);
  if (failure.meter.matrix.blocks == nullptr) return diagnose_operator(failure);
  const RowSymptoms<V> found = examine(failure);
  if (const std::optional<Diagnosis> certain = diagnose_no_solution(failure, found)) return *certain;

  // The relative residual that rounding x alone can cause: ε ‖|A||x|‖ / ‖b‖.
  const double level = epsilon<V> * found.terms.root() / found.rhs.root();
  const double residual = verdict.relative_residual();
  constexpr bool is_single = std::is_same_v<RealOf<V>, float>;
  if (verdict.rules().criterion == Criterion::residual) {
    if (level > 0.1 && residual <= level / std::cbrt(epsilon<V>)) return swamped_diagnosis(is_single);
    if (residual <= 2 * level) return rounding_diagnosis(level, residual, is_single);
  } else if (const double x_rounding = epsilon<V> * verdict.residual().x_largest;
             !verdict.residual().slope && x_rounding > 0.1 * verdict.rhs().weighted &&
             verdict.residual().largest <= x_rounding / std::cbrt(epsilon<V>) && level > 0.1) {
    return swamped_diagnosis(is_single);
  }

  const Method method = failure.method;
  if (type_of(method).needs_hermitian && !verdict.is_backward_stable() && !failure.is_hermitian()) {
    return {Diagnosis::Cause::wrong_method, std::nullopt,
            fmt::format("{} needs a Hermitian matrix, which this is not; leave out -ksp_type",
                        to_string(method))};
  }
  return diagnose(verdict);
}

std::string remark_on_success(const Verdict& verdict) {
  const std::optional<double>& error = verdict.estimated_error();
  if (verdict.reason() != StopReason::converged || !error) return {};
  if (*error >= 1) {
    return "x meets the tolerance, but no digit of it is certain: the matrix seems singular, so that x is "
           "one of many "
           "solutions, or is too ill-conditioned for this method and precision";
  }
  if (*error > verdict.allowed_error())
    return fmt::format("the matrix is so ill-conditioned that {}", digits_of(*error));
  if (verdict.sensitivity() > 0) {
    return fmt::format(
        "x solves the system as it is stored, but the matrix is so ill-conditioned that rounding "
        "its entries changes x by about {:.0e}, and rounding x leaves that residual",
        verdict.sensitivity());
  }
  if (verdict.field_error() > verdict.allowed_error()) {
    return fmt::format("a field of x is so small beside the rest that rounding spoils it: there, {}",
                       digits_of(verdict.field_error()));
  }
  if (verdict.relative_residual() > verdict.tolerance() && !verdict.residual().slope)
    return "the residual is above the tolerance only because x is rounded";
  return {};
}

Diagnosis diagnose_lost_pivot(const std::string& pivot) {
  return {Diagnosis::Cause::singular, StopReason::singular,
          fmt::format("{}. No solution was found, so the system is probably inconsistent; {}", pivot,
                      singular_remedy)};
}

#define RV_INSTANTIATE(V) template Diagnosis diagnose(const Failure<V>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
