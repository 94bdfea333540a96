#pragma once

// What each method and each preconditioner declares of itself. resolvent/kinds.hpp lists them.

#include <memory>
#include <tuple>

#include "core/scalar.hpp"
#include "options/option.hpp"
#include "resolvent/report.hpp"

namespace resolvent::detail {

/// What a method asks of its preconditioner M.
struct Demands {
  bool hermitian = false;
  bool definite = false;          ///< Even if A is not.
  bool linear = false;            ///< To the precision of A, on vectors of any size.
  bool normal_equations = false;  ///< M stands for AᴴA, or for A Aᴴ if A is wide.

  friend bool operator==(const Demands&, const Demands&) = default;
};

template <class V>
class KrylovMethod;
template <class V>
struct System;
template <class V>
using MakeMethod = std::unique_ptr<KrylovMethod<V>> (*)(const System<V>&);

struct MethodType {
  std::string_view name;
  std::span<const Option> options{};
  void (*validate)(const SolverOptions&) = nullptr;
  Demands demands{};
  bool iterates = true;
  bool needs_hermitian = false;  ///< Of A.
  bool needs_definite = false;   ///< Likewise.
  bool needs_spectrum = false;   ///< Bounds on the eigenvalues of M⁻¹A, which are given or estimated.
  bool is_flexible = false;      ///< M may vary.
  bool is_linear = false;        ///< In b, after a fixed number of iterations.
  bool keeps_basis = false;      ///< It restarts when that is full.
  bool is_erratic = false;       ///< It minimises nothing, and seldom recovers once it has strayed.
  bool has_sides = false;        ///< Its iterates depend on the side of M.
  /// Its iterates do not depend on the norm of the residual, so only its stop needs the rows' weights. The
  /// others are given a matrix with scaled rows.
  bool weighs_residual = false;
  int products = 1;  ///< With A, in one iteration.
  std::tuple<MakeMethod<float>, MakeMethod<double>, MakeMethod<Complex<float>>, MakeMethod<Complex<double>>>
      make;
};

/// How much of A⁻¹ a preconditioner captures, in rising order.
enum class Reach {
  unknown,  ///< M need not even have the scale of A.
  identity,
  diagonal,
  local,
  global,
  exact,
};

struct PreconditionerProperties {
  Reach reach = Reach::unknown;
  double cost = 3;             ///< Of applying M⁻¹ with no children, in products with A.
  bool keeps_symmetry = true;  ///< M is Hermitian definite if A is.
  bool varies = false;         ///< M⁻¹ is not a linear map.
  bool rounds = false;         ///< M⁻¹ may be linear only to single precision.
  bool is_built_on_host = false;

  bool is_diagonal() const { return reach == Reach::identity || reach == Reach::diagonal; }
  bool is_exact() const { return reach == Reach::exact; }
};

/// What a sparse factorisation declares.
struct FactorTraits {
  enum class Matrix { general, symmetric, definite };

  Matrix matrix = Matrix::general;  ///< What it takes A to be.
  Shift shift = Shift::none;        ///< By default.
  bool eliminates = true;           ///< Else its factors are A's own triangles.
  bool takes_drop_tolerance = false;
};

/// A child in the tree of options, with its defaults filled in.
struct Branch {
  std::string prefix;  ///< After its parent's.
  SolverOptions options;
  Demands demands;        ///< On its preconditioner.
  bool is_solver = true;  ///< It may have a method too.
  bool is_local = false;  ///< Each rank has its own.
};

/// What a preconditioner is built from.
enum class Needs { nothing, products, entries };

/// How it works on a distributed matrix.
enum class OnRanks {
  together,
  by_blocks,  ///< Each rank builds one from its local block.
  gathered,   ///< The first rank builds one from the whole matrix.
};

template <class T>
class PreconditionerNode;
template <class T>
struct NodeInputs;
template <class T>
using MakeNode = std::unique_ptr<PreconditionerNode<T>> (*)(const NodeInputs<T>&);
using NodeMakers = std::tuple<MakeNode<float>, MakeNode<double>, MakeNode<std::complex<float>>,
                              MakeNode<std::complex<double>>>;

struct PreconditionerType {
  std::string_view name;
  std::span<const Option> options{};
  /// Those of its children, such as "-sub_". An N in one stands for a number, and NAME for a word.
  std::span<const Option> prefixes{};
  bool is_implied = false;  ///< Its options choose it if no -pc_type is named.
  void (*validate)(const SolverOptions&) = nullptr;
  std::vector<Branch> (*branches)(const SolverOptions&, Demands) = nullptr;
  /// Before its children's are added.
  PreconditionerProperties properties{};
  /// Where its options change those.
  void (*adjust)(const SolverOptions&, Demands, PreconditionerProperties&) = nullptr;
  Demands heeds{};  ///< It is built anew if one of these changes, or if it has children, any.
  bool gains_from_symmetry =
      false;  ///< Its defaults are stronger for a Hermitian matrix, even an indefinite one.
  Needs needs = Needs::entries;
  OnRanks on_ranks = OnRanks::together;
  StopReason lost_pivot = StopReason::preconditioner_failed;
  std::optional<FactorTraits> factors{};  ///< Empty unless it is a sparse factorisation.
  NodeMakers make;
};

#define RV_DECLARE_METHOD(name) extern const MethodType name##_type;
#define RV_DECLARE_PRECONDITIONER(name) extern const PreconditionerType name##_type;
RESOLVENT_METHODS(RV_DECLARE_METHOD)
RESOLVENT_PRECONDITIONERS(RV_DECLARE_PRECONDITIONER)
#undef RV_DECLARE_METHOD
#undef RV_DECLARE_PRECONDITIONER

/// In the order of the enumerators.
std::span<const MethodType* const> method_types();
std::span<const PreconditionerType* const> preconditioner_types();

/// Both throw InputError for a number that is no enumerator.
const MethodType& type_of(Method method);
const PreconditionerType& type_of(Preconditioner kind);

inline bool is_exact(Preconditioner kind) { return type_of(kind).properties.is_exact(); }

/// The names, as "a|b|c".
std::string_view method_choices();
std::string_view preconditioner_choices();

}  // namespace resolvent::detail
