#include "io/table/table_cells.hpp"

#include <algorithm>
#include <array>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

bool is_cell_blank(char c) { return c == ' ' || c == '\t'; }

// A comma must have a digit on both sides to be a decimal mark. U+2212 is the typographic minus.
std::string plain_cell(std::string_view cell) {
  constexpr std::string_view minus = "\xE2\x88\x92";
  const auto is_digit_at = [&](std::size_t k) { return k < cell.size() && cell[k] >= '0' && cell[k] <= '9'; };
  std::string plain;
  for (std::size_t k = 0; k < cell.size(); ++k) {
    if (cell.substr(k).starts_with(minus)) {
      plain += '-';
      k += minus.size() - 1;
    } else {
      plain += cell[k] == ',' && is_digit_at(k - 1) && is_digit_at(k + 1) ? '.' : cell[k];
    }
  }
  return plain;
}

// The imaginary part starts at the last sign that is not an exponent's. Old versions of NumPy wrote 1+-2j.
CellNumber parse_complex_cell(std::string text) {
  std::erase(text, ' ');
  text.pop_back();
  if (const std::size_t both = text.find("+-"); both != text.npos) text.erase(both, 1);
  std::size_t sign = text.find_last_of("+-");
  while (sign != text.npos && sign > 0 && (text[sign - 1] == 'e' || text[sign - 1] == 'E'))
    sign = text.find_last_of("+-", sign - 1);
  if (sign == text.npos || sign == 0) return {0, parse_real(text), true};
  return {parse_real(text.substr(0, sign)), parse_real(text.substr(sign)), true};
}

}  // namespace

std::string_view without_comment(std::string_view line) {
  if (line.find('#') == line.npos && line.find('%') == line.npos) return line;
  bool is_quoted = false;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (line[k] == '"') is_quoted = !is_quoted;
    if ((line[k] == '#' || line[k] == '%') && !is_quoted && (k == 0 || is_cell_blank(line[k - 1])) &&
        !starts_with_error_cell(line.substr(k))) {
      return line.substr(0, k);
    }
  }
  return line;
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  const auto separates = [&](char c) { return separator == by_blanks ? is_cell_blank(c) : c == separator; };
  cells.clear();
  if (trimmed(line).empty()) return;
  if (separator == by_blanks) line = trimmed(line);
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    bool is_quoted = false;
    for (end = start; end < line.size(); ++end) {
      if (line[end] == '"') {
        is_quoted = !is_quoted;
      } else if (separates(line[end]) && !is_quoted) {
        break;
      }
    }
    if (separator == by_blanks && end == start) continue;
    std::string_view cell = trimmed(line.substr(start, end - start));
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
      cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
}

char separator_of(std::string_view line) {
  Cells cells;
  const auto splits_at = [&](char separator) {
    split_cells(line, separator, cells);
    return cells.size() > 1;
  };
  if (splits_at(';')) return ';';
  if (!splits_at(',')) return by_blanks;
  // In "1,5 2,5" the commas are decimal.
  const auto is_number = [](std::string_view cell) { return number_in(cell).has_value(); };
  return splits_at(by_blanks) && std::all_of(cells.begin(), cells.end(), is_number) ? by_blanks : ',';
}

CellNumber parse_cell(std::string_view cell) {
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error == std::errc{} && stop == cell.data() + cell.size()) return {value};
  if (cell.empty()) throw BadData("a cell is empty");
  const bool is_enclosed = cell.size() > 2 && cell.front() == '(' && cell.back() == ')';
  const std::string plain = plain_cell(is_enclosed ? cell.substr(1, cell.size() - 2) : cell);
  if (plain == cell && !plain.ends_with('j') && !plain.ends_with('i') && cell.find(',') == cell.npos)
    return {parse_real(cell)};
  try {
    if (plain.ends_with('j') || plain.ends_with('i')) return parse_complex_cell(plain);
    if (!is_enclosed) return {parse_real(plain)};
  } catch (const BadData&) {  // NOLINT(bugprone-empty-catch): the message below quotes the whole cell.
  }
  const bool has_both_marks = cell.find(',') != cell.npos && cell.find('.') != cell.npos;
  throw BadData(
      excerpt(cell) + " is not a number" +
      (has_both_marks ? ": leave out marks between thousands, and use one separator throughout" : ""));
}

std::optional<CellNumber> number_in(std::string_view cell) try {
  if (cell.find_first_of("0123456789nN") == cell.npos) return {};  // Spares most words an exception.
  return parse_cell(cell);
} catch (const BadData&) {
  return {};
}

bool marks_missing_value(std::string_view cell) {
  constexpr std::array<std::string_view, 7> marks{"NA", "N/A", "n/a", "<NA>", "NULL", "null", "None"};
  const bool is_error_code =
      cell.starts_with("Err:") && cell.size() > 4 && without_leading(cell.substr(4), "0123456789").empty();
  return is_error_code || starts_with_error_cell(cell) ||
         std::find(marks.begin(), marks.end(), cell) != marks.end();
}

}  // namespace resolvent::detail
