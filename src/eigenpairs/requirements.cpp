#include "eigenpairs/requirements.hpp"

#include <fmt/core.h>

#include <bit>

#include "core/operation.hpp"

namespace resolvent::detail {

namespace {

void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) throw InputError(fmt::format("eigenpairs: {}", message));
}

void require_reach(EigenMethod method, Which which) {
  refuse_if(has_shift(which) && method != EigenMethod::shift_invert,
            fmt::format("{} finds only the ends of the spectrum; '{}' needs shift_invert", to_string(method),
                        to_string(which)));
  refuse_if(
      which == Which::largest_magnitude && method != EigenMethod::lanczos,
      fmt::format("{} works at one end of the spectrum; ask for the smallest or the largest, or use lanczos",
                  to_string(method)));
}

template <class T>
std::optional<EigenMethod> implied_method(const EigenProblem<T>& problem, const EigenOptions& options) {
  std::optional<EigenMethod> method = options.method;
  const auto imply = [&](bool is_given, EigenMethod implied, std::string_view what) {
    if (!is_given) return;
    refuse_if(method.value_or(implied) != implied,
              fmt::format("{} would have no effect with {}", what, to_string(method.value_or(implied))));
    refuse_if(options.solver.has_value(), fmt::format("solver options would have no effect beside {}", what));
    method = implied;
  };
  imply(bool{problem.preconditioner}, EigenMethod::lobpcg, "a preconditioner of your own");
  imply(bool{problem.shifted_inverse}, EigenMethod::shift_invert, "the inverse of A − σB");
  imply(bool{problem.b_inverse}, EigenMethod::lanczos, "the inverse of B");
  if (method) return method;
  if (options.which == Which::largest_magnitude)
    return options.solver ? std::optional(EigenMethod::lanczos) : method;
  if (!options.solver) return std::nullopt;
  return has_shift(options.which) || options.solver->method ? EigenMethod::shift_invert : EigenMethod::lobpcg;
}

}  // namespace

void require_valid(const EigenOptions& options, const Communicator& ranks) {
  refuse_if(options.count < 1, fmt::format("the count must be at least 1, not {}", options.count));
  const double tolerance = options.tolerance.value_or(0);
  refuse_if(!(tolerance >= 0 && tolerance < 1),
            fmt::format("the tolerance must be at least 0 and below 1, not {}", tolerance));
  refuse_if(options.max_iterations < 0, "the limit on iterations must not be negative");
  refuse_if(!std::isfinite(options.shift.value_or(0)), "the shift must be finite");
  refuse_if(options.shift && !has_shift(options.which),
            fmt::format("a shift would have no effect with '{}'; ask for 'nearest', 'above' or 'below'",
                        to_string(options.which)));
  refuse_if(options.basis_size && *options.basis_size <= options.count,
            fmt::format("the basis must have more vectors than the count, {}", options.count));
  refuse_if(options.basis_size && options.method == EigenMethod::lobpcg,
            "the size of Lanczos's basis would have no effect with lobpcg");
  refuse_if(options.transform != SpectralTransform::shift_invert && options.which == Which::nearest &&
                options.shift.value_or(0) == 0,
            "the buckling and Cayley transforms need a shift that is not zero");
  refuse_if(options.transform == SpectralTransform::cayley && !has_shift(options.which),
            "the Cayley transform would have no effect without a shift");

  const auto bits = [](std::optional<double> value) { return value ? std::bit_cast<Index>(*value) : -1; };
  for (const Index value :
       {options.count, static_cast<Index>(options.which), bits(options.shift), bits(options.tolerance),
        options.max_iterations, options.method ? static_cast<Index>(*options.method) : -1,
        Index{options.solver.has_value()}, options.basis_size.value_or(-1),
        static_cast<Index>(options.transform), Index{options.drops_identity_rows},
        static_cast<Index>(options.seed)})
    ranks.require_same("an option of eigenpairs", value);
}

template <class T>
std::optional<EigenMethod> required_method(const Pencil<T>& pencil, const EigenProblem<T>& problem,
                                           const EigenOptions& options) {
  refuse_if(
      options.count > pencil.dimension(),
      fmt::format("{} pairs were asked for, but the problem has only {}", options.count, pencil.dimension()));
  if (problem.guess != nullptr) {
    require_same_context("eigenpairs", pencil.space().context(), problem.guess->context());
    require_size("eigenpairs", "the number of rows of the guess", problem.guess->rows(),
                 pencil.space().layout().rows());
    require_layout("eigenpairs", "the guess", problem.guess->row_layout(), pencil.space().layout());
    refuse_if(!std::isfinite(problem.guess->norm()), "the guess has a NaN or an infinity");
  }
  const bool is_b_definite = !pencil.is_buckling() && !pencil.has_massless_rows();
  refuse_if(
      !is_b_definite && (options.which == Which::largest || options.which == Which::largest_magnitude),
      "B is not positive definite, so the largest eigenvalues may be infinite; ask for the smallest, or "
      "for those near a shift");
  refuse_if(problem.b_inverse && !problem.b, "the inverse of B was given without B");
  refuse_if(problem.shifted_inverse && !has_shift(options.which),
            "the inverse of A − σB needs its shift; ask for 'nearest', 'above' or 'below'");
  refuse_if(problem.give_hints && !pencil.has_entries(), "hints would have no effect on an operator");
  refuse_if(pencil.has_constraints() && has_shift(options.which),
            "constraints serve only the ends of the spectrum");

  const std::optional<EigenMethod> method = implied_method(problem, options);
  if (!method) return method;
  require_reach(*method, options.which);
  if (method == EigenMethod::lanczos) {
    refuse_if(!is_b_definite, "lanczos needs a B that is positive definite; use lobpcg or shift_invert");
    refuse_if(options.solver && !problem.b, "solver options would have no effect with lanczos and no B");
  } else if (method == EigenMethod::lobpcg) {
    refuse_if(options.solver && options.solver->method, "lobpcg takes a preconditioner, but no -ksp_type");
    refuse_if(options.solver && !pencil.has_entries(),
              "an operator has no entries to build a preconditioner from");
  } else {
    refuse_if(pencil.has_constraints(), "shift_invert takes no constraints; use lobpcg or lanczos");
  }
  return method;
}

#define RV_INSTANTIATE(T)                                                                       \
  template std::optional<EigenMethod> required_method(const Pencil<T>&, const EigenProblem<T>&, \
                                                      const EigenOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
