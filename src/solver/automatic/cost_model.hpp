#pragma once

#include "backend/rates.hpp"
#include "operator/factor_watch.hpp"
#include "options/types.hpp"
#include "solver/automatic/traits.hpp"

namespace resolvent::detail {

struct ProblemSize {
  Index rows = 0;
  Index entries = 0;
  int scalar_bytes = sizeof(double);
  bool is_complex = false;
  int ranks = 1;
};

/// The seconds that a solver takes.
struct SolverCost {
  double set_up = 0;
  double refresh = 0;    ///< For new values.
  double iteration = 0;  ///< For one column.
};

/// Predicts seconds from the bytes, operations and launches of some work, and from the device's rates.
/// docs/automatic-choice.md says where the counts come from, and how far off they are.
class CostModel {
 public:
  CostModel(const ProblemSize& size, const DeviceRates& rates) : size_(size), rates_(rates) {}

  /// The same device's, for a matrix of another size.
  CostModel of_matrix(Index rows, Index entries) const;

  /// With anything but complete factors, for columns that are solved so many at a time.
  SolverCost iterative(Method method, Preconditioner kind, int panel = 1) const;
  /// With complete factors. An iteration applies them, and checks the result.
  SolverCost direct(const FactorSize& factors, bool has_upper, int panel = 1) const;
  /// The part of that set-up which finds the factors' size.
  double analysis() const;
  double growth_probe() const;

  /// What nested dissection leaves of a mesh that grows so.
  FactorSize likely_factors(const Growth& growth, bool has_upper) const;
  /// No larger factors are chosen. At these limits they take gigabytes on the CPU, and tens on an
  /// accelerator.
  bool allows(const FactorSize& factors) const;

 private:
  /// Work, as the passes over the matrix and over a vector that would move as many bytes.
  struct Passes {
    double matrix;
    double vector;
    double launches;
  };

  double seconds(const Passes& passes, int ranks) const;
  Passes set_up_of(Preconditioner kind) const;
  double row_length() const;

  ProblemSize size_;
  DeviceRates rates_;
};

}  // namespace resolvent::detail
