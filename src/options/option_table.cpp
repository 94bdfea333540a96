#include "options/option_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace resolvent {

namespace detail {

namespace {

using Fields = SolverOptions;

std::vector<OptionGroup> general_groups() {
  return {
      {"The method",
       {field<&Fields::method>("-ksp_type", method_choices(),
                               "the method (chosen to suit the matrix and the preconditioner)")},
       Scope::solver},
      {"The preconditioner",
       {field<&Fields::preconditioner>(
            "-pc_type", preconditioner_choices(),
            "the preconditioner (chosen; ilu, gamg, bjacobi or asm if one of their "
            "options is given; with preonly, the complete factors that suit the matrix)"),
        field<&Fields::block_size>("-mat_block_size", "COUNT",
                                   "the unknowns of each node, which pbjacobi, bilu, cpr and gamg keep "
                                   "together (found from the pattern)")},
       Scope::node},
      {"Any iteration",
       {field<&Fields::relative_tolerance>("-ksp_rtol", "NUMBER",
                                           "require |b - Ax| <= NUMBER |b| (1e-8; 1e-5 in single precision)"),
        field<&Fields::absolute_tolerance>("-ksp_atol", "NUMBER", "or else |b - Ax| <= NUMBER (0)"),
        field<&Fields::norm_type>(
            "-ksp_norm_type", "equilibrated|unpreconditioned",
            "unpreconditioned tests |b - Ax| alone, and not the equilibrated residual or "
            "the error (equilibrated)"),
        field<&Fields::max_iterations>("-ksp_max_it", "COUNT", "the limit on iterations (10000)"),
        field<&Fields::side>(
            "-ksp_pc_side", "left|right",
            "where bcgs and gmres apply the preconditioner; the others make the same iterates "
            "on either side (right)"),
        field<&Fields::constant_null_space>("-ksp_constant_null_space", "",
                                            "the ones are a null vector of the matrix and of its adjoint"),
        field<&Fields::format>("-mat_format", "auto|csr|ell|sell",
                               "how the matrix is stored for products (auto)"),
        field<&Fields::print_residuals>(
            "-ksp_monitor", "", "print the method's estimate of the relative residual at each iteration"),
        field<&Fields::print_reason>("-ksp_converged_reason", "",
                                     "print why the solve ended, for each right-hand side")},
       Scope::iteration},
      {"The outermost solver",
       {field<&Fields::use_initial_guess>("-ksp_initial_guess_nonzero", "",
                                          "start from the given x, and not from zero"),
        field<&Fields::error_if_not_converged>("-ksp_error_if_not_converged", "",
                                               "a solve that fails throws ConvergenceError"),
        field<&Fields::print_true_residuals>(
            "-ksp_monitor_true_residual", "",
            "print the estimate, and the residual recomputed from the matrix"),
        field<&Fields::print_view>("-ksp_view", "", "describe the whole solver after the solve")},
       Scope::outermost},
      {"Programs",
       {{"-log_view", "", "print each operation's time and traffic (a Solver does not take it)"},
        {"-options_file", "FILE", "read options from a file, in which # starts a comment"}},
       Scope::program}};
}

/// The group that holds just this option, which is made if there is none.
OptionGroup& group_of(std::vector<OptionGroup>& groups, std::vector<Option> OptionGroup::*list,
                      const Option& option, Scope scope) {
  const auto found = std::ranges::find_if(groups, [&](const OptionGroup& group) {
    return !(group.*list).empty() && (group.*list).front().name == option.name;
  });
  if (found != groups.end()) return *found;
  OptionGroup& group = groups.emplace_back(OptionGroup{.scope = scope});
  (group.*list).push_back(option);
  return group;
}

template <class Enum>
std::string names_of(const std::vector<Enum>& kinds) {
  std::string names;
  for (const Enum kind : kinds) names.append(names.empty() ? "" : " or ").append(to_string(kind));
  return names;
}

/// Options that the same types declare share a group.
std::vector<OptionGroup> all_groups() {
  std::vector<OptionGroup> singles;
  for (int kind = 0; const MethodType* type : method_types()) {
    for (const Option& option : type->options)
      group_of(singles, &OptionGroup::options, option, Scope::iteration).methods.push_back(Method{kind});
    ++kind;
  }
  for (int kind = 0; const PreconditionerType* type : preconditioner_types()) {
    for (const Option& option : type->options)
      group_of(singles, &OptionGroup::options, option, Scope::node)
          .preconditioners.push_back(Preconditioner{kind});
    for (const Option& prefix : type->prefixes)
      group_of(singles, &OptionGroup::prefixes, prefix, Scope::node)
          .preconditioners.push_back(Preconditioner{kind});
    ++kind;
  }

  std::vector<OptionGroup> groups = general_groups();
  for (OptionGroup& single : singles) {
    single.title = single.methods.empty() ? "-pc_type " + names_of(single.preconditioners)
                                          : "-ksp_type " + names_of(single.methods);
    const auto same = std::ranges::find(groups, single.title, &OptionGroup::title);
    if (same == groups.end()) {
      groups.push_back(single);
    } else if (single.options.empty()) {
      same->prefixes.push_back(single.prefixes.front());
    } else {
      same->options.push_back(single.options.front());
    }
  }
  return groups;
}

}  // namespace

const std::vector<OptionGroup>& option_table() {
  static const std::vector<OptionGroup> table = all_groups();
  return table;
}

bool matches_prefix(const Option& declared, std::string_view prefix) {
  const std::string_view pattern = declared.name.substr(1);
  const std::size_t number = pattern.find('N');
  if (pattern.ends_with("NAME_")) {
    return prefix.starts_with(pattern.substr(0, number)) && prefix.size() > number + 1 &&
           prefix.find('_', number) == prefix.size() - 1;
  }
  if (number == std::string_view::npos) return pattern == prefix;
  const std::size_t end = prefix.find_first_not_of("0123456789", number);
  return prefix.starts_with(pattern.substr(0, number)) && end > number && end != std::string_view::npos &&
         prefix.substr(end) == pattern.substr(number + 1);
}

}  // namespace detail

std::string options_help() {
  std::string help;
  for (const detail::OptionGroup& group : detail::option_table()) {
    help += fmt::format("\n{}:\n", group.title);
    for (const detail::Option& option : group.options) {
      help += fmt::format("  {}{}{}\n      {}\n", option.name, option.values.empty() ? "" : " ",
                          option.values, option.meaning);
    }
    for (const detail::Option& prefix : group.prefixes)
      help += fmt::format("  {}...\n      {}\n", prefix.name, prefix.meaning);
  }
  return help;
}

}  // namespace resolvent
