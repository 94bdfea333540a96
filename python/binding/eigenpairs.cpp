#include "resolvent/eigenpairs.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "block.hpp"
#include "parts.hpp"
#include "signals.hpp"

namespace resolvent::python {

namespace {

template <class Enum>
Enum enumerator_named(const char* what, std::string_view name, Enum last) {
  std::string names;
  for (int k = 0; k <= static_cast<int>(last); ++k) {
    if (to_string(static_cast<Enum>(k)) == name) return static_cast<Enum>(k);
    names += (k > 0 ? ", " : "") + std::string(to_string(static_cast<Enum>(k)));
  }
  throw InputError(std::string(what) + " must be one of " + names + "; not '" + std::string(name) + "'");
}

/// From the attributes of a _Request.
EigenOptions eigen_options_of(nb::handle request) {
  const auto get = [&]<class Value>(const char* name, Value& target) {
    target = nb::cast<Value>(request.attr(name));
  };
  const auto text = [&](const char* name) {
    return nb::cast<std::optional<std::string>>(request.attr(name));
  };
  EigenOptions options;
  get("count", options.count);
  get("shift", options.shift);
  get("tolerance", options.tolerance);
  get("basis_size", options.basis_size);
  get("drops_identity_rows", options.drops_identity_rows);
  get("seed", options.seed);
  if (!request.attr("max_iterations").is_none()) get("max_iterations", options.max_iterations);
  options.which = enumerator_named("which", text("which").value_or(""), Which::below);
  options.transform =
      enumerator_named("transform", text("transform").value_or(""), SpectralTransform::cayley);
  if (const auto name = text("method"))
    options.method = enumerator_named("method", *name, EigenMethod::shift_invert);
  if (const auto solver = text("solver")) options.solver = parse_options(*solver);
  options.heartbeat = checking_signals();
  if (request.attr("monitor").is_none()) return options;
  options.monitor = [request](const EigenIterate& at) {
    const auto list = [](std::span<const double> values) {
      return std::vector(values.begin(), values.end());
    };
    WithoutGil::interrupt(
        [&] { request.attr("monitor")(at.iteration, list(at.values), list(at.estimated_errors)); });
  };
  return options;
}

/// Calls functions[name](x, y, form). It is empty if there is no such function.
template <Scalar T>
Apply<T> calling_function(const nb::dict& functions, const char* name) {
  if (!functions.contains(name)) return {};
  return [function = nb::handle(functions[name])](const Vector<T>& x, Vector<T>& y) {
    const auto input = x.device_read();
    const auto output = y.device_overwrite();
    x.context().wait();  // The function may use any stream, and waits for its own work.
    WithoutGil::interrupt([&] {
      function(Block::showing(input.data(), input.size()), Block::showing(output.data(), output.size()),
               Form::plain);
    });
  };
}

/// The three dicts hold what was given, by name. Returns the values, a block of the vectors, and the report.
template <Scalar T>
nb::tuple find_eigenpairs(const ContextHandle& context, Index rows, const nb::dict& matrices,
                          const nb::dict& functions, const std::map<std::string, Block>& arrays,
                          nb::handle request) {
  const auto matrix = [&](const char* name) -> const SparseMatrix<T>* {
    return matrices.contains(name) ? &*nb::cast<const Held<SparseMatrix<T>>&>(matrices[name]) : nullptr;
  };
  const auto operand = [&](const char* name) -> HermitianOperand<T> {
    if (matrices.contains(name)) return matrix(name);
    return LinearOperator<T>{context->context(), rows, rows, calling_function<T>(functions, name)};
  };
  const EigenOptions options = eigen_options_of(request);
  const bool descends = nb::cast<bool>(request.attr("descends"));
  const SparseMatrix<T>* gradient = matrix("gradient");
  EigenProblem<T> problem{.a = operand("A"),
                          .preconditioner = calling_function<T>(functions, "preconditioner"),
                          .shifted_inverse = calling_function<T>(functions, "shifted_inverse"),
                          .b_inverse = calling_function<T>(functions, "b_inverse")};
  if (matrices.contains("B") || functions.contains("B")) problem.b = operand("B");

  std::vector<Real<T>> values;
  EigenReport report;
  const Block vectors = Block::holding<T>(context, [&](const Context& own) {
    std::map<std::string, DenseMatrix<T>> dense;
    for (const auto& [name, block] : arrays) dense.emplace(name, block.template matrix<T>(own));
    const auto given = [&](const char* name) { return dense.contains(name) ? &dense.at(name) : nullptr; };
    problem.guess = given("guess");
    problem.constraints = given("constraints");
    if (dense.contains("coordinates") || dense.contains("near_null_space")) {
      problem.give_hints = [&](Solver<T>& solver) {
        if (const auto* points = given("coordinates"))
          gradient != nullptr ? solver.set_discrete_gradient(*gradient, *points)
                              : solver.set_coordinates(*points);
        if (const auto* modes = given("near_null_space")) solver.set_near_null_space(*modes);
      };
    }
    Eigenpairs<T> found = eigenpairs(problem, options);
    values = std::move(found.values);
    report = std::move(found.report);
    const Index count = found.vectors.cols();
    for (Index j = 0; descends && j < count / 2; ++j)
      found.vectors.column(j).swap_values(found.vectors.column(count - 1 - j));
    return std::move(found.vectors);
  });
  return nb::make_tuple(values, vectors, report);
}

}  // namespace

void bind_eigenpairs(nb::module_& module) {
  nb::class_<PairOutcome>(module, "PairOutcome")
      .def_ro("converged", &PairOutcome::converged)
      .def_ro("estimated_error", &PairOutcome::estimated_error)
      .def_ro("rounding_error", &PairOutcome::rounding_error);
  nb::class_<EigenReport>(module, "EigenReport")
      .def_prop_ro("reason", [](const EigenReport& self) { return to_string(self.reason); })
      .def_ro("pairs", &EigenReport::pairs)
      .def_ro("iterations", &EigenReport::iterations)
      .def_prop_ro("method", [](const EigenReport& self) { return to_string(self.method); })
      .def_prop_ro("preconditioner", [](const EigenReport& self) { return to_string(self.preconditioner); })
      .def_ro("missed", &EigenReport::missed)
      .def_prop_ro("device", [](const EigenReport& self) { return to_string(self.device); })
      .def_ro("seconds", &EigenReport::seconds)
      .def_ro("detail", &EigenReport::detail)
      .def_prop_ro("summary", [](const EigenReport& self) { return to_string(self); });
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) { typed.def("eigenpairs", find_eigenpairs<T>); });
}

}  // namespace resolvent::python
