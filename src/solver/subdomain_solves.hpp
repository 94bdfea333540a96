#pragma once

#include "precondition/schwarz.hpp"
#include "precondition/subdomain.hpp"
#include "resolvent/solver.hpp"
#include "solver/callback_operator.hpp"
#include "solver/preconditioning.hpp"

namespace resolvent::detail {

/// A preconditioner for one rank, put to work on each rank's subdomain: `bjacobi` and `schwarz`, and whatever
/// else has no distributed form. Complete factors, and preconditioners for AᴴA, get the whole matrix on the
/// first rank; incomplete ones get each rank's block. All calls but the last two are collective.
template <class T>
class SubdomainSolves final : public ApproximateInverse<Native<T>> {
 public:
  using V = Native<T>;

  /// The options must outlive it.
  SubdomainSolves(const Ingredients<T>& whole, const SolverOptions& options, Method method);

  /// It takes the values from the ingredients.
  void set_values(const Csr<V>& /*matrix*/) override;
  void reserve(int columns) override;
  const Operator<V>& inverse() const override { return *schwarz_; }
  bool updates_in_place() const override { return kept_operators_; }
  std::string remark() const override { return remark_; }
  std::string describe() const override;

 private:
  const HaloPlan& plan() const { return subdomain_ ? subdomain_->plan() : *no_ghosts_; }
  /// The user's near-null vectors, on this rank's subdomain.
  DenseMatrix<T> near_null_space(const Hints<V>& hints) const;
  void make_inner(const Ingredients<T>& whole, const SharedStorage<T>& matrix);
  /// That of the first rank that has any, with its place.
  std::string first_of(std::string text) const;

  const Communicator& ranks_;
  Method method_;
  bool is_gathered_;
  bool was_named_;  // As `bjacobi` or `schwarz`.
  const SolverOptions& outer_options_;
  SolverOptions options_;
  std::string title_;
  std::optional<Subdomain<T>> subdomain_;
  std::optional<HaloPlan> no_ghosts_;  // In its place, on one rank.
  std::optional<Hints<V>> hints_;
  std::optional<Preconditioning<T>> preconditioning_;  // Empty if the subdomain is.
  std::optional<Solver<T>> solver_;                    // In its place, with -sub_ksp_type.
  std::optional<CallbackOperator<T>> solves_;
  std::optional<Schwarz<V>> schwarz_;
  bool kept_operators_ = false;
  std::string remark_;
};

}  // namespace resolvent::detail
