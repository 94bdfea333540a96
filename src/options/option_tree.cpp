#include "options/option_tree.hpp"

#include <algorithm>

#include "options/option_table.hpp"

namespace resolvent {

namespace detail {

namespace {

/// How many of the options and prefixes that were given a type declares.
std::ptrdiff_t options_taken(const PreconditionerType& type, const SolverOptions& options) {
  std::ptrdiff_t count =
      std::ranges::count_if(type.options, [&](const Option& option) { return option.is_given(options); });
  if (type.prefixes.empty()) return count;
  for (const auto& child : children_of(options)) {
    count += std::ranges::count_if(type.prefixes,
                                   [&](const Option& prefix) { return matches_prefix(prefix, child.first); });
  }
  return count;
}

/// An inner iteration is linear only if its method is, and nothing but its limit ends it.
PreconditionerProperties properties_of_branch(const Branch& branch) {
  const SolverOptions& options = branch.options;
  PreconditionerProperties own = properties_of(options, branch.demands);
  if (!iterates(options)) return own;

  const MethodType& method = type_of(*options.method);
  const bool has_fixed_length = options.relative_tolerance == 0 && options.absolute_tolerance == 0;
  own.reach = Reach::unknown;
  own.keeps_symmetry = own.keeps_symmetry && (method.needs_hermitian || method.is_linear);
  own.varies = own.varies || !method.is_linear || !has_fixed_length;
  return own;
}

}  // namespace

std::map<std::string, std::shared_ptr<const SolverOptions>, std::less<>> children_of(
    const SolverOptions& options) {
  auto children = options.nested;
  if (options.sub) children["sub_"] = options.sub;
  std::erase_if(children, [](const auto& child) { return !child.second; });
  return children;
}

SolverOptions child_of(const SolverOptions& options, std::string_view prefix) {
  const auto children = children_of(options);
  const auto found = children.find(prefix);
  return found != children.end() ? *found->second : SolverOptions{};
}

std::optional<Preconditioner> implied_preconditioner(const SolverOptions& options) {
  if (options.preconditioner) return options.preconditioner;
  std::optional<Preconditioner> best;
  std::ptrdiff_t most = 0;
  for (int kind = 0; const PreconditionerType* type : preconditioner_types()) {
    if (const auto taken = type->is_implied ? options_taken(*type, options) : 0; taken > most) {
      best = Preconditioner{kind};
      most = taken;
    }
    ++kind;
  }
  return best;
}

/// From the left M⁻¹ is given A v, which can have any size.
Demands demands_of(const SolverOptions& options) {
  Demands demands = options.method ? type_of(*options.method).demands : Demands{};
  demands.linear = options.side == Side::left;
  return demands;
}

Branch solver_branch(std::string prefix, SolverOptions options, Demands on_parent,
                     std::optional<Preconditioner> by_default) {
  Demands demands = iterates(options) ? demands_of(options) : on_parent;
  // A linear method is only as linear as its preconditioner.
  demands.linear |= on_parent.linear && options.method && type_of(*options.method).is_linear;
  if (!options.preconditioner) {
    const auto implied = implied_preconditioner(options);
    // Options for factors suit any of the defaults, unless they ask for a threshold.
    const bool keeps_default = !implied || (implied == Preconditioner::ilu && !options.factor.drop_tolerance);
    options.preconditioner =
        keeps_default ? by_default.value_or(demands.hermitian ? Preconditioner::icc : Preconditioner::ilu)
                      : implied;
  }
  return {std::move(prefix), std::move(options), demands};
}

/// The children of a preconditioner for AᴴA are given that product.
std::vector<Branch> branches_of(const SolverOptions& options, Demands demands) {
  const PreconditionerType& type = type_of(options.preconditioner.value());
  demands.normal_equations = false;
  return type.branches != nullptr ? type.branches(options, demands) : std::vector<Branch>{};
}

PreconditionerProperties properties_of(const SolverOptions& options, Demands demands) {
  const PreconditionerType& type = type_of(options.preconditioner.value());
  PreconditionerProperties all = type.properties;
  if (type.adjust != nullptr) type.adjust(options, demands, all);
  for (const Branch& branch : branches_of(options, demands)) {
    const PreconditionerProperties child = properties_of_branch(branch);
    all.reach = std::min(
        all.reach, child.reach <= Reach::identity ? Reach::unknown : std::max(child.reach, Reach::local));

    all.keeps_symmetry = all.keeps_symmetry && child.keeps_symmetry;
    all.varies = all.varies || child.varies;
    all.rounds = all.rounds || child.rounds;
    all.is_built_on_host = all.is_built_on_host || child.is_built_on_host;
  }
  return all;
}

void for_each_node(const Branch& root, const std::function<void(const Branch&)>& visit) {
  visit(root);
  for (Branch& branch : branches_of(root.options, root.demands)) {
    branch.prefix.insert(0, root.prefix);
    branch.is_local = branch.is_local || root.is_local;
    for_each_node(branch, visit);
  }
}

}  // namespace detail

/// With no iteration around it, only complete factors solve a system.
std::optional<Preconditioner> named_preconditioner(const SolverOptions& options) {
  const auto implied = detail::implied_preconditioner(options);
  const bool must_be_exact = options.method && !detail::iterates(options) && !options.preconditioner;
  return must_be_exact && implied.value_or(Preconditioner::ilu) == Preconditioner::ilu ? Preconditioner::lu
                                                                                       : implied;
}

bool uses_preconditioner(const SolverOptions& options, Preconditioner kind) {
  detail::Branch root{"", options, detail::demands_of(options)};
  root.options.preconditioner = named_preconditioner(options);
  bool is_used = false;
  if (root.options.preconditioner)
    for_each_node(
        root, [&](const detail::Branch& node) { is_used = is_used || node.options.preconditioner == kind; });
  return is_used;
}

}  // namespace resolvent
