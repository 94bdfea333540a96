#pragma once

// Lines, words and numbers. A line ends with LF, CR LF or CR. A word that starts with % or # starts a
// comment.

#include <charconv>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"

namespace resolvent::detail {

/// The bytes up to and including the first line end at or after `position`, or up to the end of the file.
std::string_view peek_lines(InputStream& input, std::size_t position);

/// Takes `bytes` bytes and the rest of the line that they reach into; so with 0, one line. The last line is
/// given a line end if it has none. Returns false at the end of the file.
bool take_lines(InputStream& input, std::size_t bytes, std::string& lines);

std::string lower_case(std::string_view text);
std::string_view without_leading(std::string_view text, std::string_view characters);

/// These throw BadData unless the whole word is the number. A real one may be NaN or infinite.
Index parse_integer(std::string_view word);
double parse_real(std::string_view word);

/// Text from a file, quoted, shortened and made fit for a terminal.
std::string excerpt(std::string_view text);

/// Walks over whole lines. Their last line end stops every scan, so no loop has to check its bounds.
/// Throws BadData for a word that is not what was asked for.
class TextCursor {
 public:
  explicit TextCursor(std::string_view lines) : next_(lines.data()), end_(lines.data() + lines.size()) {}

  Index lines_passed() const { return lines_passed_; }

  /// Passes blank lines and comments. Returns false at the end of the text.
  bool find_data() {
    while (next_ != end_ && !has_word()) next_line();
    return next_ != end_;
  }

  /// Passes blanks, and tells whether the line has another word.
  bool has_word() {
    while (is_blank(*next_)) ++next_;
    return !is_line_end(*next_) && *next_ != '%' && *next_ != '#';
  }

  void next_line() {
    while (!is_line_end(*next_)) ++next_;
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
};

}  // namespace resolvent::detail
