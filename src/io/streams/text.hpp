#pragma once

// Lines, words and numbers. A line ends with LF, CR LF or CR. A word that starts with % or # starts a
// comment, unless it is a spreadsheet's error cell.

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

/// The bytes up to and including the first line end at or after `position`, or up to the end of the file.
std::string_view peek_lines(InputStream& input, std::size_t position);

/// Takes `bytes` bytes and the rest of the line that they reach into; so with 0, one line. The last line is
/// given a line end if it has none. Returns false at the end of the file.
bool take_lines(InputStream& input, std::size_t bytes, std::string& lines);

std::string lower_case(std::string_view text);
std::string_view without_leading(std::string_view text, std::string_view characters);

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

/// Such as #N/A, #DIV/0! or #WERT!.
bool starts_with_error_cell(std::string_view text);

/// These throw BadData unless the whole word is the number. A real one may be NaN or infinite.
Index parse_integer(std::string_view word);
double parse_real(std::string_view word);

/// Text from a file, quoted, shortened and made fit for a terminal.
std::string excerpt(std::string_view text);
/// The same, whole and without the quotes.
std::string printable(std::string_view text);
/// The first few items, and how many more there are.
std::string short_list(const std::vector<std::string>& items);

/// Steps through the lines of a text, whose last may have no line end.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : rest_(text) {}

  /// Moves to the next line, if there is one.
  bool advance();
  /// Without its line end.
  std::string_view line() const { return line_; }
  /// From 1.
  Index number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  Index number_ = 0;
};

/// Walks over whole lines. Their last line end stops every scan, so no loop has to check its bounds.
/// Throws BadData for a word that is not what was asked for.
class TextCursor {
 public:
  explicit TextCursor(std::string_view lines) : next_(lines.data()), end_(lines.data() + lines.size()) {}

  Index lines_passed() const { return lines_passed_; }
  /// An empty comment, such as SciPy writes under its banner, does not count.
  bool has_passed_comment() const { return has_passed_comment_; }

  /// Passes blank lines and comments. Returns false at the end of the text.
  bool find_data() {
    while (next_ != end_ && !has_word()) next_line();
    return next_ != end_;
  }

  /// Passes blanks, and tells whether the line has another word.
  bool has_word() {
    while (is_blank(*next_)) ++next_;
    return !is_line_end(*next_) && *next_ != '%' && (*next_ != '#' || starts_with_error_cell({next_, end_}));
  }

  void next_line() {
    for (; !is_line_end(*next_); ++next_) has_passed_comment_ |= !is_blank(*next_) && *next_ != '%';
    if (*next_++ == '\r' && next_ != end_ && *next_ == '\n') ++next_;
    ++lines_passed_;
  }

  // The three readers below take the word that has_word() found.

  std::string_view word() {
    const char* start = next_;
    while (!ends_word(*next_)) ++next_;
    return {start, next_};
  }

  Index integer() {
    constexpr int safe_digits = 18;
    const char* digit = next_;
    std::uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; ++digit) value = 10 * value + (*digit - '0');
    if (!ends_word(*digit) || digit - next_ > safe_digits) return parse_integer(word());
    next_ = digit;
    return static_cast<Index>(value);
  }

  /// May be NaN or infinite, where the text says so.
  double real() {
    double value = 0;
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error != std::errc{} || !ends_word(*stop)) return parse_real(word());
    next_ = stop;
    return value;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool ends_word(char c) { return is_blank(c) || is_line_end(c); }

  const char* next_;
  const char* end_;
  Index lines_passed_ = 0;
  bool has_passed_comment_ = false;
};

}  // namespace resolvent::detail
