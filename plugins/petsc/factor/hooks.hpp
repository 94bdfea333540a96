#pragma once

// PETSc's public API can register a factor package, but has no call to make a matrix that holds factors.

#include <petscmat.h>

#include <memory>

#include "resolvent/dense_matrix.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::petsc {

/// How large the factors are, in entries.
struct FactorSize {
  Index own = 0;  ///< On this rank.
  Index largest = 0;
  Index total = 0;
  Index of_matrix = 0;  ///< On all ranks.
};

/// The factors in a Mat. Its functions may throw. A FactorisationError from factor() is recorded in the Mat.
class FactorType {
 public:
  virtual ~FactorType() = default;
  /// The order of elimination may be null.
  virtual void analyse(Mat matrix, IS order, const MatFactorInfo& info) = 0;
  virtual void factor(Mat matrix, const MatFactorInfo& info) = 0;
  virtual void solve(Vec b, Vec x, Form form) = 0;
  virtual void solve_columns(Mat b, Mat x, Form form) = 0;
  virtual Inertia inertia() const = 0;
  virtual FactorSize size() const = 0;
  virtual void view(PetscViewer viewer) const = 0;
};

using MakeFactorType = std::unique_ptr<FactorType> (*)(Mat factors, MatFactorType kind);

/// A Mat with the matrix's layout, which owns what `make` returns.
Mat make_factor_matrix(Mat matrix, MatFactorType kind, MakeFactorType make);

}  // namespace resolvent::petsc
