// resolvent._native is private to the package, which checks shapes, types and devices before it calls.

#include "parts.hpp"

NB_MODULE(_native, module) {
  using namespace resolvent::python;
  nb::set_leak_warnings(false);  // Other libraries may keep our objects until the process ends.
  module.attr("version") = RESOLVENT_VERSION;
  nb::enum_<resolvent::Form>(module, "Form")
      .value("plain", resolvent::Form::plain)
      .value("transposed", resolvent::Form::transposed)
      .value("adjoint", resolvent::Form::adjoint);
  bind_errors();
  bind_context(module);
  bind_block(module);
  bind_dense(module);
  bind_sparse(module);
  bind_gradients(module);
  bind_factors(module);
  bind_solver(module);
  bind_batch(module);
  bind_files(module);
  bind_eigenpairs(module);
}
