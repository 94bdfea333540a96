#pragma once

// The cells of one line of a table, and the numbers in them.

#include <optional>
#include <string_view>
#include <vector>

namespace resolvent::detail {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char by_blanks = ' ';

using Cells = std::vector<std::string_view>;

/// The line up to its comment, if it has one.
std::string_view without_comment(std::string_view line);

/// The cells lose their quotes, and the blanks around them.
void split_cells(std::string_view line, char separator, Cells& cells);

/// A semicolon, a comma or blanks, judged from a line of data.
char separator_of(std::string_view line);

struct CellNumber {
  double real = 0;
  double imaginary = 0;
  bool is_complex = false;
};

/// Takes a decimal point or comma, and complex numbers such as (1+2j) and 1+2i. It may be NaN or infinite.
/// Throws BadData.
CellNumber parse_cell(std::string_view cell);
std::optional<CellNumber> number_in(std::string_view cell);

/// Whether the cell is what a program writes where it has no number, such as NA, Err:502 or #DIV/0!.
bool marks_missing_value(std::string_view cell);

}  // namespace resolvent::detail
