#pragma once

#include <string>
#include <vector>

#include "io/streams/text.hpp"
#include "io/table/table_cells.hpp"

namespace resolvent::detail {

/// Where a table's numbers start, and how they are separated.
struct TableLayout {
  LineCursor first_row;
  char separator = by_blanks;
  Cells header;                  ///< Of the last line of text above the numbers. Empty if there is none.
  std::string_view header_text;  ///< That line, before it is split.
  Index header_line = 0;
  bool names_every_column = false;  ///< Some line above the numbers does.
  bool has_index = false;  ///< The first column has no name and labels the rows, as pandas and R write it.
};

/// Empty if no line of the text is a row of numbers. Throws FileError where the layout would be a guess.
std::optional<TableLayout> find_table_layout(const InputStream& input, std::string_view text);

}  // namespace resolvent::detail
