#pragma once

#include <stdexcept>
#include <string>

#include "resolvent/types.hpp"

namespace resolvent {

/// The base of all that the library throws. Objects stay usable afterwards.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong argument, size or option.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written. The message gives its name, the line or byte, and the cause.
class FileError : public InputError {
 public:
  using InputError::InputError;
};

/// An access that conflicts with a live guard, or a write through a read-only view.
class AccessError : public Error {
 public:
  using Error::Error;
};

/// A matrix that does not have the factorisation asked for.
class FactorisationError : public Error {
 public:
  enum class Cause { zero_pivot, not_positive_definite, rank_deficient, not_finite };

  FactorisationError(const std::string& message, Cause cause, Index column)
      : Error(message), cause_(cause), column_(column) {}

  Cause cause() const { return cause_; }
  /// From 0. For the rank of a wide matrix, it is a row.
  Index column() const { return column_; }

 private:
  Cause cause_;
  Index column_;
};

/// A solve failed, and the options had -ksp_error_if_not_converged. The message gives the reason.
class ConvergenceError : public Error {
 public:
  using Error::Error;
};

/// A heartbeat stopped a factorisation, in a call that has no report to say so.
class InterruptedError : public Error {
 public:
  using Error::Error;
};

/// There is no GPU, or its runtime or a vendor library reported a failure.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An allocation failed. The message says how much was needed.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

}  // namespace resolvent
