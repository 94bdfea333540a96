#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resolvent/options.hpp"

namespace resolvent::detail {

/// One option as the user gave it. Its readers throw InputError.
struct Given {
  std::string_view name;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view expected) const;

  /// The names are in the order of the enumerators.
  template <class Enum>
  Enum choice(std::span<const std::string_view> names) const {
    return static_cast<Enum>(place_among(names));
  }
  std::size_t place_among(std::span<const std::string_view> names) const;
  double number() const;
  /// 1e4 is a whole number too.
  Index count() const;
  std::optional<bool> truth() const;
};

struct Option {
  std::string_view name;
  std::string values;  ///< For the help. A flag has none, and may be followed by true or false.
  std::string_view meaning;
  void (*set)(SolverOptions&, Given);  ///< Null for those that the parser acts on itself.
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

/// Drives the parsing, the help and the reference page.
std::vector<OptionGroup> option_table();

}  // namespace resolvent::detail
