#include "resolvent/direct_solve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "operator/weighted_operators.hpp"
#include "options/option_tree.hpp"
#include "options/validation.hpp"
#include "solver/automatic/candidate.hpp"
#include "solver/check/checked_solve.hpp"
#include "solver/check/diagnosis.hpp"
#include "solver/dense/dense_kernels.hpp"
#include "solver/dense/dense_operators.hpp"
#include "solver/require_convergence.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

template <class To, class From>
DenseMatrix<To> converted(const DenseMatrix<From>& from) {
  DenseMatrix<To> to(from.context(), from.rows(), from.cols());
  Operation operation("dense change of precision", {}, from, to);
  for_each(operation.backend(), from.rows() * from.cols(),
           ConvertEntries<Native<From>, Native<To>>{from.rows(),
                                                    {operation.read(from), from.leading_dimension()},
                                                    {operation.overwrite(to), to.leading_dimension()}});
  return to;
}

/// r = b − A x in double precision: in single, rounding could hide a residual that misses the tolerance.
template <class T, class V = Native<T>>
auto subtraction_in_double(const DenseMatrix<T>& a) -> decltype(ResidualMeter<V>::subtract_dense) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    return {};
  } else {
    using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    return [wide = std::make_shared<DenseMatrix<Double>>(converted<Double>(a))](
               Columns<const V> b, Columns<const V> x, Columns<V> r) {
      const Context& context = wide->context();
      DenseMatrix<Double> difference = converted<Double>(wrap_columns<T>(context, b, wide->rows()));
      wide->multiply(converted<Double>(wrap_columns<T>(context, x, wide->cols())), difference,
                     {.alpha = -1, .beta = 1});
      wrap_columns<T>(context, r, wide->rows()).copy_from(converted<T>(difference));
    };
  }
}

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

/// Those of W A, if there are weights: pivots are chosen by size. If there are none, the report says why.
template <class T>
std::optional<DenseFactorisation<T>> factorise(const DenseMatrix<T>& a,
                                               const std::optional<RowWeights>& weights, Report& report) {
  if (weights) {
    Vector<T> scales(a.context(), a.rows());
    scales.set(1);
    {
      const auto access = scales.device_modify();
      auto* ones = reinterpret_cast<Native<T>*>(access.data());
      weigh_rows<Native<T>>(backend_of(a.context()), {a.rows(), *weights, false, 1, {ones}, {ones}, {}});
    }
    DenseMatrix<T> equilibrated = a.duplicate();
    equilibrated.scale_rows(scales);
    return factorise(equilibrated, std::nullopt, report);
  }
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

Report report_from(Report report, const Verdict& verdict, bool has_factors) {
  report.iterations = verdict.iterations();
  report.relative_residual = verdict.relative_residual();
  if (!has_factors && !std::isinf(verdict.residual().x_largest)) return report;
  report.estimated_error = verdict.estimated_error();
  const Diagnosis found = verdict.reason() == StopReason::converged
                              ? Diagnosis{.text = remark_on_success(verdict)}
                              : diagnose(verdict);
  report.reason = found.reason.value_or(verdict.reason().value());
  report.detail = found.text;
  return report;
}

/// b and x are in the memory of the matrix's device.
template <class T, class V = Native<T>>
std::vector<Report> solve_dense(const DenseMatrix<T>& a, Columns<const V> b, Columns<V> x,
                                const SolverOptions& options, Report common) {
  const Stopwatch in_all;
  const bool is_tall = a.rows() > a.cols();
  const bool tests_error = options.norm_type == NormType::equilibrated;
  const DenseOperator<T> product(a, Form::plain);
  const DenseOperator<T> adjoint(a, Form::adjoint);
  const CheckedMatrix<V> matrix{product, nullptr, a.cols(), a.rows() == a.cols()};
  Conditioning<V> conditioning;
  conditioning.follow_values(matrix, {});
  const std::optional<RowWeights> weights =
      is_tall ? std::nullopt : conditioning.equilibration().steering_weights();
  DenseFactorSolve<T> factors(a, b.count);
  factors.factors = factorise(a, weights, common);
  common.setup_seconds = in_all.seconds();

  const bool has_factors = factors.factors.has_value();
  const double norm = is_tall ? a.norm() : 0;
  const Buffer<V> gradient(product.backend(), is_tall ? a.cols() : 0);
  const CheckedSolve<V> solve{
      .meter = {matrix, conditioning.equilibration().weights(), a.rows(), is_tall ? &adjoint : nullptr, norm,
                gradient.data(), subtraction_in_double(a)},
      .method = factors,
      .rules = {.relative_tolerance = relative_tolerance<Real<T>>(options),
                .absolute_tolerance = options.absolute_tolerance,
                .max_iterations = has_factors ? options.max_iterations : 0,
                .epsilon = epsilon<T>,
                .criterion = tests_error ? Criterion::error : Criterion::residual,
                .matrix_norm = norm,
                .must_run = true,
                .has_complete_factors = true,
                .only_measures = !has_factors},
      .use_initial_guess = options.use_initial_guess,
      .conditioning = conditioning,
      .facts = {.reach = Reach::exact},
      .steering = {weights}};
  const std::vector<Verdict> verdicts = solve(b, x);
  common.solve_seconds = in_all.seconds() - common.setup_seconds;

  std::vector<Report> reports;
  reports.reserve(verdicts.size());
  for (const Verdict& verdict : verdicts) reports.push_back(report_from(common, verdict, has_factors));
  return reports;
}

}  // namespace

template <Scalar T>
std::vector<Report> direct_solve(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& x,
                                 const SolverOptions& options) {
  using V = Native<T>;
  refuse_distributed("direct_solve", "collect() to bring the rows to one rank", a, b, x);
  require_size("direct_solve", "the number of rows of b", b.rows(), a.rows());
  require_size("direct_solve", "the number of rows of x", x.rows(), a.cols());
  require_size("direct_solve", "the number of columns of x", x.cols(), b.cols());
  if (b.cols() > std::numeric_limits<int>::max()) throw InputError("direct_solve: b has 2³¹ columns or more");
  Report common{.method = Method::preonly,
                .preconditioner = choose_factorisation(options, a.rows(), a.cols())};
  common.options = Candidate{common.method, common.preconditioner}.options();
  if (b.cols() == 0) return {};

  // Holding all three at once refuses an x that overlaps the others, before anything changes.
  Operation operation("direct solve", {}, a, b, x);
  const V* entries = operation.read(a);
  const auto count = static_cast<int>(b.cols());
  const Columns<const V> rhs{operation.read(b), b.rows() > 0 ? b.leading_dimension() : 0, count};
  const Columns<V> solutions{options.use_initial_guess ? operation.modify(x) : operation.overwrite(x),
                             x.rows() > 0 ? x.leading_dimension() : 0, count};
  common.device = operation.backend().device();
  const Context context = common.device == a.context().device() ? a.context() : Context::cpu();
  const auto matrix = DenseMatrix<T>::wrap(context, reinterpret_cast<T*>(const_cast<V*>(entries)), a.rows(),
                                           a.cols(), a.leading_dimension(), Memory::device);
  std::vector<Report> reports = solve_dense(matrix, rhs, solutions, options, common);
  require_convergence(options, reports);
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
