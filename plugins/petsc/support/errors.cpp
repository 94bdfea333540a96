#include "support/errors.hpp"

#include <new>

namespace resolvent::petsc {

PetscErrorCode report_exception(const char* function, const char* file, int line) noexcept {
  const auto report = [&](PetscErrorCode code, const char* cause) {
    return PetscError(PETSC_COMM_SELF, line, function, file, code, PETSC_ERROR_INITIAL, "Resolvent: %s",
                      cause);
  };
  try {
    throw;
  } catch (const PetscFailure& failure) {
    return PetscError(PETSC_COMM_SELF, line, function, file, failure.code, PETSC_ERROR_REPEAT, " ");
  } catch (const Unsupported& error) {
    return report(PETSC_ERR_SUP, error.what());
  } catch (const InputError& error) {
    return report(PETSC_ERR_ARG_WRONG, error.what());
  } catch (const FactorisationError& error) {
    return report(PETSC_ERR_MAT_LU_ZRPVT, error.what());
  } catch (const ConvergenceError& error) {
    return report(PETSC_ERR_NOT_CONVERGED, error.what());
  } catch (const OutOfMemoryError& error) {
    return report(PETSC_ERR_MEM, error.what());
  } catch (const std::bad_alloc&) {
    return report(PETSC_ERR_MEM, "out of host memory");
  } catch (const DeviceError& error) {
    return report(PETSC_ERR_GPU, error.what());
  } catch (const std::exception& error) {
    return report(PETSC_ERR_LIB, error.what());
  } catch (...) {
    return report(PETSC_ERR_LIB, "an unknown exception");
  }
}

}  // namespace resolvent::petsc
