#include "parts.hpp"
#include "resolvent/error.hpp"

namespace resolvent::python {

namespace {

/// A message may quote a file, and so need not be valid UTF-8. PyErr_Format replaces what is not.
void set_python_error(const char* type, const Error& error) {
  PyErr_Format(nb::module_::import_("resolvent._errors").attr(type).ptr(), "%s", error.what());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    set_python_error("FileError", error);
  } catch (const InputError& error) {
    set_python_error("InputError", error);
  } catch (const FactorisationError& error) {
    set_python_error("FactorisationError", error);
  } catch (const ConvergenceError& error) {
    set_python_error("ConvergenceError", error);
  } catch (const DeviceError& error) {
    set_python_error("DeviceError", error);
  } catch (const OutOfMemoryError& error) {
    set_python_error("OutOfMemoryError", error);
  } catch (const Error& error) {
    set_python_error("Error", error);
  }
}

}  // namespace

void bind_errors() { nb::register_exception_translator(translate); }

}  // namespace resolvent::python
