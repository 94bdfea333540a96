#pragma once

// Tables whose first columns may be indices, and not values.

#include "io/streams/input_stream.hpp"
#include "io/table/table_cells.hpp"

namespace resolvent::detail {

/// Row after row. `imaginary` is empty unless a cell is complex.
struct TableNumbers {
  Index rows = 0;
  Index cols = 0;
  std::vector<double> real;
  std::vector<double> imaginary;
};

/// Throws FileError if the labels of an unnamed index are whole numbers that do not count the rows in order.
void check_row_labels(const InputStream& input, Index first_line, const Cells& labels);

/// Drops a first column that counts the rows and is named as an index. Throws FileError for a list of
/// triplets, or of index and value. `names` has one for each column, or is empty.
void settle_index_columns(const InputStream& input, Index first_line, const Cells& names, TableNumbers& table,
                          std::vector<std::string>& warnings);

}  // namespace resolvent::detail
