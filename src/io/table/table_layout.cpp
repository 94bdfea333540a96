#include "io/table/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace resolvent::detail {

namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool has_digit(std::string_view text) { return text.find_first_of(decimal_digits) != text.npos; }

Index filled_cells(const Cells& cells) {
  return std::count_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
}

// Fortran fills a field that is too narrow with stars, and a spreadsheet with hashes.
bool is_run_of(std::string_view cell, char mark) {
  return cell.size() >= 3 && cell.find_first_not_of(mark) == cell.npos;
}

// Titles and headers come first, so the last line with a digit is the best sample of the data.
std::string_view last_line_with_digit(std::string_view text) {
  while (!text.empty()) {
    const std::size_t start = text.find_last_of("\r\n") + 1;
    if (const std::string_view line = without_comment(text.substr(start)); has_digit(line)) return line;
    text = text.substr(0, std::max<std::size_t>(start, 1) - 1);
  }
  return {};
}

// Even a malformed row of numbers must not pass for a header.
bool is_spelt_like_numbers(std::string_view line) {
  const std::string_view start = without_leading(line, " \t\"+-");
  if (start >= "\uFF10" && start < "\uFF1A") return true;  // Full-width digits.
  if (trimmed(line) == "-" || trimmed(line) == "?") return true;
  return has_digit(line) && without_leading(line, " \t\"(,;").find_first_of("0123456789+-.") == 0 &&
         line.find_first_not_of("0123456789+-.eEdDij() \t\",;") == line.npos;
}

// pandas leaves its index's name empty, and calls other unnamed columns 0, 1, 2 and so on. Any other whole
// numbers are names only if the index starts at 0 on the next line.
bool leaves_index_unnamed(const Cells& cells, Index width, LineCursor lines) {
  if (width < 2 || std::ssize(cells) < width || !(cells[0].empty() || cells[0] == "Unnamed: 0")) return false;
  const bool index_follows =
      lines.advance() && lines.line().starts_with('0') && lines.line().find_first_of(",;\t") == 1;
  for (Index k = 1; k < width; ++k) {
    if (index_follows && !cells[k].empty() && cells[k].find_first_not_of(decimal_digits) == cells[k].npos)
      continue;
    const bool is_value = cells[k].empty() || number_in(cells[k]) || marks_missing_value(cells[k]);
    if (is_value && cells[k] != std::to_string(k - 1)) return false;
  }
  return true;
}

// Blanks also split a title such as "Load case 1". It starts with a word, and has more cells than a row or
// more words than numbers. After so few words as in "b = 1.5", a fraction is more likely a value.
bool is_numbered_title(const Cells& cells, Index width) {
  const auto is_word = [](std::string_view cell) { return !number_in(cell); };
  const auto is_word_or_count = [&](std::string_view cell) {
    return is_word(cell) || cell.find_first_not_of(decimal_digits) == cell.npos;
  };
  const Index words = std::ranges::count_if(cells, is_word);
  return !cells[0].empty() && cells[0].find_first_of("0123456789+-.([") != 0 && is_word(cells[0]) &&
         (std::ssize(cells) > width || 2 * words > width) &&
         (words > 2 || std::ranges::all_of(cells, is_word_or_count));
}

// A line with both words and numbers may be a note such as "Rows;6" above the header, or else a faulty row.
std::optional<TableLayout> find_first_row(std::string_view text, std::string_view sample) {
  TableLayout layout{.first_row = LineCursor(text), .separator = separator_of(sample)};
  Cells cells;
  split_cells(sample, layout.separator, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const Index width = std::ssize(cells);
  const bool starts_with_value = width > 0 && !cells[0].empty();
  bool is_in_box = false;  // A line of stars stands above the title, so the next one closes it.
  std::optional<LineCursor> mixed;

  for (LineCursor& lines = layout.first_row; lines.advance();) {
    const std::string_view line = without_comment(lines.line());
    const bool has_tabs = layout.separator == by_blanks && line.find('\t') != line.npos;
    split_cells(line, has_tabs ? '\t' : layout.separator, cells);
    if (filled_cells(cells) == 0 && cells.size() != 1) continue;
    const bool is_index_header = !mixed && !layout.has_index && !layout.names_every_column &&
                                 starts_with_value && leaves_index_unnamed(cells, width, lines);
    const auto any_cell = [&](auto holds) { return std::any_of(cells.begin(), cells.end(), holds); };
    const bool has_number = any_cell([](std::string_view cell) { return number_in(cell).has_value(); });
    if (std::ranges::all_of(cells, [](std::string_view cell) { return is_run_of(cell, '*'); })) {
      if (!std::exchange(is_in_box, false) && !mixed) mixed = lines;
      continue;
    }
    if (!is_index_header) {
      if (is_spelt_like_numbers(line) || any_cell(marks_missing_value) ||
          (has_number && (layout.has_index || cells.size() == 1))) {
        lines = mixed.value_or(lines);
        return layout;
      }
      const bool is_title = layout.separator == by_blanks && is_numbered_title(cells, width);
      if (filled_cells(cells) == 0 || (has_number && std::ssize(cells) >= width && !is_title)) {
        if (!mixed) mixed = lines;
        continue;
      }
    }
    is_in_box |= mixed && is_run_of(trimmed(mixed->line()), '*');
    mixed.reset();
    layout.has_index |= is_index_header;
    layout.names_every_column |= !cells[0].empty() && filled_cells(cells) == width && cells.size() > 1;
    layout.header = cells;
    layout.header_text = line;
    layout.header_line = lines.number();
  }
  if (!mixed) return {};
  layout.first_row = *mixed;
  return layout;
}

// "5,49" is one number or two. A header, a line with no comma, or a fraction such as "04" tells which.
bool has_only_decimal_commas(const InputStream& input, const TableLayout& layout) {
  const bool may_be_one_name = layout.header.size() > 1 &&
                               layout.header_text.find(", ") != std::string_view::npos &&
                               layout.header_text.find('"') == std::string_view::npos;
  if (layout.separator != ',' || (layout.header.size() > 1 && !may_be_one_name)) return false;
  bool is_certain = !layout.header.empty();
  LineCursor lines = layout.first_row;
  do {
    const std::string_view line = trimmed(without_comment(lines.line()));
    if (line.empty()) continue;
    if (line.find('.') != line.npos || !number_in(line)) return false;
    const std::size_t comma = line.find(',');
    is_certain |= comma == line.npos || (line.substr(comma).starts_with(",0") && line.size() > comma + 2);
  } while (lines.advance());
  if (may_be_one_name) {
    input.fail_at_line(layout.header_line,
                       fmt::format("{} could name two columns, or one with decimal commas; for one column, "
                                   "put the header in quotes; for two, remove the blank after its comma",
                                   excerpt(layout.header_text)));
  }
  if (is_certain) return true;
  input.fail_at_line(
      layout.first_row.number(),
      fmt::format("{} could be two columns, or one number with a decimal comma; add a header line "
                  "with a name for each column, or write decimals with a point",
                  excerpt(layout.first_row.line())));
}

// R's write.table quotes its names and row labels, and its header has no cell above the labels.
bool has_labels_of_r(const TableLayout& layout, const Cells& row) {
  const std::string_view line = layout.first_row.line();
  return !layout.has_index && layout.header_text.starts_with('"') && row.size() == layout.header.size() + 1 &&
         !row.back().empty() && line.starts_with('"') && std::ranges::count(line, '"') == 2 &&
         row[0].find(',') == std::string_view::npos;
}

bool has_several_index_columns(const TableLayout& layout, const Cells& row) {
  const Cells& header = layout.header;
  return !layout.names_every_column && header.size() > 2 && row.size() == header.size() &&
         header[0].empty() && header[1].empty() && !header.back().empty() && !row[0].empty() &&
         !row[1].empty();
}

// Hashes among numbers, or as wide as a row, stand for values. Next to a comment, a line of them is a rule.
void check_for_hashes(const InputStream& input, std::string_view text, const TableLayout& layout,
                      Index width) {
  if (text.find("###") == text.npos) return;
  const auto is_hashes = [](std::string_view cell) { return is_run_of(cell, '#'); };
  const auto is_row_cell = [&](std::string_view cell) {
    return cell.empty() || is_hashes(cell) || number_in(cell);
  };
  const auto refuse = [&](Index line) {
    input.fail_at_line(line,
                       "\"###\" stands for a number that was too wide for its column; widen the column and "
                       "save again. If it is a comment, start it with \"# \"");
  };
  Cells cells;
  Index doubtful_line = 0;
  bool follows_comment = false;
  for (LineCursor lines(text); lines.advance();) {
    const std::string_view line = trimmed(lines.line());
    if (line.empty() || lines.number() <= layout.header_line) continue;
    split_cells(line, layout.separator, cells);
    const bool is_comment = without_comment(line).empty();
    if (std::ranges::any_of(cells, is_hashes) && std::ranges::all_of(cells, is_row_cell)) {
      if (!is_comment || (cells.size() > 1 && filled_cells(cells) == width)) refuse(lines.number());
      if (width == 1 && cells.size() == 1 && !follows_comment && doubtful_line == 0)
        doubtful_line = lines.number();
      continue;
    }
    if (!is_comment && doubtful_line > 0) break;
    follows_comment = is_comment;
    doubtful_line = 0;
  }
  if (doubtful_line > 0) refuse(doubtful_line);
}

}  // namespace

std::optional<TableLayout> find_table_layout(const InputStream& input, std::string_view text) {
  std::optional<TableLayout> layout = find_first_row(text, last_line_with_digit(text));
  if (!layout) return {};
  if (has_only_decimal_commas(input, *layout)) layout->separator = by_blanks;
  Cells row;
  split_cells(without_comment(layout->first_row.line()), layout->separator, row);
  check_for_hashes(input, text, *layout, filled_cells(row));
  if (has_several_index_columns(*layout, row)) {
    input.fail_at_line(layout->header_line,
                       "the first columns have no names, like the levels of a pandas MultiIndex; save with "
                       "index=False, or name them if they hold values");
  }
  if (has_labels_of_r(*layout, row)) {
    layout->has_index = true;
    layout->header.insert(layout->header.begin(), std::string_view());
  }
  return layout;
}

}  // namespace resolvent::detail
