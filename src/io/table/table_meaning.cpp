#include "io/table/table_meaning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/streams/text.hpp"

namespace resolvent::detail {

namespace {

constexpr Index largest_whole_number = Index{1} << 53;

// As in "node", "Node ID" and "row_no".
bool is_index_name(std::string_view name) {
  constexpr std::array<std::string_view, 9> stems{"",      "i",   "row",   "rows",  "node",
                                                  "nodes", "dof", "point", "vertex"};
  constexpr std::array<std::string_view, 7> endings{"", "id", "idx", "index", "no", "nr", "number"};
  std::string word = lower_case(name);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return !word.empty() && std::ranges::any_of(stems, [&](std::string_view stem) {
    return word.starts_with(stem) && std::ranges::count(endings, word.substr(stem.size())) > 0;
  });
}

bool is_whole_within(double value, Index first, Index last) {
  return value >= static_cast<double>(first) && value <= static_cast<double>(last) &&
         value == std::trunc(value);
}

// "rows columns entries" and that many triplets would pass for a table of three columns. A square table is
// more likely a matrix, unless its triplets lie within those sizes.
bool is_market_body(const TableNumbers& table) {
  if (table.cols != 3 || table.rows < 2 || table.real[2] != static_cast<double>(table.rows - 1)) return false;
  const bool is_square = table.rows == 3;
  for (Index k = 0; k < 2; ++k) {
    if (!is_whole_within(table.real[k], 1, largest_whole_number)) return false;
    const Index last = is_square ? static_cast<Index>(table.real[k]) : largest_whole_number;
    for (Index i = 1; i < table.rows; ++i) {
      if (!is_whole_within(table.real[3 * i + k], is_square ? 1 : 0, last)) return false;
    }
  }
  return true;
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

// How much a first column is like an index. Each kind is a case of the one before.
enum class Numbering { none, whole, distinct, without_gaps, counts_rows };

Numbering numbering_of(std::vector<Index> labels) {
  const bool is_in_order = std::ranges::is_sorted(labels);
  std::ranges::sort(labels);
  if (std::ranges::adjacent_find(labels) != labels.end()) return Numbering::whole;
  if (labels.back() - labels.front() >= std::ssize(labels)) return Numbering::distinct;
  return is_in_order && labels.front() <= 1 ? Numbering::counts_rows : Numbering::without_gaps;
}

Numbering first_column_numbering(const TableNumbers& table) {
  if (table.cols < 2) return Numbering::none;
  std::vector<Index> labels;
  for (Index k = 0; k < std::ssize(table.real); k += table.cols) {
    if (!is_whole_within(table.real[k], 0, largest_whole_number) ||
        (!table.imaginary.empty() && table.imaginary[k] != 0))
      return Numbering::none;
    labels.push_back(static_cast<Index>(table.real[k]));
  }
  return numbering_of(std::move(labels));
}

bool has_fractions(const TableNumbers& table) {
  return std::ranges::any_of(table.real, [](double value) { return value != std::trunc(value); });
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

void check_row_labels(const InputStream& input, Index first_line, const Cells& labels) {
  std::vector<Index> numbers;
  for (const std::string_view label : labels) {
    const std::optional<CellNumber> number = number_in(label);
    if (!number || number->is_complex || !is_whole_within(number->real, 0, largest_whole_number)) return;
    numbers.push_back(static_cast<Index>(number->real));
  }
  if (numbers.size() < 2 || numbering_of(std::move(numbers)) == Numbering::counts_rows) return;
  input.fail_at_line(
      first_line,
      "the first column is an index with no name, but does not count the rows in order from 0 or 1; put the "
      "rows in the matrix's order and remove that column, as pandas' sort_index() and index=False do");
}

void settle_index_columns(const InputStream& input, Index first_line, const Cells& names, TableNumbers& table,
                          std::vector<std::string>& warnings) {
  const bool is_named_index = !names.empty() && is_index_name(names[0]);
  if (names.empty() && is_market_body(table)) {
    input.fail_at_line(first_line,
                       "the banner is missing; the file should start with a line such as "
                       "\"%%MatrixMarket matrix coordinate real general\". If these are three columns of "
                       "values, head them \"x y z\"");
  }
  if ((names.empty() || is_named_index) && is_triplet_list(table)) {
    input.fail_at_line(first_line,
                       "these look like triplets of row, column and value, which do not say the matrix's "
                       "size or whether they "
                       "count from 0 or 1. Count from 1, and start the file with the lines \"%%MatrixMarket "
                       "matrix coordinate "
                       "real general\" and \"ROWS COLUMNS ENTRIES\". If they are three columns of values, "
                       "head them \"x y z\"");
  }
  const Numbering numbering = first_column_numbering(table);
  const bool counts_rows = numbering == Numbering::counts_rows;
  const std::string_view remedy = "put the rows in the matrix's order and remove that column";
  if (is_named_index && numbering != Numbering::none) {
    if (counts_rows) return drop_first_column(table);
    input.fail_at_line(first_line,
                       fmt::format("the column {} is named as an index, but does not count the rows in order "
                                   "from 0 or 1; {}, or give it another name if it holds values",
                                   excerpt(names[0]), remedy));
  }
  if (table.rows <= 2 || table.rows == table.cols || numbering < Numbering::distinct) return;
  if (numbering >= Numbering::without_gaps && table.cols == 2 && names.empty()) {
    input.fail_at_line(
        first_line,
        counts_rows
            ? "the first column counts the rows, so it could be an index or values. Add a header line: "
              "\"index value\" to leave it out, or other names to keep it. A line that starts with # is no "
              "header, so give np.savetxt comments=\"\""
            : fmt::format("the first column numbers the rows, but not in order from 0 or 1, so it could be "
                          "an index or values; {}, or add the header line \"u v\" to keep it",
                          remedy));
  }
  if (counts_rows) {
    warnings.push_back(input.at_line(
        first_line,
        "the first column counts the rows, but is read as values; head it \"index\" to leave it out"));
  } else if (numbering == Numbering::without_gaps || has_fractions(table)) {
    warnings.push_back(
        input.at_line(first_line, fmt::format("the first column has another whole number in each row, but is "
                                              "read as values; if it is an index, {}",
                                              remedy)));
  }
}

}  // namespace resolvent::detail
