#include "core/ranks/fault.hpp"

#include <new>

namespace resolvent::detail {

Fault Fault::of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const FileError& known) {
    return {{Kind::file}, known.what()};
  } catch (const InputError& known) {
    return {{Kind::input}, known.what()};
  } catch (const AccessError& known) {
    return {{Kind::access}, known.what()};
  } catch (const FactorisationError& known) {
    return {{Kind::factorisation, known.cause(), known.column()}, known.what()};
  } catch (const ConvergenceError& known) {
    return {{Kind::convergence}, known.what()};
  } catch (const InterruptedError& known) {
    return {{Kind::interrupted}, known.what()};
  } catch (const DeviceError& known) {
    return {{Kind::device}, known.what()};
  } catch (const OutOfMemoryError& known) {
    return {{Kind::memory}, known.what()};
  } catch (const Error& known) {
    return {{Kind::plain}, known.what()};
  } catch (const std::bad_alloc&) {
    return {{Kind::memory}, "out of host memory"};
  } catch (const std::exception& other) {
    return {{}, other.what()};
  } catch (...) {
    return {{}, "an exception of an unknown type"};
  }
}

std::exception_ptr Fault::exception() const {
  switch (type.kind) {
    case Kind::input:
      return std::make_exception_ptr(InputError(message));
    case Kind::file:
      return std::make_exception_ptr(FileError(message));
    case Kind::access:
      return std::make_exception_ptr(AccessError(message));
    case Kind::factorisation:
      return std::make_exception_ptr(FactorisationError(message, type.cause, type.column));
    case Kind::convergence:
      return std::make_exception_ptr(ConvergenceError(message));
    case Kind::interrupted:
      return std::make_exception_ptr(InterruptedError(message));
    case Kind::device:
      return std::make_exception_ptr(DeviceError(message));
    case Kind::memory:
      return std::make_exception_ptr(OutOfMemoryError(message));
    default:
      return std::make_exception_ptr(Error(message));
  }
}

}  // namespace resolvent::detail
