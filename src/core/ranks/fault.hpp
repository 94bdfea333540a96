#pragma once

#include <exception>
#include <string>

#include "resolvent/error.hpp"

namespace resolvent::detail {

/// An exception in a form that can be sent to another rank.
struct Fault {
  /// A `foreign` one is not the library's, and arrives as a plain Error.
  enum class Kind {
    foreign,
    plain,
    input,
    file,
    access,
    factorisation,
    convergence,
    interrupted,
    device,
    memory
  };

  struct Type {
    Kind kind = Kind::foreign;
    FactorisationError::Cause cause{};
    Index column = 0;
  };

  static Fault of(const std::exception_ptr& error);
  std::exception_ptr exception() const;

  Type type;
  std::string message;
};

}  // namespace resolvent::detail
