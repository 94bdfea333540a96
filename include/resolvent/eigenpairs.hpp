#pragma once

// A few eigenpairs of A x = λ x or A x = λ B x, for Hermitian A and B. B is positive definite; or it is
// semidefinite, as a lumped mass matrix is; or it is indefinite and A is positive definite, as in buckling.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "resolvent/solver.hpp"

namespace resolvent {

enum class Which {
  smallest,  ///< The leftmost. In buckling, the least positive ones.
  largest,   ///< The rightmost.
  largest_magnitude,
  nearest,  ///< To the shift, on either side.
  above,    ///< The next ones above the shift. If there are too few, the leftmost follow.
  below,    ///< The next ones below it. If there are too few, the rightmost follow.
};

enum class EigenMethod {
  lobpcg,
  lanczos,       ///< On A, or on B⁻¹A.
  shift_invert,  ///< Lanczos on (A − σB)⁻¹B.
};

/// The function of λ whose modulus is greatest for the eigenvalues that count as nearest to the shift σ.
enum class SpectralTransform {
  shift_invert,  ///< 1 / (λ − σ)
  buckling,      ///< λ / (λ − σ). It also declares that A is positive definite, and B need not be.
  cayley,        ///< (λ + σ) / (λ − σ)
};

/// The enumerators' names.
std::string_view to_string(Which which);
std::string_view to_string(EigenMethod method);
std::string_view to_string(SpectralTransform transform);

/// How good one pair is, by a residual r = Ax − λBx that was recomputed from the matrices.
struct PairOutcome {
  bool converged = false;
  /// An estimate of the distance from λ to an eigenvalue, on the high side. It is ‖r‖ ‖x‖ / |xᴴBx|, in norms
  /// that undo the units of the rows.
  double estimated_error = 0;
  /// The error that rounding the entries of A and B could cause in λ.
  double rounding_error = 0;
};

/// Where the iteration stands. The spans are valid during the call, and have the most wanted pair first.
struct EigenIterate {
  Index iteration = 0;
  std::span<const double> values;
  std::span<const double> estimated_errors;
};

/// The solver chooses what is left empty, and never replaces what is given.
struct EigenOptions {
  Index count = 6;
  Which which = Which::smallest;
  std::optional<double> shift{};  ///< For `nearest`, `above` and `below`: 0.
  /// A pair has converged when its estimated error is at most this times |λ|, or is at the level of rounding.
  /// By default 1e-8, or 1e-5 in single precision. With 0 it goes on to the level of rounding.
  std::optional<double> tolerance{};
  Index max_iterations = 20'000;  ///< Steps of LOBPCG and of Lanczos, in all attempts together.
  std::optional<EigenMethod> method{};
  /// For the preconditioner of `lobpcg`, the solves with B of `lanczos`, or those with A − σB of
  /// `shift_invert`. With no method named, these choose the first or the last.
  std::optional<SolverOptions> solver{};
  std::optional<Index> basis_size{};  ///< The vectors of Lanczos's basis: 2 × count + 20.
  SpectralTransform transform = SpectralTransform::shift_invert;
  /// Takes every row of A that holds only its diagonal entry for a Dirichlet condition, and leaves out its
  /// eigenvalue. That is always done if A is Hermitian only without the columns of such rows.
  bool drops_identity_rows = false;
  std::uint64_t seed = 0;  ///< Of the random vectors.
  /// Called at each step of LOBPCG, and each time that Lanczos tests its pairs.
  std::function<void(const EigenIterate&)> monitor{};
  /// Called at each step, and while matrices are factored. If it returns false the reason is `interrupted`.
  Heartbeat heartbeat{};
};

/// A matrix, which must outlive the call, or an operator.
template <Scalar T>
using HermitianOperand = std::variant<const SparseMatrix<T>*, LinearOperator<T>>;

/// All but A is optional.
template <Scalar T>
struct EigenProblem {
  HermitianOperand<T> a;
  std::optional<HermitianOperand<T>> b{};
  const DenseMatrix<T>* guess = nullptr;  ///< Any number of columns to start from.
  const DenseMatrix<T>* constraints =
      nullptr;                 ///< The eigenvectors are sought B-orthogonal to these columns.
  Apply<T> preconditioner{};   ///< For `lobpcg`, which it chooses.
  Apply<T> shifted_inverse{};  ///< y = (A − σB)⁻¹x. It chooses `shift_invert`.
  Apply<T> b_inverse{};        ///< y = B⁻¹x. It chooses `lanczos`.
  /// Gives a Solver that is made inside its hints: coordinates, a near-null space, fields or a gradient.
  std::function<void(Solver<T>&)> give_hints{};
};

struct EigenReport {
  /// `converged` only if all the pairs asked for have, and no search or count shows one to be missing.
  StopReason reason = StopReason::iteration_limit;
  std::vector<PairOutcome> pairs;
  Index iterations = 0;
  EigenMethod method = EigenMethod::lobpcg;              ///< Of the last attempt.
  Preconditioner preconditioner = Preconditioner::none;  ///< Or the kind of its factors, if either is known.
  /// By the inertia of factors: how many eigenvalues are clearly more wanted than the last one found, and
  /// are missing. Empty if nothing was counted.
  std::optional<Index> missed{};
  Device device = Device::cpu;
  double seconds = 0;
  std::string detail;  ///< A failure's likely cause and a remedy, or a note.

  bool converged() const { return reason == StopReason::converged; }
};

/// One line, with no newline.
std::string to_string(const EigenReport& report);

template <Scalar T>
struct Eigenpairs {
  std::vector<Real<T>> values;  ///< They ascend. After a failure there may be fewer than were asked for.
  DenseMatrix<T> vectors;       ///< XᴴBX = I; but XᴴAX = I in buckling.
  EigenReport report;
};

/// Blocks, and is collective. A failure to converge is no exception: the report gives the reason. Throws
/// InputError if a matrix is not Hermitian or not finite, or if the options do not suit the problem.
template <Scalar T>
[[nodiscard]] Eigenpairs<T> eigenpairs(const EigenProblem<T>& problem, const EigenOptions& options = {});

template <Scalar T>
[[nodiscard]] Eigenpairs<T> eigenpairs(const SparseMatrix<T>& a, const EigenOptions& options = {}) {
  return eigenpairs(EigenProblem<T>{.a = &a}, options);
}

template <Scalar T>
[[nodiscard]] Eigenpairs<T> eigenpairs(const SparseMatrix<T>& a, const SparseMatrix<T>& b,
                                       const EigenOptions& options = {}) {
  return eigenpairs(EigenProblem<T>{.a = &a, .b = &b}, options);
}

}  // namespace resolvent
