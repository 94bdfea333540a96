#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/harwell_boeing/fortran_format.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

/// Reads lines, and lists of numbers as a Fortran program wrote them. Throws BadData, about line().
class CardReader {
 public:
  explicit CardReader(InputStream& input, Index lines_passed = 0) : input_(input), line_(lines_passed) {}

  /// The next line that is not blank, without the blanks at its end. Empty at the end of the file.
  std::string_view next_card();
  Index line() const { return line_; }

  /// Starts a list on a new line. `what` is a plural, for messages.
  void begin_list(const FortranFormat& format, Index count, std::string_view what);
  double real();
  Index integer();

  /// What was odd, though readable, since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  void warn(std::string_view text) { warnings_.push_back(input_.at_line(line_, text)); }
  bool is_numbered(std::string_view card) const;
  void split_next_card();
  bool split_at_blanks(std::string_view card, std::size_t count);
  void split_by_columns(std::string_view card, std::size_t count);

  InputStream& input_;
  Index line_;
  bool has_line_end_ = true;
  bool is_aligned_ = true;  // Whether each word of the current line ends where its field does.
  bool has_unscaled_ = false;
  std::vector<std::string> warnings_;

  const FortranFormat* format_ = nullptr;
  std::string_view what_;
  Index count_ = 0;
  Index taken_ = 0;
  std::size_t first_exponent_digits_ = 0;
  std::vector<std::string_view> words_;  // Of the current line.
  std::size_t next_word_ = 0;
};

}  // namespace resolvent::detail
