#include "resolvent/solver.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdio>
#include <utility>

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/direct_solve.hpp"
#include "signals.hpp"

namespace resolvent::python {

namespace {

/// A solver that calls the methods of a Python object. It holds that object only during a solve, since
/// Python's collector could not see a cycle through it.
template <Scalar T>
class CallingSolver {
 public:
  CallingSolver(const SparseMatrix<T>& matrix, std::string_view options)
      : context_(matrix.context()), solver_(matrix, with_guess(options)) {}

  CallingSolver(const RowLayout& rows, const RowLayout& cols, std::string_view options)
      : context_(rows.context()),
        solver_(LinearOperator<T>{context_, rows.rows(), cols.rows(), calling("apply", Form::plain),
                                  calling("apply", Form::adjoint), rows, cols},
                with_guess(options)) {}

  const Context& context() const { return context_; }
  Solver<T>& solver() { return solver_; }

  void call_preconditioner(const std::string& prefix) {
    solver_.set_preconditioner(prefix, {calling("precondition", Form::plain, prefix),
                                        calling("precondition", Form::adjoint, prefix)});
  }

  void call_monitor(bool recomputes) {
    const auto monitor = [callbacks = callbacks_](const Iterate& at) {
      WithoutGil::interrupt(
          [&] { callbacks->attr("monitor")(at.column, at.iteration, at.relative_residual); });
    };
    solver_.set_monitor(monitor, recomputes ? Residuals::recomputed : Residuals::estimated);
  }

  /// x holds the guess. Both may be complex where T is real.
  std::vector<Report> solve(const Block& b, const Block& x, Form form, nb::handle callbacks) {
    begin_call(callbacks);
    if constexpr (std::floating_point<T>) {
      if (b.holds<std::complex<T>>()) return solve_as<std::complex<T>>(b, x, form);
    }
    return solve_as<T>(b, x, form);
  }

  void precondition(const Block& r, const Block& z, Form form, nb::handle callbacks) {
    begin_call(callbacks);
    DenseMatrix<T> result = z.matrix<T>(context_);
    solver_.precondition(r.matrix<T>(context_), result, form);
  }

  void set_up(Form form, Index columns, nb::handle callbacks) {
    begin_call(callbacks);
    solver_.set_up(form, columns);
  }

 private:
  void begin_call(nb::handle callbacks) {
    // This also refuses a solve from the solver's own callback, before its callbacks are replaced.
    solver_.set_heartbeat(checking_signals());
    *callbacks_ = callbacks;
  }

  static SolverOptions with_guess(std::string_view text) {
    SolverOptions options = parse_options(text);
    options.use_initial_guess = true;
    return options;
  }

  Apply<T> calling(const char* method, Form form, const std::string& prefix = "") const {
    return [callbacks = callbacks_, method, form, prefix](const Vector<T>& x, Vector<T>& y) {
      const auto input = x.device_read();
      const auto output = y.device_overwrite();
      x.context().wait();  // The method may use any stream, and waits for its own work.
      WithoutGil::interrupt([&] {
        callbacks->attr(method)(Block::showing(input.data(), input.size()),
                                Block::showing(output.data(), output.size()), form, prefix, input.size());
      });
    };
  }

  template <Scalar Value>
  std::vector<Report> solve_as(const Block& b, const Block& x, Form form) {
    DenseMatrix<Value> solution = x.matrix<Value>(context_);
    std::vector<Report> reports = solver_.solve(b.matrix<Value>(context_), solution, form);
    std::fflush(stdout);  // What options such as -ksp_monitor printed.
    return reports;
  }

  std::shared_ptr<nb::handle> callbacks_ = std::make_shared<nb::handle>();
  Context context_;
  Solver<T> solver_;
};

template <Scalar T>
struct SolverOperations {
  using Self = Held<CallingSolver<T>>;

  static Self of_matrix(const Held<SparseMatrix<T>>& a, std::string_view options) {
    return {a.context(), [&](const Context&) { return CallingSolver<T>(*a, options); }};
  }

  static Self of_operator(const ContextHandle& context, Index rows, Index cols, std::string_view options) {
    return {context, [&](const Context& own) {
              return CallingSolver<T>(RowLayout::even(own, rows), RowLayout::even(own, cols), options);
            }};
  }

  static Self of_distributed_operator(const Ranks& ranks, Index local_rows, std::string_view options) {
    return {ranks.context(), [&](const Context&) {
              const RowLayout rows = RowLayout::from_local_rows(*ranks, local_rows);
              return CallingSolver<T>(rows, rows, options);
            }};
  }

  static void call_preconditioner(const Self& self, const std::string& prefix) {
    self.context()->run([&](const Context&) { self->call_preconditioner(prefix); });
  }

  static void call_monitor(const Self& self, bool recomputes) {
    self.context()->run([&](const Context&) { self->call_monitor(recomputes); });
  }

  static void set_tolerances(const Self& self, std::optional<double> relative, std::optional<double> absolute,
                             std::optional<Index> max_iterations) {
    self.context()->run(
        [&](const Context&) { self->solver().set_tolerances(relative, absolute, max_iterations); });
  }

  static void set_preconditioner_matrix(const Self& self, const Held<SparseMatrix<T>>& p) {
    self.context()->run([&](const Context&) { self->solver().set_preconditioner_matrix(*p); });
  }

  using Indices = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

  static void set_fields(const Self& self, const std::vector<std::pair<std::string, Indices>>& lists) {
    std::vector<Field> fields;
    fields.reserve(lists.size());
    for (const auto& [name, list] : lists) fields.push_back({name, {list.data(), list.data() + list.size()}});
    self.context()->run([&](const Context&) { self->solver().set_fields(fields); });
  }

  static void set_schur_matrix(const Self& self, const Held<SparseMatrix<T>>& s, const std::string& prefix) {
    self.context()->run([&](const Context&) { self->solver().set_schur_matrix(*s, prefix); });
  }

  static void set_discrete_gradient(const Self& self, const Held<SparseMatrix<T>>& gradient,
                                    const Block& coordinates) {
    self.context()->run([&](const Context&) {
      self->solver().set_discrete_gradient(*gradient, coordinates.matrix<T>(self->context()));
    });
  }

  static void set_block_sizes(const Self& self, const std::vector<Index>& sizes) {
    self.context()->run([&](const Context&) { self->solver().set_block_sizes(sizes); });
  }

  template <void (Solver<T>::*Set)(const DenseMatrix<T>&)>
  static void set_columns(const Self& self, const Block& columns) {
    self.context()->run([&](const Context&) { (self->solver().*Set)(columns.matrix<T>(self->context())); });
  }

  static void set_null_spaces(const Self& self, const Block& own, const Block& of_adjoint) {
    self.context()->run([&](const Context&) {
      self->solver().set_null_space(own.matrix<T>(self->context()), of_adjoint.matrix<T>(self->context()));
    });
  }

  static std::vector<Report> solve(const Self& self, const Block& b, const Block& x, Form form,
                                   nb::handle callbacks) {
    return self.context()->run([&](const Context&) { return self->solve(b, x, form, callbacks); });
  }

  static void precondition(const Self& self, const Block& r, const Block& z, Form form,
                           nb::handle callbacks) {
    self.context()->run([&](const Context&) { self->precondition(r, z, form, callbacks); });
  }

  static void set_up(const Self& self, Form form, Index columns, nb::handle callbacks) {
    self.context()->run([&](const Context&) { self->set_up(form, columns, callbacks); });
  }

  static std::string view(const Self& self) {
    return self.context()->run([&](const Context&) { return self->solver().view(); });
  }

  static std::vector<Report> solve_dense(const ContextHandle& context, const Block& a, const Block& b,
                                         const Block& x, std::string_view options) {
    return context->run([&](const Context& own) {
      DenseMatrix<T> solution = x.matrix<T>(own);
      return direct_solve(a.matrix<T>(own), b.matrix<T>(own), solution, parse_options(options));
    });
  }
};

void bind_report(nb::module_& module) {
  nb::class_<Attempt>(module, "Attempt")
      .def_ro("options", &Attempt::options)
      .def_ro("why", &Attempt::why)
      .def_prop_ro("reason", [](const Attempt& self) { return to_string(self.reason); })
      .def_ro("iterations", &Attempt::iterations)
      .def_ro("relative_residual", &Attempt::relative_residual)
      .def_ro("detail", &Attempt::detail);
  nb::class_<FactorSummary>(module, "FactorSummary")
      .def_ro("analysis_seconds", &FactorSummary::analysis_seconds)
      .def_ro("factor_seconds", &FactorSummary::factor_seconds)
      .def_ro("entries", &FactorSummary::entries)
      .def_ro("operations", &FactorSummary::operations)
      .def_prop_ro("inertia", [](const FactorSummary& self) {
        return self.inertia ? std::optional(std::pair(self.inertia->positive, self.inertia->negative))
                            : std::nullopt;
      });
  nb::class_<Report>(module, "Report")
      .def_prop_ro("reason", [](const Report& self) { return to_string(self.reason); })
      .def_prop_ro("explanation", [](const Report& self) { return explain(self.reason); })
      .def_ro("iterations", &Report::iterations)
      .def_ro("relative_residual", &Report::relative_residual)
      .def_ro("estimated_error", &Report::estimated_error)
      .def_prop_ro("method", [](const Report& self) { return to_string(self.method); })
      .def_prop_ro("preconditioner", [](const Report& self) { return to_string(self.preconditioner); })
      .def_prop_ro("device", [](const Report& self) { return to_string(self.device); })
      .def_ro("setup_seconds", &Report::setup_seconds)
      .def_ro("solve_seconds", &Report::solve_seconds)
      .def_ro("detail", &Report::detail)
      .def_ro("options", &Report::options)
      .def_ro("factors", &Report::factors)
      .def_ro("attempts", &Report::attempts);
}

}  // namespace

void bind_solver(nb::module_& module) {
  bind_report(module);
  module.def("allows_direct_solve",
             [](std::string_view options) { return allows_direct_solve(parse_options(options)); });
  module.def("leaves_the_choice", [](std::string_view text) {
    const SolverOptions options = parse_options(text);
    return !options.method && !options.preconditioner;
  });
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Operations = SolverOperations<T>;
    nb::class_<typename Operations::Self>(typed, "Solver")
        .def_static("of_matrix", &Operations::of_matrix)
        .def_static("of_operator", &Operations::of_operator)
        .def_static("of_distributed_operator", &Operations::of_distributed_operator)
        .def("call_preconditioner", &Operations::call_preconditioner)
        .def("call_monitor", &Operations::call_monitor)
        .def("set_tolerances", &Operations::set_tolerances, nb::arg().none(), nb::arg().none(),
             nb::arg().none())
        .def("set_preconditioner_matrix", &Operations::set_preconditioner_matrix)
        .def("set_fields", &Operations::set_fields)
        .def("set_schur_matrix", &Operations::set_schur_matrix)
        .def("set_discrete_gradient", &Operations::set_discrete_gradient)
        .def("set_block_sizes", &Operations::set_block_sizes)
        .def("set_null_space", &Operations::template set_columns<&Solver<T>::set_null_space>)
        .def("set_null_spaces", &Operations::set_null_spaces)
        .def("set_near_null_space", &Operations::template set_columns<&Solver<T>::set_near_null_space>)
        .def("set_coordinates", &Operations::template set_columns<&Solver<T>::set_coordinates>)
        .def("solve", &Operations::solve)
        .def("precondition", &Operations::precondition)
        .def("set_up", &Operations::set_up)
        .def("view", &Operations::view);
    typed.def("solve_dense", &Operations::solve_dense);
  });
}

}  // namespace resolvent::python
