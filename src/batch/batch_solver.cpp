#include "resolvent/batch_solver.hpp"

#include <fmt/core.h>

#include "batch/copy_kernels.hpp"
#include "batch/dense.hpp"
#include "batch/sparse.hpp"
#include "core/launch.hpp"
#include "core/operation.hpp"

namespace resolvent {

namespace detail::batch {

namespace {

/// Kernels count the entries of one system, with any padding, in 32 bits.
constexpr Index most_entries = Index{1} << 25;

const Context& for_batches(const Context& context) {
  return on_one_rank(context, "BatchSolver", "Context::local(), with each rank's own systems");
}

Index checked_rows(Index rows, Index cols, Index entries) {
  if (rows != cols)
    throw InputError(fmt::format("a batch needs square matrices, but they are {} × {}", rows, cols));
  if (rows < 1) throw InputError(fmt::format("a batch's matrices need at least one row, but have {}", rows));
  if (entries < 1) throw InputError("a batch's pattern has no entries");
  if (std::max(rows, entries) > most_entries) {
    throw InputError(
        fmt::format("a batch's matrices have at most {} entries, so {} rows are too many; use a Solver",
                    most_entries, rows));
  }
  return rows;
}

}  // namespace

template <class T>
class State {
 public:
  using V = Native<T>;

  State(const Context& context, Index rows, const SolverOptions& options)
      : context_(for_batches(context)),
        rows_(checked_rows(rows, rows, rows > 0 && rows <= most_entries ? rows * rows : 1)),
        entries_(rows * rows),
        settings_(options, rows, false, sizeof(Real<T>) == sizeof(float)) {}

  State(const SparseMatrix<T>& pattern, const SolverOptions& options)
      : context_(for_batches(pattern.context())),
        rows_(checked_rows(pattern.rows(), pattern.cols(), pattern.entries())),
        entries_(pattern.entries()),
        settings_(options, rows_, true, sizeof(Real<T>) == sizeof(float)),
        pattern_(std::in_place, backend_of(context_),
                 host::Pattern{pattern.row_offsets().to_host(), pattern.columns().to_host()}) {}

  Index rows() const { return rows_; }
  Index entries() const { return entries_; }

  BatchReport solve(const Vector<T>& values, const Vector<T>& b, Vector<T>& x,
                    const BatchOperands& operands) {
    const Stopwatch stopwatch;
    Operation operation(name, {}, values, b, x);
    require_same_context(name, context_, values.context());
    if (&operation.backend() != &backend_of(context_))
      throw InputError(fmt::format("{}: an operand is bound to the CPU; use a cpu context", name));
    const int count = count_systems(values.size(), b.size(), x.size(), operands.columns);
    BatchReport report{Array<BatchOutcome>(context_, count)};
    if (count > 0) {
      const DeviceAccess<BatchOutcome> outcomes = report.outcomes.device_overwrite();
      const bool transposes = operands.form == Form::transposed || operands.form == Form::adjoint;
      const bool has_rhs_by_rows = operands.right_hand_sides == EntryOrder::row_major;
      const auto rows = static_cast<int>(rows_);
      const auto columns = static_cast<int>(operands.columns);
      Systems<V> systems{.values = operation.read(values),
                         .entries = entries_,
                         .by_rows = (operands.matrices == EntryOrder::row_major) != transposes,
                         .b = operation.read(b),
                         .x = settings_.uses_guess ? operation.modify(x) : operation.overwrite(x),
                         .rows = rows,
                         .columns = columns,
                         .row_stride = has_rhs_by_rows ? columns : 1,
                         .column_stride = has_rhs_by_rows ? 1 : rows,
                         .conjugates = operands.form == Form::adjoint || operands.form == Form::conjugated,
                         .tolerances = settings_.tolerances,
                         .count = count,
                         .outcomes = outcomes.data()};
      const Buffer<V> sums = sum_repeats(systems);
      Attempts<V> attempts(context_, systems, report.attempts);
      if (pattern_) {
        solve_sparse(attempts, *pattern_, transposes, settings_);
      } else {
        solve_dense(attempts, settings_.preconditioner == Preconditioner::cholesky);
      }
      for (const int system : attempts.unsolved()) report.failures.push_back(system);
      backend_of(context_).wait();
    }
    report.seconds = stopwatch.seconds();
    if (settings_.throws_on_failure && !report.converged()) throw ConvergenceError(to_string(report));
    return report;
  }

 private:
  static constexpr const char* name = "batch solve";

  int count_systems(Index values, Index b, Index x, Index columns) const {
    constexpr Index most = std::numeric_limits<int>::max();
    if (values % entries_ != 0) {
      throw InputError(fmt::format("{}: there are {} values, which is no multiple of a matrix's {}", name,
                                   values, entries_));
    }
    if (columns < 1 || columns > most / rows_) {
      throw InputError(fmt::format("{}: the number of columns is {}, but must be from 1 to {}", name, columns,
                                   most / rows_));
    }
    const Index count = values / entries_;
    if (count >= most) throw InputError(fmt::format("{}: {} systems are too many for one call", name, count));
    for (const auto& [operand, size] : {std::pair("b", b), std::pair("x", x)}) {
      if (size == count * rows_ * columns) continue;
      throw InputError(
          fmt::format("{}: the length of {} is {}, but must be {} systems × {} rows × {} columns", name,
                      operand, size, count, rows_, columns));
    }
    return static_cast<int>(count);
  }

  /// If the pattern repeats entries, points the systems at their sums, which it returns.
  Buffer<V> sum_repeats(Systems<V>& systems) const {
    if (!pattern_ || !pattern_->has_repeats()) return {};
    Backend& backend = backend_of(context_);
    systems.entries = std::ssize(pattern_->distinct().columns);
    Buffer<V> sums(backend, systems.count * systems.entries);
    for_each(backend, sums.size(),
             SumRepeats<V>{systems.values, entries_, systems.entries, pattern_->repeat_offsets(),
                           pattern_->repeat_sources(), sums.data()});
    systems.values = sums.data();
    return sums;
  }

  Context context_;
  Index rows_;
  Index entries_;
  Settings settings_;
  std::optional<BatchPattern> pattern_;
};

}  // namespace detail::batch

std::string to_string(const BatchReport& report) {
  const Index count = report.outcomes.size();
  if (report.converged()) return fmt::format("all {} systems converged", count);
  const BatchOutcome first = report.outcomes.host_read()[report.failures.front()];
  return fmt::format(
      "{} of {} systems did not converge; the first is system {} ({}), with a relative residual of {:.2e} "
      "and an "
      "estimated error of {:.0e}",
      report.failures.size(), count, report.failures.front(), to_string(first.reason),
      first.relative_residual, first.estimated_error);
}

template <Scalar T>
BatchSolver<T>::BatchSolver(const Context& context, Index rows, const SolverOptions& options)
    : state_(std::make_unique<detail::batch::State<T>>(context, rows, options)) {}

template <Scalar T>
BatchSolver<T>::BatchSolver(const Context& context, Index rows, std::string_view options)
    : BatchSolver(context, rows, parse_options(options)) {}

template <Scalar T>
BatchSolver<T>::BatchSolver(const SparseMatrix<T>& pattern, const SolverOptions& options)
    : state_(std::make_unique<detail::batch::State<T>>(pattern, options)) {}

template <Scalar T>
BatchSolver<T>::BatchSolver(const SparseMatrix<T>& pattern, std::string_view options)
    : BatchSolver(pattern, parse_options(options)) {}

template <Scalar T>
BatchSolver<T>::BatchSolver(BatchSolver&&) noexcept = default;

template <Scalar T>
BatchSolver<T>& BatchSolver<T>::operator=(BatchSolver&&) noexcept = default;

template <Scalar T>
BatchSolver<T>::~BatchSolver() = default;

template <Scalar T>
detail::batch::State<T>& BatchSolver<T>::state() const {
  if (!state_) throw InputError("this batch solver was moved from");
  return *state_;
}

template <Scalar T>
Index BatchSolver<T>::rows() const {
  return state().rows();
}

template <Scalar T>
Index BatchSolver<T>::entries() const {
  return state().entries();
}

template <Scalar T>
BatchReport BatchSolver<T>::solve(const Vector<T>& values, const Vector<T>& b, Vector<T>& x,
                                  const BatchOperands& operands) {
  return state().solve(values, b, x, operands);
}

#define RV_INSTANTIATE(T) template class BatchSolver<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
