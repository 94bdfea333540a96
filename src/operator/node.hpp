#pragma once

// A solver is a tree. These are the interface of its nodes, and what a node is built from.

#include <map>

#include "operator/factor_watch.hpp"
#include "operator/hints.hpp"
#include "operator/interruption.hpp"
#include "operator/matrix_source.hpp"
#include "operator/null_space.hpp"
#include "options/option_tree.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::detail {

template <class V>
class RedBlackSystem;
template <class T>
class SchurComplement;

template <class V>
using SharedOperator = std::shared_ptr<const Operator<V>>;

/// For an operator that its node keeps.
template <class V>
SharedOperator<V> borrowed(const Operator<V>& kept) {
  return {SharedOperator<V>(), &kept};
}

/// A transposed or conjugated solve is one of these two between conjugations, so nodes know no other form.
enum class Orientation { plain, adjoint };

/// A or Aᴴ.
template <class T>
MatrixSource<T>& oriented(MatrixSource<T>& matrix, Orientation orientation) {
  return orientation == Orientation::plain ? matrix : matrix.adjoint();
}

/// The quickest product with that, with room for so many columns.
template <class T>
const Operator<Native<T>>& product_of(MatrixSource<T>& matrix, Orientation orientation, int columns) {
  MatrixSource<T>& source = oriented(matrix, orientation);
  const Operator<Native<T>>& product = source.packed();
  source.reserve(columns);
  return product;
}

/// What the user may change after a tree is built, and all its nodes share.
template <class T>
struct TreeSettings {
  std::map<std::string, ShellPreconditioner<T>, std::less<>> shells;  ///< By prefix.
  std::optional<Reuse> reuse;                                         ///< In place of -pc_gamg_reuse.
  mutable Interruption interruption;
  FactorWatch factor_watch;
  std::map<std::string, std::unique_ptr<MatrixSource<T>>, std::less<>> schur_matrices;  ///< By prefix.

  /// Changes with every write to those matrices. Collective.
  Index version() const {
    Index sum = 0;
    for (const auto& entry : schur_matrices) sum += entry.second->version();
    return sum;
  }
};

/// All that it points to outlives the node. The owner of the matrix keeps it up to date.
template <class T>
struct NodeInputs {
  MatrixSource<T>* matrix;
  SolverOptions options;  ///< They name the node's preconditioner.
  Demands demands;
  const Hints<Native<T>>* hints;
  const TreeSettings<T>* settings;
  NullSpaces<Native<T>> null_spaces{};
  bool is_singular = false;  ///< The matrix may be, even if it has no null spaces here.
  /// The matrix's scales were chosen to steer the pivots, so complete factors must not change them.
  bool is_scaled = false;
  std::string prefix{};
  /// What an inner iteration here solves with, if the matrix only approximates that.
  MatrixSource<T>* system = nullptr;
  /// The one that the matrix stands for, if any.
  SchurComplement<T>* schur_complement = nullptr;

  std::vector<Branch> branches() const { return branches_of(options, demands); }

  /// For a child with the same unknowns.
  NodeInputs for_child(const Branch& branch) const {
    NodeInputs child = *this;
    child.options = branch.options;
    child.demands = branch.demands;
    child.prefix += branch.prefix;
    child.system = nullptr;
    if (!child.options.block_size) child.options.block_size = options.block_size;
    if (options.norm_type == NormType::unpreconditioned) child.options.norm_type = options.norm_type;
    return child;
  }

  /// For a child with a matrix of its own.
  NodeInputs for_child(const Branch& branch, MatrixSource<T>& own, const Hints<Native<T>>& own_hints) const {
    NodeInputs child = for_child(branch);
    child.matrix = &own;
    child.hints = &own_hints;
    child.null_spaces = {};
    child.schur_complement = nullptr;
    return child;
  }
};

/// An approximate inverse M⁻¹ of its matrix. Its constructor only refuses what does not suit it. Whatever
/// does work is collective, and may throw FactorisationError, on all ranks at the same point; the node then
/// needs another follow_values().
template <class T>
class PreconditionerNode {
 public:
  using V = Native<T>;

  PreconditionerNode() = default;
  PreconditionerNode(const PreconditionerNode&) = delete;
  PreconditionerNode& operator=(const PreconditionerNode&) = delete;
  virtual ~PreconditionerNode() = default;

  /// Takes up the matrix's current values, which the caller guards.
  virtual void follow_values() = 0;
  /// Whether a plain inverse, and graphs that hold it, stay good across follow_values(). It must hold both
  /// before and after that call. An adjoint one never does.
  virtual bool updates_in_place() const { return true; }

  /// M⁻¹ or M⁻ᴴ, for up to so many columns. Null stands for the identity. Those given earlier stay good,
  /// unless this is for more columns than any of them.
  virtual SharedOperator<V> inverse(Orientation orientation, int columns) = 0;
  /// A smaller system that can stand in for both A and M, or null.
  virtual const RedBlackSystem<V>* reduction() { return nullptr; }

  /// What the user should know about the last set-up, if anything.
  virtual std::string remark() const { return {}; }
  /// Of the node's own complete factors, if it has computed any.
  virtual std::optional<FactorSummary> factors() const { return std::nullopt; }
  /// Whole lines, with its children's.
  virtual std::string describe() const { return {}; }
  /// A null space of both A and Aᴴ that was not declared, and that M⁻¹ leaves out of its results.
  virtual const Subspace<V>* detected_null_space() const { return nullptr; }
  /// Whether its set-up has met null vectors of the matrix, which may be too many to list.
  virtual bool has_met_null_vectors() const { return false; }

  /// The heading, and the description indented under it.
  std::string view() const;
  std::string heading;
};

template <class T>
using OwnedNode = std::unique_ptr<PreconditionerNode<T>>;

/// The preconditioner that the options name, adapted to the ranks and to the normal equations if need be.
template <class T>
OwnedNode<T> make_preconditioner(const NodeInputs<T>& inputs);

/// The same, inside an iteration if the options name one.
template <class T>
OwnedNode<T> make_inner_solver(const NodeInputs<T>& inputs);

/// The `make` of a type whose node is Node<T>(inputs).
template <template <class> class Node>
struct MakersOf {
  template <class T>
  static OwnedNode<T> make(const NodeInputs<T>& inputs) {
    return std::make_unique<Node<T>>(inputs);
  }
  static constexpr NodeMakers all{make<float>, make<double>, make<std::complex<float>>,
                                  make<std::complex<double>>};
};
template <template <class> class Node>
inline constexpr NodeMakers makers_of = MakersOf<Node>::all;

std::string indented(const std::string& lines);
/// Joins two remarks, either of which may be empty.
std::string joined_remarks(const std::string& first, const std::string& second);

template <class T>
std::string PreconditionerNode<T>::view() const {
  return heading + "\n" + indented(describe());
}

}  // namespace resolvent::detail
