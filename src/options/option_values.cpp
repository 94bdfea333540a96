// An option's value, from its text.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "options/option.hpp"
#include "options/petsc_only.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

// PETSc's manual spells some values in capitals, and PETSc takes either.
std::string in_small_letters(std::string_view text) {
  std::string small(text);
  for (char& letter : small) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return small;
}

}  // namespace

void Given::refuse(std::string_view expected) const {
  throw InputError(fmt::format("the option {} takes {}, not '{}'", name, expected, value));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t first = 0; first <= text.size(); first += parts.back().size() + 1)
    parts.push_back(text.substr(first, text.find(separator, first) - first));
  return parts;
}

void refuse_range(std::string_view name, double value, std::string_view range) {
  throw InputError(fmt::format("the option {} must be {}, not {}", name, range, value));
}

void require_between(std::string_view name, double value, Index least, Index most) {
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)))
    refuse_range(name, value, fmt::format("from {} to {}", least, most));
}

std::size_t Given::choice() const {
  const std::vector<std::string_view> names = split(values, '|');
  const std::string word = in_small_letters(value);
  if (const auto found = std::ranges::find(names, word); found != names.end()) return found - names.begin();
  const std::string choices = fmt::format("{}{}", names.size() > 1 ? "one of " : "", fmt::join(names, ", "));
  if (!is_petsc_value(name, word)) refuse(choices);
  std::string substitute(substitute_for(word));
  for (const std::string_view type : {"pc_type", "ksp_type"}) {  // It keeps the option's prefix.
    if (!substitute.empty() && name.ends_with(type))
      substitute.replace(0, 1, name.substr(0, name.size() - type.size()));
  }
  throw InputError(fmt::format("PETSc's {} {} is unsupported here; take {}", name, value,
                               substitute.empty() ? choices : substitute));
}

double Given::number() const {
  const std::string_view digits = value.substr(value.starts_with('+') ? 1 : 0);
  double parsed = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
  if (error != std::errc{} || end != digits.data() + digits.size()) refuse("a number such as 1.5e-8");
  return parsed;
}

Index Given::count() const {
  const double parsed = number();
  if (parsed != std::trunc(parsed) || std::abs(parsed) > 0x1p62) refuse("a whole number");
  return static_cast<Index>(parsed);
}

std::optional<bool> Given::truth() const {
  const std::string word = in_small_letters(value);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

}  // namespace resolvent::detail
