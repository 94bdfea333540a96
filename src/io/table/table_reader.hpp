#pragma once

// A table of numbers, as NumPy, pandas, R, MATLAB and spreadsheets write it: a row on each line.

#include <optional>

#include "io/array_object.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

struct NumberTable {
  ArrayObject object;     ///< A single row is one column.
  bool has_text = false;  ///< A title, a header, an index or comments.
};

/// Empty if the input has no row of numbers. Throws FileError.
std::optional<NumberTable> read_table(InputStream& input, std::vector<std::string>& warnings);

}  // namespace resolvent::detail
