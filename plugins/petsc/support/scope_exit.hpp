#pragma once

#include <tuple>
#include <utility>

namespace resolvent::petsc {

/// Gives something back to PETSc at the end of a scope. Should that fail, PETSc's error handler has said so.
template <class Restore>
class ScopeExit {
 public:
  explicit ScopeExit(Restore restore) : restore_(std::move(restore)) {}
  ScopeExit(const ScopeExit&) = delete;
  ScopeExit& operator=(const ScopeExit&) = delete;
  ~ScopeExit() { std::ignore = restore_(); }

 private:
  Restore restore_;
};

}  // namespace resolvent::petsc
