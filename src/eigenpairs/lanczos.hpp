#pragma once

#include "eigenpairs/iteration.hpp"

namespace resolvent::detail {

/// What Lanczos runs on. It has the pencil's eigenvectors, and is self-adjoint in the metric.
template <class T>
struct LanczosOperator {
  PanelMap<T> apply;
  std::optional<double> shift{};  ///< With one it is (A − σB)⁻¹B, and else B⁻¹A.

  double eigenvalue(double theta) const { return shift ? *shift + 1 / theta : theta; }
  double theta(double eigenvalue) const { return shift ? 1 / (eigenvalue - *shift) : eigenvalue; }
};

inline Index default_basis_size(Index count) { return 2 * count + 20; }

/// Thick-restart Lanczos (Wu and Simon, SIAM J. Matrix Anal. Appl. 22, 2000), with full reorthogonalisation.
///
/// A Krylov space holds only one vector of each eigenspace. So the pairs are found in runs: each starts
/// afresh, orthogonal to the pairs that have converged, and may displace some of them. Collective.
template <class T>
class Lanczos {
 public:
  /// The first run starts from the sum of the columns in `found`, if there are any. The pairs go there too.
  Lanczos(Pencil<T>& pencil, EigenIteration& iteration, LanczosOperator<T> op, Ranking ranking,
          Index basis_size, RitzPairs<T>& found);

  /// Runs until all the pairs asked for have converged. Copies of repeated eigenvalues may be missing.
  StopReason converge();
  /// Then runs from random vectors, until one finds nothing more wanted.
  StopReason search_for_missed();

 private:
  struct RitzValue {
    double theta;
    double residual;  ///< ‖Op x − θ x‖
    Index column;
  };

  struct Projection {
    std::vector<RitzValue> values;  ///< The most wanted first.
    ProjectedMatrix<double> vectors;
    Index wanted = 0;  ///< So many fill the places that are left, or displace locked pairs.
  };

  StopReason run();
  bool begin_run();
  void extend();
  double orthonormalise(Index column, Index first_neighbour, double* diagonal);
  bool draw_vector(Index column);
  DenseMatrix<T> in_metric(const DenseMatrix<T>& x);

  Projection project() const;
  void show(const Projection& projection);
  bool is_at_rounding(const Projection& projection, const RitzValue& ritz) const;
  bool has_converged(const Projection& projection, const RitzValue& ritz) const;
  bool shows_nothing_new(const Projection& projection) const;
  Index dominant_count(const Projection& projection) const;
  Coefficients<T> leading_vectors(const Projection& projection, Index count) const;
  void restart(const Projection& projection);
  bool harvest(const Projection& projection, Index count, bool purifies);
  Index accepted_count() const;

  Pencil<T>& pencil_;
  EigenIteration& iteration_;
  LanczosOperator<T> op_;
  Ranking ranking_;
  Index basis_size_;
  RitzPairs<T>& found_;
  double tolerance_;               // That of the iteration, or 0 once that has proved too loose for locking.
  std::vector<bool> is_accepted_;  // For each column in found_.
  bool has_found_more_ = false;

  // One run. Its basis follows the locked vectors.
  DenseMatrix<T> vectors_;
  DenseMatrix<T> work_;
  std::vector<RitzPair> locked_;
  ProjectedMatrix<double> projected_;
  Index size_ = 0;
  Index kept_ = 0;  // By the last restart.
  double beta_ = 0;
  bool is_exhausted_ = false;
  double strictness_ = 1;
};

}  // namespace resolvent::detail
