#include "io/harwell_boeing/card_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

constexpr std::size_t numbered_from = 72;

bool is_card_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

bool is_exponent_letter(char c) {
  return c == 'E' || c == 'e' || c == 'D' || c == 'd' || c == 'Q' || c == 'q';
}

std::string_view columns_of(std::string_view card, std::size_t start, std::size_t width = std::string::npos) {
  std::string_view text = card.substr(std::min(start, card.size()), width);
  while (!text.empty() && is_card_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_card_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Fortran writes 1.5D+03, 1.5E 03, and with three digits 1.5+103.
std::string with_plain_exponent(std::string_view word) {
  std::string plain(word);
  for (std::size_t k = 1; k < plain.size(); ++k) {
    if (is_exponent_letter(plain[k])) {
      plain[k] = 'E';
      if (plain[k + 1] == ' ') plain[k + 1] = '+';
      break;
    }
    if ((plain[k] == '+' || plain[k] == '-') && plain.find('.') < k)
      return fmt::format("{}E{}", word.substr(0, k), word.substr(k));
  }
  return plain;
}

// How many digits the exponent at the text's end has.
std::size_t exponent_digits(std::string_view text) {
  const std::size_t sign = text.find_last_not_of("0123456789");
  const bool has_exponent = sign != text.npos && sign > 0 && (text[sign] == '+' || text[sign] == '-') &&
                            is_exponent_letter(text[sign - 1]);
  return has_exponent ? text.size() - sign - 1 : 0;
}

}  // namespace

std::string_view CardReader::next_card() {
  while (true) {
    std::string_view card = peek_lines(input_, 0);
    if (card.empty()) return card;
    input_.skip(card.size());
    ++line_;
    has_line_end_ = card.back() == '\n' || card.back() == '\r';
    while (!card.empty() && is_card_blank(card.back())) card.remove_suffix(1);
    if (!card.empty()) return card;
  }
}

void CardReader::begin_list(const FortranFormat& format, Index count, std::string_view what) {
  format_ = &format;
  what_ = what;
  count_ = count;
  taken_ = 0;
  next_word_ = 0;
  words_.clear();
}

// Writers in other languages often miss the columns, but keep their numbers apart. Where both ways of
// splitting work, they agree.
void CardReader::split_next_card() {
  std::string_view card = next_card();
  if (card.empty()) {
    throw BadData(
        fmt::format("the file ends after {} of the {} {} that the header declares", taken_, count_, what_));
  }
  const auto count = static_cast<std::size_t>(std::min(count_ - taken_, std::ssize(format_->fields)));
  if (taken_ == 0) {
    const std::string_view words = columns_of(card, 0);
    first_exponent_digits_ = exponent_digits(words.substr(0, words.find(' ')));
  }
  // SciPy's numbers are narrower than their fields, so a short line is whole if its last exponent is.
  if (!has_line_end_ && card.size() < format_->fields[count - 1].end() &&
      exponent_digits(card) < std::max<std::size_t>(first_exponent_digits_, 2))
    throw BadData(fmt::format("the file ends within a line of {}: it is cut off", what_));
  if (is_numbered(card) && is_card_blank(card[numbered_from - 1])) card = card.substr(0, numbered_from);
  if (!split_at_blanks(card, count)) split_by_columns(card, count);
  is_aligned_ = true;
  for (std::size_t k = 0; k < count; ++k)
    is_aligned_ &= words_[k].data() - card.data() + words_[k].size() == format_->fields[k].end();
  next_word_ = 0;
}

bool CardReader::split_at_blanks(std::string_view card, std::size_t count) {
  words_.clear();
  for (auto end = card.begin(); end != card.end();) {
    const auto start = std::find_if_not(end, card.end(), is_card_blank);
    if (start == card.end()) break;
    end = std::find_if(start, card.end(), is_card_blank);
    // A minus after an exponent's digits starts the next number.
    if (const auto letter = std::find_if(start, end, is_exponent_letter); end - letter > 2)
      end = std::find(letter + 2, end, '-');
    if (is_exponent_letter(end[-1]) || words_.size() == count) return false;
    const FortranField& field = format_->fields[words_.size()];
    const std::string_view word = words_.emplace_back(start, end);
    const bool is_several =
        field.letter == 'I' ? word.size() > field.width : word.find('.') != word.rfind('.');
    if (is_several) return false;
  }
  return words_.size() == count;
}

void CardReader::split_by_columns(std::string_view card, std::size_t count) {
  const auto refuse = [&](std::string_view fault) {
    throw BadData(fmt::format("by the header's counts and the format {}, this line should have {} {}, but {}",
                              format_->text, count, what_, fault));
  };
  words_.clear();
  for (std::size_t k = 0; k < count; ++k) {
    words_.push_back(columns_of(card, format_->fields[k].start, format_->fields[k].width));
    if (words_.back().empty()) refuse(fmt::format("field {} is blank", k + 1));
  }
  const std::string_view rest = columns_of(card, format_->fields[count - 1].end());
  if (rest.empty() || (count == format_->fields.size() && is_numbered(card))) return;

  // Fortran never looks past a list's end, and old files have zeros there, or what was left of another card.
  if (count == format_->fields.size()) refuse("it has an extra " + excerpt(rest));
  const FortranField& next = format_->fields[count];
  const std::string_view unused = columns_of(card, next.start, next.width);
  const bool is_harmless =
      (unused.empty() || card.size() >= next.end()) && unused.find_first_not_of("0.+-EeDd") == unused.npos;
  if (!is_harmless && !is_card_blank(card[format_->fields[count - 1].end()]))
    refuse("it has an extra " + excerpt(rest));
  if (!is_harmless) warn(fmt::format("{} follows the last of the {}, and is ignored", excerpt(rest), what_));
}

// Whether columns 73 to 80 hold something that the format does not reach.
bool CardReader::is_numbered(std::string_view card) const {
  const std::size_t end = format_->fields.back().end();
  return end <= numbered_from && card.size() > numbered_from && card.size() <= 80 &&
         columns_of(card, end, numbered_from - end).empty();
}

double CardReader::real() {
  if (next_word_ == words_.size()) split_next_card();
  const FortranField& field = format_->fields[next_word_];
  const std::string_view word = words_[next_word_++];
  ++taken_;
  if (field.letter == 'I') return parse_real(word);

  const std::string plain = with_plain_exponent(word);
  const double value = parse_real(plain);
  // On input, Fortran divides by 10^decimals where there is no point, and by 10^scale where there is no
  // exponent.
  const int shift = (plain.find('.') == plain.npos ? field.decimals : 0) +
                    (plain.find('E') == plain.npos ? field.scale : 0);
  if (shift == 0 || value == 0 || !std::isfinite(value)) return value;
  if (field.letter == 'F' && is_aligned_) return value / std::pow(10.0, shift);
  // Under E, D and G, or out of its columns, no writer means that: such a number comes from %g, or from G's
  // short form.
  if (!std::exchange(has_unscaled_, true))
    warn("numbers with no point or no exponent are read as written; Fortran would scale them by the format");
  return value;
}

Index CardReader::integer() {
  if (next_word_ == words_.size()) split_next_card();
  ++taken_;
  return parse_integer(words_[next_word_++]);
}

}  // namespace resolvent::detail
