#pragma once

// Fortran's formats for lists of numbers, such as (16I5), (1P,5D16.9) or (4(1X,E19.12)).

#include <string>
#include <string_view>
#include <vector>

namespace resolvent::detail {

struct FortranField {
  std::size_t start = 0;
  std::size_t width = 0;
  char letter = 'I';  ///< I, F, E, D or G.
  int decimals = 0;
  int scale = 0;  ///< The k of the last kP before it.

  std::size_t end() const { return start + width; }
};

/// The fields of one line: at least one.
struct FortranFormat {
  std::string text;
  std::vector<FortranField> fields;
};

/// All the formats on a line, each in its parentheses. Throws BadData.
std::vector<FortranFormat> parse_fortran_formats(std::string_view line);

}  // namespace resolvent::detail
