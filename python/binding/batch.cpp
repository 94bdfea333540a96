#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/batch_solver.hpp"

namespace resolvent::python {

namespace {

template <class Item>
using HostArray = nb::ndarray<Item, nb::c_contig, nb::device::cpu>;

/// The outcomes stay on the device until Python asks for them.
using HeldReport = Held<BatchReport>;

template <Scalar T>
HeldReport solve_batch(const Held<BatchSolver<T>>& solver, const Block& values, const Block& b,
                       const Block& x, Form form, Index columns, bool values_by_rows, bool b_by_rows) {
  const auto storage = [](bool by_rows) {
    return by_rows ? EntryOrder::row_major : EntryOrder::column_major;
  };
  return {solver.context(), [&](const Context& own) {
            Vector<T> solution = x.vector<T>(own);
            return solver->solve(values.vector<T>(own), b.vector<T>(own), solution,
                                 {form, columns, storage(values_by_rows), storage(b_by_rows)});
          }};
}

/// Each system's reason, method, preconditioner and iterations; and its residual and error.
void copy_outcomes(const HeldReport& report, const HostArray<std::int32_t>& codes,
                   const HostArray<float>& figures) {
  report.context()->run([&](const Context&) {
    std::int32_t* code = codes.data();
    float* figure = figures.data();
    for (const BatchOutcome& own : report->outcomes.host_read()) {
      code = std::ranges::copy(std::array{static_cast<int>(own.reason), static_cast<int>(own.method),
                                          static_cast<int>(own.preconditioner), own.iterations},
                               code)
                 .out;
      *figure++ = own.relative_residual;
      *figure++ = own.estimated_error;
    }
  });
}

template <class Enumeration>
std::string_view name_of(int code) {
  return to_string(static_cast<Enumeration>(code));
}

}  // namespace

void bind_batch(nb::module_& module) {
  nb::class_<HeldReport>(module, "BatchReport")
      .def("failures", [](const HeldReport& self) { return self->failures; })
      .def("seconds", [](const HeldReport& self) { return self->seconds; })
      .def("attempts",
           [](const HeldReport& self) {
             std::vector<std::tuple<std::string, Index, Index>> attempts;
             for (const BatchAttempt& own : self->attempts)
               attempts.emplace_back(own.method, own.systems, own.solved);
             return attempts;
           })
      .def("copy_outcomes", copy_outcomes)
      .def_static("reason", name_of<StopReason>)
      .def_static("method", name_of<Method>)
      .def_static("preconditioner", name_of<Preconditioner>);
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Self = Held<BatchSolver<T>>;
    nb::class_<Self>(typed, "BatchSolver")
        .def_static("of_rows",
                    [](const ContextHandle& context, Index rows, std::string_view options) {
                      return Self(context,
                                  [&](const Context& own) { return BatchSolver<T>(own, rows, options); });
                    })
        .def_static("of_pattern",
                    [](const Held<SparseMatrix<T>>& a, std::string_view options) {
                      return Self(a.context(), [&](const Context&) { return BatchSolver<T>(*a, options); });
                    })
        .def("solve", solve_batch<T>);
  });
}

}  // namespace resolvent::python
