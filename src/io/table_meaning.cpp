#include "io/table_meaning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text.hpp"

namespace resolvent::detail {

namespace {

bool is_index_name(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{"i", "id", "idx", "index", "row", "rows", "node", "dof"};
  return std::find(names.begin(), names.end(), lower_case(name)) != names.end();
}

bool is_whole_within(double value, Index first, Index last) {
  return value >= static_cast<double>(first) && value <= static_cast<double>(last) &&
         value == std::trunc(value);
}

// "rows columns entries" and that many triplets would pass for a table of three columns.
bool is_market_body(const TableNumbers& table) {
  constexpr Index largest = Index{1} << 53;
  return table.cols == 3 && table.rows > 1 && is_whole_within(table.real[0], 1, largest) &&
         is_whole_within(table.real[1], 1, largest) && table.real[2] == static_cast<double>(table.rows - 1);
}

// A nonsingular matrix's triplets have distinct places, leave no row or column empty, and are seldom zero.
bool is_triplet_list(const TableNumbers& table) {
  if (table.cols != 3 || table.rows < 3) return false;
  std::vector<std::pair<Index, Index>> places;
  std::vector<std::array<bool, 2>> is_used(table.rows + 1);
  Index zeros = 0;
  for (Index k = 0; k < table.rows; ++k) {
    const double* row = &table.real[3 * k];
    if (!is_whole_within(row[0], 0, table.rows) || !is_whole_within(row[1], 0, table.rows)) return false;
    const auto [i, j] = places.emplace_back(static_cast<Index>(row[0]), static_cast<Index>(row[1]));
    is_used[i][0] = is_used[j][1] = true;
    zeros += row[2] == 0 && (table.imaginary.empty() || table.imaginary[3 * k + 2] == 0) ? 1 : 0;
  }
  const auto is_full = [](const std::array<bool, 2>& used) { return used[0] && used[1]; };
  const auto first = is_used.begin() + (is_used[0][0] || is_used[0][1] ? 0 : 1);
  const auto end = std::find_if_not(first, is_used.end(), is_full);
  if (std::any_of(end, is_used.end(), [](const std::array<bool, 2>& used) { return used[0] || used[1]; }))
    return false;
  std::sort(places.begin(), places.end());
  return 4 * zeros <= table.rows && std::adjacent_find(places.begin(), places.end()) == places.end();
}

bool first_column_counts_rows(const TableNumbers& table) {
  if (table.cols < 2 || !is_whole_within(table.real[0], 0, 1)) return false;
  for (Index i = 0; i < table.rows; ++i) {
    if (table.real[i * table.cols] != table.real[0] + static_cast<double>(i)) return false;
  }
  return true;
}

void drop_first_column(TableNumbers& table) {
  for (std::vector<double>* part : {&table.real, &table.imaginary}) {
    Index kept = 0;
    for (Index k = 0; k < std::ssize(*part); ++k) {
      if (k % table.cols != 0) (*part)[kept++] = (*part)[k];
    }
    part->resize(kept);
  }
  --table.cols;
}

}  // namespace

void settle_index_columns(const InputStream& input, Index first_line, const Cells& names, TableNumbers& table,
                          std::vector<std::string>& warnings) {
  const bool is_named_index = !names.empty() && is_index_name(names[0]);
  if (names.empty() && is_market_body(table)) {
    input.fail_at_line(first_line,
                       "the banner is missing; the file should start with a line such as "
                       "\"%%MatrixMarket matrix coordinate real general\"");
  }
  const bool counts_rows = first_column_counts_rows(table);
  if ((names.empty() || is_named_index) && is_triplet_list(table)) {
    input.fail_at_line(first_line,
                       "these look like triplets of row, column and value, which do not say the matrix's "
                       "size or whether they "
                       "count from 0 or 1. Count from 1, and start the file with the lines \"%%MatrixMarket "
                       "matrix coordinate "
                       "real general\" and \"ROWS COLUMNS ENTRIES\". If they are three columns of values, "
                       "head them \"x y z\"");
  }
  if (counts_rows && is_named_index) {
    drop_first_column(table);
  } else if (counts_rows && table.rows > 2 && table.cols == 2 && names.empty()) {
    input.fail_at_line(
        first_line,
        "the first column counts the rows, so it could be an index or values. Add a header line: "
        "\"index value\" to leave it out, or other names to keep it");
  } else if (counts_rows && table.rows > 2 && table.rows != table.cols) {
    warnings.push_back(input.at_line(
        first_line,
        "the first column counts the rows, but is read as values; head it \"index\" to leave it out"));
  }
}

}  // namespace resolvent::detail
