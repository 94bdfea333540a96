#pragma once

// What the handles of matrices and solvers hold.

#include <optional>
#include <string>
#include <variant>

#include "c_api/arguments.hpp"
#include "c_api/shape.hpp"
#include "c_api/status.hpp"
#include "resolvent/solver.hpp"
#include "resolvent/sparse_assembly.hpp"

namespace resolvent::c_api {

template <template <class> class Object>
using OfAnyScalar =
    std::variant<Object<float>, Object<double>, Object<std::complex<float>>, Object<std::complex<double>>>;

}  // namespace resolvent::c_api

struct resolvent_matrix {
  resolvent::c_api::Shape shape;
  resolvent::c_api::OfAnyScalar<resolvent::SparseMatrix> matrix;
  /// How many values this rank gives.
  resolvent::Index entries;
  /// Where those go, unless the matrix stores them as they come.
  std::optional<resolvent::TripletPattern> pattern{};
  /// How often the values have changed. Factors share it.
  std::shared_ptr<resolvent::Index> changes = std::make_shared<resolvent::Index>(0);
};

struct resolvent_solver {
  resolvent::c_api::Shape shape;
  resolvent::c_api::OfAnyScalar<resolvent::Solver> solver;
  std::string view{};
  /// Whether the monitor has asked the running solve to end.
  bool is_stopped = false;
};

namespace resolvent::c_api {

/// Calls use(solver, shape), waits until the device has read the user's arrays, and gives the status.
template <class Use>
resolvent_status with_solver(const char* function, resolvent_solver* handle, Use use) try {
  const Shape& shape = required(handle, "solver")->shape;
  std::visit([&](auto& typed) { use(typed, shape); }, handle->solver);
  shape.owner.context.wait();
  return RESOLVENT_SUCCESS;
} catch (const FactorisationError& error) {
  return fail(RESOLVENT_NOT_CONVERGED, function, error.what());
} catch (...) {
  return fail_with_exception(function);
}

/// A second matrix for a solver, which must have its scalar type. Collective.
template <class T>
const SparseMatrix<T>& matrix_for(const Shape& solver, const resolvent_matrix* handle, const char* name) {
  return *solver.owner.together([&] {
    const auto* matrix = std::get_if<SparseMatrix<T>>(&required(handle, name)->matrix);
    if (matrix == nullptr)
      throw InputError(fmt::format("the {} must have the scalar type of the solver", name));
    if (matrix->context() != solver.owner.context)
      throw InputError(fmt::format("the {} must be made on the context of the solver", name));
    return matrix;
  });
}

}  // namespace resolvent::c_api
