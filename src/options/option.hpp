#pragma once

// How a method or a preconditioner declares an option.

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "resolvent/options.hpp"

namespace resolvent::detail {

/// One option as the user gave it. Its readers throw InputError.
struct Given {
  std::string_view name;
  std::string_view value;
  std::string_view values{};  ///< As the option declares them.

  [[noreturn]] void refuse(std::string_view expected) const;

  /// The value's place among those declared as "a|b|c".
  std::size_t choice() const;
  double number() const;
  /// 1e4 is a whole number too.
  Index count() const;
  std::optional<bool> truth() const;

  template <class Value>
  void read(Value& field) const {
    if constexpr (requires { field.emplace(); }) {
      read(field.emplace());
    } else if constexpr (std::is_same_v<Value, bool>) {
      field = truth().value_or(true);
    } else if constexpr (std::is_enum_v<Value>) {
      field = static_cast<Value>(choice());
    } else if constexpr (std::is_integral_v<Value>) {
      field = count();
    } else {
      field = number();
    }
  }
};

/// With no functions, its text is kept in SolverOptions::others.
struct Option {
  std::string_view name;
  /// A word such as NUMBER, or the choices in the order of their enumerators. A flag has none, and may be
  /// followed by true or false.
  std::string_view values;
  std::string_view meaning;
  void (*set)(SolverOptions&, Given) = nullptr;
  /// A number that tells one setting of its field from another. Empty for the default.
  std::optional<double> (*get)(const SolverOptions&) = nullptr;

  bool is_given(const SolverOptions& options) const {
    return get != nullptr ? get(options).has_value() : options.others.contains(name);
  }

  /// For an option with no field. Its value is the first choice if it was not given.
  Given in(const SolverOptions& options) const {
    const auto found = options.others.find(name);
    return {name, found != options.others.end() ? found->second : values.substr(0, values.find('|')), values};
  }
};

/// The meaning of a PETSc option that asks for what is done in any case.
inline constexpr std::string_view always_so = "accepted, since it asks for what is always done";

/// An option that is kept in the field at the end of a path of members.
template <auto... Path>
constexpr Option field(std::string_view name, std::string_view values, std::string_view meaning) {
  return {name, values, meaning, [](SolverOptions& to, Given given) { given.read((to.*....*Path)); },
          [](const SolverOptions& from) -> std::optional<double> {
            const SolverOptions defaults;
            const auto& value = (from.*....*Path);
            if (value == (defaults.*....*Path)) return std::nullopt;
            if constexpr (requires { *value; }) {
              return static_cast<double>(*value);
            } else {
              return static_cast<double>(value);
            }
          }};
}

std::vector<std::string_view> split(std::string_view text, char separator);

[[noreturn]] void refuse_range(std::string_view name, double value, std::string_view range);
void require_between(std::string_view name, double value, Index least, Index most);

}  // namespace resolvent::detail
