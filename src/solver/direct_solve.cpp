#include "resolvent/direct_solve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/launch.hpp"
#include "dense/entrywise.hpp"
#include "dense/operands.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "solver/kernels.hpp"
#include "solver/options.hpp"
#include "solver/recipe.hpp"
#include "solver/verdict.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class Matrix>
auto columns_of(Matrix& matrix, ColumnRange range) {
  return matrix.view(0, range.first, matrix.rows(), range.count);
}

template <class To, class From>
DenseMatrix<To> converted(const DenseMatrix<From>& from) {
  auto to = made_from<DenseMatrix<To>>(from, from.rows(), from.cols());
  Operation operation("dense change of precision", {}, from, to);
  for_each(operation.backend(), from.rows() * from.cols(),
           ConvertEntries<Native<From>, Native<To>>{from.rows(),
                                                    {operation.read(from), from.leading_dimension()},
                                                    {operation.overwrite(to), to.leading_dimension()}});
  return to;
}

/// r −= A x, in double precision: in single, rounding could hide a residual that misses the tolerance.
template <class T>
void subtract_product(const DenseMatrix<T>& a, const DenseMatrix<T>& x, DenseMatrix<T>& r) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    a.multiply(x, r, {.alpha = -1, .beta = 1});
  } else {
    using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    DenseMatrix<Double> wide = converted<Double>(r);
    subtract_product(converted<Double>(a), converted<Double>(x), wide);
    r.copy_from(converted<T>(wide));
  }
}

/// ‖Aᴴr‖ / (‖A‖ ‖r‖) for each column. r is scaled to norm 1 first: an underflow in Aᴴr would pass for
/// success.
template <class T>
std::vector<std::optional<double>> least_squares_slopes(const DenseMatrix<T>& a, const DenseMatrix<T>& r,
                                                        const std::vector<Real<T>>& residual_norms) {
  std::vector<std::optional<double>> slopes(r.cols());
  if (a.rows() <= a.cols()) return slopes;
  const double matrix_norm = a.norm();
  if (!std::isfinite(matrix_norm)) return slopes;

  Vector<T> scales(r.context(), r.cols());
  std::ranges::transform(residual_norms, scales.host_overwrite().data(),
                         [](Real<T> norm) { return 1 / norm; });
  DenseMatrix<T> directions = r.duplicate();
  directions.scale_columns(scales);
  auto gradients = made_from<DenseMatrix<T>>(a, a.cols(), r.cols());
  a.multiply(directions, gradients, {.left = Form::adjoint});
  std::ranges::transform(gradients.column_norms().to_host(), slopes.begin(),
                         [&](double norm) { return norm == 0 ? 0 : norm / matrix_norm; });
  return slopes;
}

/// x += A⁺ (b − A x), with the residual from the matrix itself, until each column has its verdict.
template <class T>
class Refinement {
 public:
  Refinement(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& x,
             const SolverOptions& options)
      : a_(a), b_(b), x_(x), residuals_(made_from<DenseMatrix<T>>(a, b.rows(), b.cols())) {
    prepare_operands(options.use_initial_guess);
    residuals_.copy_from(b);
    const std::vector<Real<T>> rhs_norms = residuals_.column_norms().to_host();
    std::vector<Real<T>> residual_norms = rhs_norms;
    if (options.use_initial_guess) {
      for (Index j = 0; j < b.cols(); ++j) {
        if (rhs_norms[j] == 0) x.column(j).set(0);
      }
      residual_norms = find_residuals({0, b.cols()});
    }
    const Verdict::Rules rules{.relative_tolerance = relative_tolerance<Real<T>>(options),
                               .absolute_tolerance = options.absolute_tolerance,
                               .max_iterations = options.max_iterations,
                               .epsilon = epsilon<T>};
    for (Index j = 0; j < b.cols(); ++j)
      verdicts_.emplace_back(rules, rhs_norms[j], TrueResidual{residual_norms[j]});
  }

  /// Neighbouring columns are corrected together, and one that has its verdict is never touched again.
  void run(const DenseFactorisation<T>& factors) {
    const auto is_open = [](const Verdict& verdict) { return !verdict.reason(); };
    for (auto first = verdicts_.begin();
         (first = std::find_if(first, verdicts_.end(), is_open)) != verdicts_.end();) {
      correct(factors,
              {first - verdicts_.begin(), std::find_if_not(first, verdicts_.end(), is_open) - first});
    }
  }

  const std::vector<Verdict>& verdicts() const { return verdicts_; }

 private:
  /// Holding all three at once refuses an x that overlaps the others, before anything changes.
  void prepare_operands(bool use_initial_guess) {
    Operation operation("direct solve start", {}, a_, b_, x_);
    operation.read(a_);
    operation.read(b_);
    if (use_initial_guess) {
      operation.modify(x_);
    } else {
      fill_panel(operation.backend(), overwrite_panel(operation, x_), Native<T>{});
    }
  }

  /// Returns their norms.
  std::vector<Real<T>> find_residuals(ColumnRange range) {
    DenseMatrix<T> r = columns_of(residuals_, range);
    r.copy_from(columns_of(b_, range));
    subtract_product(a_, columns_of(x_, range), r);
    return r.column_norms().to_host();
  }

  void correct(const DenseFactorisation<T>& factors, ColumnRange range) {
    const DenseMatrix<T> r = columns_of(residuals_, range);
    auto correction = made_from<DenseMatrix<T>>(a_, a_.cols(), range.count);
    factors.solve(r, correction);
    columns_of(x_, range).axpy(1, correction);
    const std::vector<Real<T>> norms = find_residuals(range);
    const std::vector<std::optional<double>> slopes = least_squares_slopes(a_, r, norms);
    for (Index j = 0; j < range.count; ++j) verdicts_[range.first + j].review_direct({norms[j], slopes[j]});
  }

  const DenseMatrix<T>& a_;
  const DenseMatrix<T>& b_;
  DenseMatrix<T>& x_;
  DenseMatrix<T> residuals_;
  std::vector<Verdict> verdicts_;
};

Preconditioner choose_factorisation(const SolverOptions& options, Index rows, Index cols) {
  validate(options);
  if (!allows_direct_solve(options)) {
    throw InputError(
        "direct_solve takes only -ksp_type preonly, with -pc_type lu or qr; for others, give to_sparse(A) to "
        "a Solver");
  }
  if (options.preconditioner == Preconditioner::lu && rows != cols) {
    throw InputError(
        fmt::format("the matrix is {} × {}, but lu needs a square one; try -pc_type qr", rows, cols));
  }
  return options.preconditioner.value_or(rows == cols ? Preconditioner::lu : Preconditioner::qr);
}

/// If there are no factors, the report says why.
template <class T>
std::optional<DenseFactorisation<T>> factorise(const DenseMatrix<T>& a, Report& report) {
  try {
    if (report.preconditioner == Preconditioner::lu) return DenseLu<T>(a);
    return DenseQr<T>(a);
  } catch (const FactorisationError& error) {
    const bool is_singular = error.cause() != FactorisationError::Cause::not_finite;
    report.reason = is_singular ? StopReason::singular : StopReason::not_finite;
    report.detail = error.what();
    return std::nullopt;
  }
}

}  // namespace

template <Scalar T>
std::vector<Report> direct_solve(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& x,
                                 const SolverOptions& options) {
  refuse_distributed("direct_solve", "collect() to bring the rows to one rank", a, b, x);
  require_size("direct_solve", "the number of rows of b", b.rows(), a.rows());
  require_size("direct_solve", "the number of rows of x", x.rows(), a.cols());
  require_size("direct_solve", "the number of columns of x", x.cols(), b.cols());
  const bool is_bound = a.bound_to_cpu() || b.bound_to_cpu() || x.bound_to_cpu();
  Report common{.method = Method::preonly,
                .preconditioner = choose_factorisation(options, a.rows(), a.cols()),
                .device = is_bound ? Device::cpu : a.context().device()};
  common.options = Recipe{common.method, common.preconditioner}.options();
  if (b.cols() == 0) return {};

  // With any operand bound, all the work follows a copy of the matrix that is bound too.
  std::optional<DenseMatrix<T>> bound_copy;
  if (is_bound && !a.bound_to_cpu()) {
    bound_copy.emplace(a.context(), a.rows(), a.cols()).bind_to_cpu();
    bound_copy->copy_from(a);
  }
  const DenseMatrix<T>& matrix = bound_copy ? *bound_copy : a;

  const Timed timed(backend_of(a.context()), "direct solve");
  const Stopwatch in_all;
  Refinement<T> refinement(matrix, b, x, options);
  const Stopwatch factorising;
  const std::optional<DenseFactorisation<T>> factors = factorise(matrix, common);
  common.setup_seconds = factorising.seconds();
  if (factors) refinement.run(*factors);
  common.solve_seconds = in_all.seconds() - common.setup_seconds;

  std::vector<Report> reports;
  for (const Verdict& verdict : refinement.verdicts()) {
    Report& report = reports.emplace_back(common);
    if (factors) report.reason = *verdict.reason();
    report.iterations = verdict.iterations();
    report.relative_residual = verdict.relative_residual();
  }
  return reports;
}

template <Scalar T>
Report direct_solve(const DenseMatrix<T>& a, const Vector<T>& b, Vector<T>& x, const SolverOptions& options) {
  DenseMatrix<T> column = as_matrix(x);
  return direct_solve(a, as_matrix(b), column, options).front();
}

#define RV_INSTANTIATE(T)                                                                                  \
  template std::vector<Report> direct_solve(const DenseMatrix<T>&, const DenseMatrix<T>&, DenseMatrix<T>&, \
                                            const SolverOptions&);                                         \
  template Report direct_solve(const DenseMatrix<T>&, const Vector<T>&, Vector<T>&, const SolverOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
