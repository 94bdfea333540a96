#include "batch/one_by_one.hpp"

#include "batch/copy_kernels.hpp"
#include "core/launch.hpp"
#include "resolvent/direct_solve.hpp"
#include "resolvent/solver.hpp"
#include "resolvent/sparse_factorisation.hpp"

namespace resolvent::detail::batch {

namespace {

template <class V>
using Public = std::conditional_t<is_complex<V>, std::complex<RealOf<V>>, V>;

/// The right-hand sides or the solutions of one system.
template <class V>
struct StridedMatrix {
  const V* data;
  Index row_stride;
  Index column_stride;
  bool conjugates;

  void copy_to(DenseMatrix<Public<V>>& target) const { copy(target, target.device_overwrite().data(), true); }
  void copy_from(DenseMatrix<Public<V>>& source) const { copy(source, source.device_modify().data(), false); }

  void copy(const DenseMatrix<Public<V>>& packed, Public<V>* entries, bool packs) const {
    for_each(backend_of(packed.context()), packed.rows() * packed.cols(),
             CopyStrided<V>{const_cast<V*>(data), row_stride, column_stride, reinterpret_cast<V*>(entries),
                            packed.rows(), conjugates, packs});
  }
};

SolverOptions direct_options(const Tolerances& tolerances) {
  SolverOptions options;
  options.method = Method::preonly;
  options.preconditioner = Preconditioner::lu;
  options.relative_tolerance = tolerances.relative;
  options.absolute_tolerance = tolerances.absolute;
  return options;
}

/// A solver for one system calls it a success if few digits are the matrix's fault. A batch does not.
Ending ending_of(const Report& report, const Tolerances& tolerances) {
  const double error = std::min(report.estimated_error.value_or(report.converged() ? 0 : 1), 1.0);
  const double allowed =
      std::clamp(tolerances.relative * tolerances.error_per_residual, tolerances.least_error, greatest_error);
  StopReason reason = report.reason;
  if (report.converged() && error > allowed)
    reason = error < 1 ? StopReason::stagnated : StopReason::singular;
  return {reason, static_cast<int>(report.iterations), static_cast<float>(report.relative_residual),
          static_cast<float>(error)};
}

/// `solve(system, b, x)` returns a report for each column.
template <class V, class Solve>
void solve_each(Attempts<V>& attempts, const std::string& method, Solve solve) {
  if (attempts.left() == 0) return;
  const Systems<V>& systems = attempts.systems();
  const auto columns_of = [&](const V* all, int system) {
    return StridedMatrix<V>{all + systems.start(system, 0), systems.row_stride, systems.column_stride,
                            systems.conjugates};
  };
  DenseMatrix<Public<V>> b(attempts.context(), systems.rows, systems.columns);
  DenseMatrix<Public<V>> x(attempts.context(), systems.rows, systems.columns);
  std::vector<int> failures;
  for (const int system : attempts.unsolved()) {
    columns_of(systems.b, system).copy_to(b);
    Ending ending = Ending::none();
    for (const Report& report : solve(system, b, x)) ending += ending_of(report, systems.tolerances);
    columns_of(systems.x, system).copy_from(x);
    const BatchOutcome outcome = ending.outcome(Method::preonly, Preconditioner::lu);
    attempts.backend().copy(systems.outcomes + system, &outcome, {sizeof outcome}, Direction::to_device);
    if (ending.reason != StopReason::converged) failures.push_back(system);
  }
  attempts.note(method, std::ssize(failures));
  attempts.set_unsolved(failures);
}

template <class V>
SparseMatrix<Public<V>> sparse_matrix_of(const Context& context, const Attempts<V>& attempts, int system,
                                         const host::Pattern& pattern) {
  const Systems<V>& systems = attempts.systems();
  const auto values = downloaded(attempts.backend(),
                                 reinterpret_cast<const Public<V>*>(systems.matrix(system)), systems.entries);
  return SparseMatrix<Public<V>>::from_csr(context, systems.rows, systems.rows, pattern.offsets,
                                           pattern.columns, values);
}

}  // namespace

template <class V>
void solve_dense_one_by_one(Attempts<V>& attempts) {
  if (attempts.left() == 0) return;
  using Matrix = DenseMatrix<Public<V>>;
  const Systems<V> systems = attempts.systems();
  const Index n = systems.rows;
  const SolverOptions options = direct_options(systems.tolerances);
  Matrix transpose(attempts.context(), n, n);
  const std::vector<int> slots =
      systems.slots != nullptr ? downloaded(attempts.backend(), systems.slots, attempts.unsolved().back() + 1)
                               : std::vector<int>{};
  solve_each(attempts, "dense LU of one system at a time", [&](int system, const Matrix& b, Matrix& x) {
    const V* values = systems.values + systems.entries * (slots.empty() ? system : slots[system]);
    const Matrix stored = Matrix::wrap(
        attempts.context(), reinterpret_cast<Public<V>*>(const_cast<V*>(values)), n, n, n, Memory::device);
    if (systems.by_rows) transpose.copy_from(stored, Form::transposed);
    return direct_solve(systems.by_rows ? transpose : stored, b, x, options);
  });
}

template <class V>
void solve_sparse_one_by_one(Attempts<V>& attempts, const host::Pattern& pattern, bool transposes) {
  using Matrix = DenseMatrix<Public<V>>;
  const SolverOptions options = direct_options(attempts.systems().tolerances);
  solve_each(attempts, "sparse LU of one system at a time", [&](int system, const Matrix& b, Matrix& x) {
    Solver<Public<V>> solver(sparse_matrix_of(attempts.context(), attempts, system, pattern), options);
    return solver.solve(b, x, transposes ? Form::transposed : Form::plain);
  });
}

template <class V>
std::optional<PivotOrder> pivots_of(const Attempts<V>& attempts, int system, const host::Pattern& pattern,
                                    bool transposes) try {
  FactorOptions options;
  options.shift = Shift::none;
  const auto triangles =
      SparseFactorisation<Public<V>>(sparse_matrix_of(Context::cpu(1), attempts, system, pattern),
                                     Preconditioner::lu, options)
          .triangles();
  const int n = attempts.systems().rows;
  PivotOrder order{host::Order(n), host::Order(n)};
  for (int i = 0; i < n; ++i) {
    order.rows[triangles.row_positions[i]] = i;
    order.columns[triangles.column_positions[i]] = i;
  }
  if (transposes) std::swap(order.rows, order.columns);
  return order;
} catch (const FactorisationError&) {
  return std::nullopt;
}

#define RV_INSTANTIATE(V)                                                          \
  template void solve_dense_one_by_one(Attempts<V>&);                              \
  template void solve_sparse_one_by_one(Attempts<V>&, const host::Pattern&, bool); \
  template std::optional<PivotOrder> pivots_of(const Attempts<V>&, int, const host::Pattern&, bool);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::batch
