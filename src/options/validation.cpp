#include "options/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/ranks/communicator.hpp"
#include "options/option_table.hpp"
#include "options/option_tree.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace detail {

namespace {

void validate_general(const SolverOptions& options) {
  if (const double relative = options.relative_tolerance.value_or(0); !(relative >= 0 && relative < 1))
    refuse_range("-ksp_rtol", relative, "at least 0 and below 1");
  if (!(options.absolute_tolerance >= 0 && std::isfinite(options.absolute_tolerance)))
    refuse_range("-ksp_atol", options.absolute_tolerance, "finite and at least 0");
  if (options.max_iterations < 0)
    refuse_range("-ksp_max_it", static_cast<double>(options.max_iterations), "at least 0");
  require_between("-mat_block_size", static_cast<double>(options.block_size.value_or(1)), 1, 64);
}

/// An option with no field must be declared, and have a value of the declared form.
void validate_others(const SolverOptions& options) {
  for (const auto& other : options.others) {
    const Option* declared = nullptr;
    for (const OptionGroup& group : option_table()) {
      const auto found = std::ranges::find(group.options, other.first, &Option::name);
      if (found != group.options.end() && found->set == nullptr && group.scope != Scope::program)
        declared = &*found;
    }
    if (declared == nullptr)
      throw InputError(fmt::format("{} is not an option that SolverOptions::others can hold", other.first));
    const Given given = declared->in(options);
    if (given.values.empty() && !given.truth().value_or(true)) given.refuse("only true");
    if (given.values == "NUMBER") given.number();
    if (!given.values.empty() && std::isupper(given.values.front()) == 0) given.choice();
  }
}

/// Why a group's options would have no effect on a node. Empty if they have one.
std::string obstacle_to(const OptionGroup& group, const Branch& node) {
  const SolverOptions& options = node.options;
  const bool is_root = node.prefix.empty();
  const auto with = [&](std::string_view option, auto kind) {
    const std::string goes_with = fmt::format("it goes only with -{}{}", node.prefix, group.title.substr(1));
    return kind ? fmt::format("with -{}{} {}; {}", node.prefix, option, to_string(*kind), goes_with)
                : "here; " + goes_with;
  };
  if (group.scope == Scope::outermost && !is_root) return "on an inner solver";
  if (group.scope != Scope::node && !node.is_solver)
    return fmt::format("without -{}pc_type ksp", node.prefix);
  if (group.scope == Scope::iteration && !is_root && !iterates(options))
    return options.method ? fmt::format("with -{}ksp_type preonly", node.prefix)
                          : fmt::format("without -{}ksp_type", node.prefix);
  // The automatic choice takes up a restart length wherever it takes a method that has one.
  const bool may_be_chosen = !options.method && std::ranges::any_of(group.methods, [](Method one) {
    return type_of(one).keeps_basis;
  });
  if (!group.methods.empty() && !may_be_chosen && std::ranges::count(group.methods, options.method) == 0)
    return with("ksp_type", options.method);
  if (!group.preconditioners.empty() &&
      std::ranges::count(group.preconditioners, options.preconditioner) == 0)
    return with("pc_type", options.preconditioner);
  return {};
}

void refuse_idle_options(const Branch& node, const std::set<std::string>& mentioned) {
  const auto whole_name = [&](std::string_view name) { return fmt::format("-{}{}", node.prefix, name); };
  auto children = children_of(node.options);
  if (node.options.preconditioner) {
    for (const Branch& branch : branches_of(node.options, node.demands)) children.erase(branch.prefix);
  }
  const auto is_mentioned = [&](const Option& option) {
    return std::ranges::any_of(mentioned, [&](const std::string& word) {
      const std::string_view name = option.name.substr(1);
      return word.ends_with(name) && word == whole_name(name);
    });
  };
  // An obstacle is worded only for what was given, since this runs for every solver.
  for (const OptionGroup& group : option_table()) {
    const auto refuse_if_idle = [&](const std::string& what) {
      if (const std::string obstacle = obstacle_to(group, node); !obstacle.empty())
        throw InputError(fmt::format("{} would have no effect {}", what, obstacle));
    };
    const bool has_named_type = group.preconditioners.empty() || node.options.preconditioner;
    for (const Option& option : group.options) {
      if (option.is_given(node.options) || (has_named_type && is_mentioned(option)))
        refuse_if_idle(whole_name(option.name.substr(1)));
    }
    for (const auto& child : children) {
      if (std::ranges::any_of(group.prefixes,
                              [&](const Option& one) { return matches_prefix(one, child.first); }))
        refuse_if_idle("an option with the prefix " + whole_name(child.first));
    }
  }
  if (!children.empty()) {
    throw InputError(
        fmt::format("an option with the prefix {} would have no effect: no part of the solver has it",
                    whole_name(children.begin()->first)));
  }
}

void validate_values(const Branch& node) try {
  const SolverOptions& options = node.options;
  validate_general(options);
  if (!node.prefix.empty() && options.max_iterations == 0) refuse_range("-ksp_max_it", 0, "at least 1");
  validate_others(options);
  // With no method named, the only options of a method that can be given are those of GMRES.
  if (const auto validate_own = type_of(options.method.value_or(Method::gmres)).validate)
    validate_own(options);
  if (!options.preconditioner) return;
  if (const auto validate_own = type_of(*options.preconditioner).validate) validate_own(options);
} catch (const InputError& error) {
  if (node.prefix.empty()) throw;
  throw InputError(fmt::format("among the -{} options, {}", node.prefix, error.what()));
}

/// Like for_each_node(), but the root may leave the choice of its preconditioner.
void for_each_named_node(const SolverOptions& options, Demands demands,
                         const std::function<void(const Branch&)>& visit) {
  Branch root{"", options, demands};
  root.options.preconditioner = named_preconditioner(options);
  root.options.preconditioner ? for_each_node(root, visit) : visit(root);
}

/// Of all that decides a collective. What a rank does alone, and what it prints, may differ.
std::string fingerprint(SolverOptions options) {
  options.print_view = options.print_residuals = options.print_true_residuals = options.print_reason = false;
  std::string text;
  for_each_named_node(options, {.hermitian = true}, [&](const Branch& node) {
    if (node.is_local) return;
    for (const OptionGroup& group : option_table()) {
      if (!group.preconditioners.empty() &&
          type_of(group.preconditioners.front()).on_ranks != OnRanks::together)
        continue;
      for (const Option& option : group.options) {
        if (!option.is_given(node.options)) continue;
        text += fmt::format("{}{} {} ", node.prefix, option.name,
                            option.get != nullptr ? fmt::format("{}", *option.get(node.options))
                                                  : std::string(option.in(node.options).value));
      }
    }
    if (!node.options.preconditioner) return;
    const PreconditionerProperties all = properties_of(node.options, node.demands);
    text += fmt::format("{} {} {} {} {} ", branches_of(node.options, node.demands).size(),
                        static_cast<int>(all.reach), all.keeps_symmetry, all.varies, all.rounds);
  });
  return text;
}

}  // namespace

void validate(const SolverOptions& options, const std::set<std::string>& mentioned) {
  for_each_named_node(options, demands_of(options), [&](const Branch& node) {
    validate_values(node);
    refuse_idle_options(node, mentioned);
  });
}

void require_same_options(const Communicator& ranks, const SolverOptions& options) {
  if (ranks.is_alone()) return;
  const std::string own = fingerprint(options);
  std::string of_first = own;
  ranks.broadcast(of_first, 0);
  if (!ranks.all(own == of_first)) throw InputError("the solver's options differ between ranks");
}

}  // namespace detail

bool allows_direct_solve(const SolverOptions& options) {
  SolverOptions unnamed = options;
  unnamed.preconditioner.reset();
  const Preconditioner kind = options.preconditioner.value_or(Preconditioner::lu);
  return !detail::iterates(options) && !options.constant_null_space &&
         !detail::implied_preconditioner(unnamed) &&
         (kind == Preconditioner::lu || kind == Preconditioner::qr);
}

}  // namespace resolvent
