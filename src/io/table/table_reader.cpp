#include "io/table/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/table/table_layout.hpp"
#include "io/table/table_meaning.hpp"
#include "io/validation.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

// As in "-12,345", which is a whole number in English and a fraction in German. "-12.345" is the reverse.
bool could_group_thousands(std::string_view cell, char mark) {
  cell = without_leading(cell, "+-");
  const std::size_t place = cell.find(mark);
  return place >= 1 && place <= 3 && cell.size() == place + 4 && cell[0] != '0' &&
         cell.find_first_not_of("0123456789,.") == cell.npos;
}

class TableParser {
 public:
  TableParser(const InputStream& input, const TableLayout& layout, std::vector<std::string>& warnings)
      : input_(input), layout_(layout), warnings_(warnings) {}

  TableNumbers parse() {
    LineCursor lines = layout_.first_row;
    try {
      do {
        split_cells(without_comment(lines.line()), layout_.separator, cells_);
        add_row(lines.number());
      } while (lines.advance());
    } catch (const BadData& error) {
      input_.fail_at_line(lines.number(), error.what());
    }
    // One row alone cannot show that its empty first cell is a margin.
    if (table_.rows == 1 && first_ > (layout_.has_index ? 1 : 0) && layout_.header.empty())
      input_.fail_at_line(layout_.first_row.number(), "a cell is empty");
    check_decimal_commas();
    check_decimal_points();
    check_row_labels(input_, layout_.first_row.number(), labels_);
    check_header();
    check_for_column_numbers();
    if (table_.rows > 0) settle_index_columns(input_, layout_.first_row.number(), names(), table_, warnings_);
    return std::move(table_);
  }

 private:
  bool is_filled(Index k) const { return k < std::ssize(cells_) && !cells_[k].empty(); }

  // The first row sets the columns. Those that have neither a name nor a value at either end are margins.
  void set_columns() {
    const auto is_used = [&](Index k) {
      return is_filled(k) ||
             (k < std::ssize(layout_.header) && !layout_.header[k].empty() && layout_.header.size() > 1);
    };
    first_ = layout_.has_index ? 1 : 0;
    Index end = std::max(std::ssize(cells_), first_ + 1);
    while (first_ + 1 < end && !is_used(first_)) ++first_;
    while (first_ + 1 < end && !is_used(end - 1)) --end;
    table_.cols = end - first_;
    first_cells_ = cells_;
    cells_with_point_.resize(table_.cols);
  }

  void add_row(Index line) {
    // pandas writes a missing value that is alone on its line as "".
    if (cells_.size() != 1 &&
        std::all_of(cells_.begin(), cells_.end(), std::mem_fn(&std::string_view::empty))) {
      if (!cells_.empty() && empty_line_ == 0) empty_line_ = line;
      return;
    }
    if (empty_line_ > 0) {
      warnings_.push_back(input_.at_line(empty_line_, "rows of empty cells are passed over"));
      empty_line_ = -1;
    }
    if (table_.rows++ == 0) set_columns();
    if (layout_.has_index) labels_.push_back(cells_[0]);
    const Index end = first_ + table_.cols;
    const auto refuse = [&](std::string_view fault) {
      throw BadData(fmt::format("{}: each line should have {} value{}, like the first", fault, table_.cols,
                                table_.cols == 1 ? "" : "s"));
    };
    for (Index k = layout_.has_index ? 1 : 0; k < std::ssize(cells_); ++k) {
      if (k >= first_ && k < end) {
        add_cell(cells_[k], line);
      } else if (is_filled(k)) {
        refuse("there is an extra " + excerpt(cells_[k]));
      }
    }
    if (std::ssize(cells_) < end) refuse("the row is incomplete");
  }

  void add_cell(std::string_view cell, Index line) {
    const CellNumber number = parse_cell(cell);
    if (number.is_complex || !table_.imaginary.empty()) {
      table_.imaginary.resize(table_.real.size());
      table_.imaginary.push_back(finite<double>(number.imaginary));
    }
    table_.real.push_back(finite<double>(number.real));
    if (cell.find(',') != cell.npos) {
      if (comma_line_ == 0) std::tie(comma_line_, comma_cell_) = std::pair(line, cell);
      may_be_thousands_ = may_be_thousands_ && could_group_thousands(cell, ',');
    } else if (cell.find('.') != cell.npos || cell.find('e') != cell.npos) {
      ++cells_with_point_[(std::ssize(table_.real) - 1) % table_.cols];
      if (point_cell_.empty() && cell.find('.') != cell.npos)
        std::tie(point_line_, point_cell_) = std::pair(line, cell);
      may_be_thousands_ =
          may_be_thousands_ && (cell.find('.') == cell.npos || could_group_thousands(cell, '.'));
    }
    if (comma_line_ > 0 && !point_cell_.empty()) {
      throw BadData(
          fmt::format("{} has a comma and {} a point; use one decimal mark, one separator, and no marks "
                      "between thousands",
                      excerpt(comma_cell_), excerpt(point_cell_)));
    }
  }

  // Spreadsheets separate with semicolons only where the comma is decimal.
  void check_decimal_commas() const {
    if (comma_line_ == 0 || layout_.separator == ';') return;
    if (may_be_thousands_) {
      input_.fail_at_line(comma_line_, excerpt(comma_cell_) +
                                           " could have a decimal comma, or a comma between thousands; write "
                                           "decimals with a point, and leave out marks between thousands");
    }
    if (table_.cols == 1)
      warnings_.push_back(
          input_.at_line(comma_line_, excerpt(comma_cell_) + " is read with a decimal comma"));
  }

  // Where spreadsheets separate with semicolons, a point stands between thousands.
  void check_decimal_points() const {
    if (point_line_ == 0 || layout_.separator != ';' || !may_be_thousands_) return;
    input_.fail_at_line(point_line_,
                        excerpt(point_cell_) +
                            " could have a decimal point, or a point between thousands; leave out marks "
                            "between thousands, or for decimals separate the cells with commas");
  }

  // A header such as "5.49x" may be a faulty row.
  void check_header() const {
    const auto is_nearly_number = [](std::string_view cell) {
      const std::size_t digit = cell.find_first_of("0123456789");
      const std::size_t after = cell.find_first_not_of("0123456789", digit);
      return after != cell.npos && (digit == 0 || cell[after] == '.' || cell[after] == ',');
    };
    if (std::any_of(layout_.header.begin(), layout_.header.end(), is_nearly_number))
      warnings_.push_back(
          input_.at_line(layout_.header_line, "this line is read as a header, and not as numbers"));
  }

  // pandas heads unnamed columns 0, 1, 2 and so on, and writes a point in all of a column or in none.
  // Other programs put blanks between their numbers, and may well start with those.
  void check_for_column_numbers() const {
    if (!layout_.header.empty() || table_.rows < 2 || comma_line_ > 0) return;
    for (Index k = 0; k < table_.cols; ++k) {
      if (first_cells_[first_ + k] != std::to_string(k)) return;
      if (cells_with_point_[k] != 0 && cells_with_point_[k] != table_.rows - 1) return;
    }
    const std::string doubt = input_.at_line(layout_.first_row.number(),
                                             "this line could be values, or pandas' names for the columns; "
                                             "save with header=False, or write 0 as 0.0");
    if (layout_.separator != by_blanks) throw FileError(doubt);
    warnings_.push_back(doubt);
  }

  // A title has another number of cells than the rows.
  Cells names() const {
    const Cells& header = layout_.header;
    const Index end = first_ + table_.cols;
    if (std::ssize(header) < end || header[end - 1].empty() ||
        (std::ssize(header) > end && !header[end].empty()))
      return {};
    return {header.begin() + first_, header.begin() + end};
  }

  const InputStream& input_;
  const TableLayout& layout_;
  std::vector<std::string>& warnings_;
  TableNumbers table_;
  Cells cells_;
  Cells first_cells_;
  Cells labels_;          // Those of an index with no name.
  Index first_ = 0;       // The first cell of a line that holds a value.
  Index empty_line_ = 0;  // The first that has only separators, or -1 once it is reported.
  Index comma_line_ = 0;
  Index point_line_ = 0;
  std::vector<Index> cells_with_point_;  // Or with an exponent, for each column.
  std::string_view comma_cell_;
  std::string_view point_cell_;
  bool may_be_thousands_ = true;
};

}  // namespace

std::optional<NumberTable> read_table(InputStream& input, std::vector<std::string>& warnings) {
  const std::string_view text = input.peek_all();
  const std::optional<TableLayout> layout = find_table_layout(input, text);
  if (!layout) return {};
  TableNumbers numbers = TableParser(input, *layout, warnings).parse();
  NumberTable table{
      .object = {.info = {.format = FileFormat::number_list,
                          .scalar = numbers.imaginary.empty() ? ScalarType::f64 : ScalarType::c128},
                 .values = NumberArray::holding(std::move(numbers.real), std::move(numbers.imaginary))},
      .has_text = layout->header_line > 0 || text.find('#') != text.npos || text.find('%') != text.npos};
  numbers.rows == 1 ? set_shape(table.object, numbers.cols, 1)
                    : set_shape(table.object, numbers.rows, numbers.cols);
  return table;
}

}  // namespace resolvent::detail
