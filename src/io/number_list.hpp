#pragma once

// A plain list of numbers, as numpy.savetxt writes it: a row on each line, and no header.

#include "io/input_stream.hpp"
#include "io/text_entries.hpp"

namespace resolvent::detail {

/// Whether the first word that is not in a comment starts like a number.
bool starts_with_number(std::string_view text);

/// Finds the list's shape by counting, and takes nothing from the input. A single line is one column.
TextLayout measure_number_list(InputStream& input);

}  // namespace resolvent::detail
