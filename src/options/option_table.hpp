#pragma once

#include "options/types.hpp"

namespace resolvent::detail {

/// Where in the tree an option may stand.
enum class Scope {
  node,       ///< With any preconditioner.
  solver,     ///< Where a method may be named.
  iteration,  ///< On the outermost solver, or on an inner one that iterates.
  outermost,
  program,  ///< The parser acts on it.
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
  Scope scope;
  std::vector<Option> prefixes{};
  /// The types that declare it. With none of either kind it is general.
  std::vector<Method> methods{};
  std::vector<Preconditioner> preconditioners{};
};

/// The general options, and those that the types declare. It drives the parsing, the checks, the help and the
/// reference page.
const std::vector<OptionGroup>& option_table();

/// Whether a declared prefix such as "-sub_N_" stands for a child's, such as "sub_0_".
bool matches_prefix(const Option& declared, std::string_view prefix);

}  // namespace resolvent::detail
