#pragma once

#include <string>

#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// A preconditioner that is built from a sparse matrix: from its pattern once, and from its values as they
/// change.
template <class V>
class ApproximateInverse {
 public:
  virtual ~ApproximateInverse() = default;

  /// May throw FactorisationError, and can be called again after that.
  virtual void set_values(const Csr<V>& matrix) = 0;
  /// Makes room for inverse() to take so many columns at once. Call it before making graphs that hold it.
  virtual void reserve(int /*columns*/) {}
  /// Good until the next set_values(), unless that updates in place.
  virtual const Operator<V>& inverse() const = 0;
  /// Whether inverse(), and graphs that hold it, stay good across a set_values() that does not throw.
  /// It must hold both before and after that call.
  virtual bool updates_in_place() const { return false; }
  /// What the user should know about the last set_values(), if anything.
  virtual std::string remark() const { return {}; }
  /// Whole lines for Solver::view(), after a set_values() that did not throw.
  virtual std::string describe() const { return {}; }
};

}  // namespace resolvent::detail
