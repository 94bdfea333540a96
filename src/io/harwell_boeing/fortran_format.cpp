#include "io/harwell_boeing/fortran_format.hpp"

#include <fmt/core.h>

#include <optional>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// list = "(" item {[","] item} ")"       item = kP | nX | [n] list | [n] letter width ["." decimals ["E"
// digits]]
class FormatParser {
 public:
  explicit FormatParser(std::string_view line) : line_(line) {
    for (const char c : line) {
      if (c != ' ' && c != '\t') text_ += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    }
  }

  std::vector<FortranFormat> parse() {
    std::vector<FortranFormat> formats;
    while (next_ < text_.size()) {
      const std::size_t start = next_;
      column_ = 0;
      scale_ = 0;
      fields_.clear();
      list(0);
      require(!fields_.empty());
      formats.push_back({text_.substr(start, next_ - start), fields_});
    }
    return formats;
  }

 private:
  // Far beyond any real format. They keep nested repeats from taking long.
  static constexpr int deepest = 8;
  static constexpr int most_items = 100'000;

  void list(int depth) {
    require(depth < deepest && take('('));
    do {
      item(depth);
      take(',');
    } while (!take(')'));
  }

  void item(int depth) {
    require(++items_ <= most_items);
    const bool negative = take('-');
    const std::optional<int> number = digits();
    if (take('P')) {
      scale_ = (negative ? -1 : 1) * number.value_or(0);
      return;
    }
    const int repeats = number.value_or(1);
    require(!negative && repeats > 0);
    if (take('X')) {
      column_ += repeats;
      return;
    }
    const std::size_t start = next_;
    for (int k = 0; k < repeats; ++k) {
      next_ = start;
      text_[next_] == '(' ? list(depth + 1) : field();
    }
  }

  void field() {
    const char letter = text_[next_];
    require(++items_ <= most_items && (take('I') || take('F') || take('E') || take('D') || take('G')));
    if (letter == 'E' && !take('S')) take('N');
    const std::size_t width = digits().value_or(0);
    require(width > 0);
    const int decimals = take('.') ? digits().value_or(0) : 0;
    if (take('E')) require(digits().has_value());
    fields_.push_back({column_, width, letter, letter == 'I' ? 0 : decimals, letter == 'I' ? 0 : scale_});
    column_ += width;
  }

  std::optional<int> digits() {
    std::optional<int> number;
    for (; text_[next_] >= '0' && text_[next_] <= '9'; ++next_) {
      number = 10 * number.value_or(0) + (text_[next_] - '0');
      require(number <= most_items);
    }
    return number;
  }

  bool take(char c) {
    if (text_[next_] != c) return false;
    ++next_;
    return true;
  }

  void require(bool holds) const {
    if (!holds) {
      throw BadData(fmt::format("{} is not a list of Fortran formats such as (16I5) (20I4) (1P,4E20.12)",
                                excerpt(line_)));
    }
  }

  std::string_view line_;
  std::string text_;  // In capitals, with no blanks. Its terminating zero stops every scan.
  std::size_t next_ = 0;
  int items_ = 0;
  std::size_t column_ = 0;
  int scale_ = 0;
  std::vector<FortranField> fields_;
};

}  // namespace

std::vector<FortranFormat> parse_fortran_formats(std::string_view line) { return FormatParser(line).parse(); }

}  // namespace resolvent::detail
