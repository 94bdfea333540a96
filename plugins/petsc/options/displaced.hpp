#pragma once

// The options of PETSc's own methods and preconditioners, where Resolvent has taken their place.

#include "options/settings.hpp"

namespace resolvent::petsc {

/// What Resolvent stands in for.
struct Displaced {
  bool method = false;
  bool preconditioner = false;
};

/// Honours those that mean the same to Resolvent, and reports the others once.
class DisplacedOptions {
 public:
  /// The settings, with those that are honoured.
  Settings added_to(Settings settings, PetscObject object, Displaced displaced);
  /// A line on those that had no effect, if any.
  std::string view() const { return idle_.empty() ? "" : "without effect:" + idle_ + "\n"; }

 private:
  std::string idle_;
};

}  // namespace resolvent::petsc
