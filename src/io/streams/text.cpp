#include "io/streams/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// Rewrites the spellings that std::from_chars lacks: a leading plus, and Fortran's exponent letter.
std::string plain_spelling(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string plain(word);
  std::ranges::replace(plain, 'D', 'e');
  std::ranges::replace(plain, 'd', 'e');
  return plain;
}

template <class Number>
std::errc parse_whole(std::string_view word, Number& value) {
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return stop == word.data() + word.size() ? error : std::errc::invalid_argument;
}

[[noreturn]] void refuse_word(std::string_view word) {
  if (starts_with_error_cell(word)) {
    throw BadData(excerpt(word) +
                  " is a spreadsheet's error, and not a number; if it is a comment, put a space after the #");
  }
  const bool has_comma = word.find(',') != std::string_view::npos;
  throw BadData(fmt::format(
      "{} is not a number{}", excerpt(word),
      has_comma ? ": it has a comma; write decimals with a point, and put spaces between numbers" : ""));
}

}  // namespace

std::string_view peek_lines(InputStream& input, std::size_t position) {
  for (std::size_t margin = 256;; margin *= 2) {
    const std::string_view text = input.peek(position + margin);
    const std::size_t end = text.find_first_of("\r\n", position);
    // The byte after a CR must be in sight, as it may be the LF that belongs to it.
    if (end != std::string_view::npos && end + 1 < text.size()) {
      return text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    }
    if (text.size() < position + margin) return text;
  }
}

bool take_lines(InputStream& input, std::size_t bytes, std::string& lines) {
  lines = peek_lines(input, bytes);
  if (lines.empty()) return false;
  input.skip(lines.size());
  if (lines.back() != '\n' && lines.back() != '\r') lines += '\n';
  return true;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// Spreadsheets translate these. In every language they have no small letters, and nearly all have a slash or
// end in a mark.
bool starts_with_error_cell(std::string_view text) {
  constexpr std::size_t longest = 32;
  if (!text.starts_with('#')) return false;
  text = text.substr(1, longest);
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,;\""));
  if (word.size() < 2 || (static_cast<unsigned char>(word[0]) < 0x80 && (word[0] < 'A' || word[0] > 'Z')))
    return false;
  return std::none_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; }) &&
         (word.ends_with('!') || word.ends_with('?') || word.find('/') != word.npos || word == "NV" ||
          word == "YOK");
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char c : text) {
    shown += c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02x}", c);
  }
  return shown;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string short_list(const std::vector<std::string>& items) {
  constexpr std::size_t most = 12;
  std::string list;
  for (std::size_t k = 0; k < std::min(items.size(), most); ++k)
    list.append(k > 0 ? ", " : "").append(items[k]);
  return items.size() > most ? fmt::format("{} and {} more", list, items.size() - most) : list;
}

bool LineCursor::advance() {
  if (rest_.empty()) return false;
  std::size_t end = 0;
  while (end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r') ++end;
  line_ = rest_.substr(0, end);
  rest_.remove_prefix(end);
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++number_;
  return true;
}

// Programs that keep indices in a floating-point array write them as 1.0 or 1e+00.
Index parse_integer(std::string_view word) {
  if (Index plain = 0; word.size() < 16 && parse_whole(word, plain) == std::errc{}) return plain;
  constexpr double largest_exact = 0x1p53;
  const double value = parse_real(word);
  if (value != std::trunc(value)) throw BadData(excerpt(word) + " is not a whole number");
  if (std::abs(value) > largest_exact) throw BadData(excerpt(word) + " is too large for a size or an index");
  return static_cast<Index>(value);
}

double parse_real(std::string_view word) {
  double value = 0;
  if (parse_whole(word, value) == std::errc{}) return value;
  const std::string plain = plain_spelling(word);
  const std::errc error = parse_whole(plain, value);
  if (error == std::errc{}) return value;
  if (error != std::errc::result_out_of_range) refuse_word(word);

  // Underflow is ordinary rounding, and a wider type tells it from overflow.
  long double wide = 0;
  if (parse_whole(plain, wide) == std::errc{} && std::abs(wide) < 1) return static_cast<double>(wide);
  throw BadData(excerpt(word) + " is beyond the range of double precision");
}

}  // namespace resolvent::detail
