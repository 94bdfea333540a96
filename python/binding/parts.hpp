#pragma once

// The parts of resolvent._native. Those with a scalar type go in a submodule named as NumPy names that type.

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "resolvent/dense_matrix.hpp"

namespace resolvent::python {

namespace nb = nanobind;

void bind_errors();
void bind_context(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_block(nb::module_& module);
void bind_dense(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_gradients(nb::module_& module);
void bind_factors(nb::module_& module);
void bind_solver(nb::module_& module);
void bind_files(nb::module_& module);
void bind_eigenpairs(nb::module_& module);

/// Calls bind.operator()<T>(submodule) for each scalar type.
template <class Bind>
void for_each_scalar(nb::module_& module, Bind bind) {
  bind.template operator()<float>(module.def_submodule("float32"));
  bind.template operator()<double>(module.def_submodule("float64"));
  bind.template operator()<std::complex<float>>(module.def_submodule("complex64"));
  bind.template operator()<std::complex<double>>(module.def_submodule("complex128"));
}

}  // namespace resolvent::python
