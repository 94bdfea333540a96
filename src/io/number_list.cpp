#include "io/number_list.hpp"

#include "io/text.hpp"

namespace resolvent::detail {

namespace {

std::vector<std::string_view> words_of_line(TextCursor cursor) {
  std::vector<std::string_view> words;
  while (cursor.has_word()) words.push_back(cursor.word());
  return words;
}

}  // namespace

bool starts_with_number(std::string_view text) {
  const std::string lines = std::string(text) + '\n';
  TextCursor cursor(lines);
  return cursor.find_data() && cursor.word().find_first_of("0123456789+-.") == 0;
}

TextLayout measure_number_list(InputStream& input) {
  const std::string text = std::string(input.peek_all()) + '\n';
  TextCursor cursor(text);
  cursor.find_data();
  const std::vector<std::string_view> first_line = words_of_line(cursor);
  const Index width = std::ssize(first_line);
  Index lines = 0;
  for (; cursor.find_data(); cursor.next_line()) ++lines;

  // "rows columns entries" and that many triplets would pass for a table of three columns.
  const auto is_size = [](std::string_view word) {
    return word[0] != '0' && word.find_first_not_of("0123456789") == word.npos;
  };
  if (width == 3 && lines > 1 && is_size(first_line[0]) && is_size(first_line[1]) &&
      first_line[2] == std::to_string(lines - 1)) {
    input.fail_at_line(1,
                       "the banner is missing; the file should start with a line such as "
                       "\"%%MatrixMarket matrix coordinate real general\"");
  }
  return {.object = {.format = FileFormat::number_list,
                     .storage = Storage::dense,
                     .rows = lines == 1 ? width : lines,
                     .cols = lines == 1 ? 1 : width,
                     .stored_entries = lines * width},
          .values_per_line = width};
}

}  // namespace resolvent::detail
