#include "io/matrix_market/matrix_market_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

constexpr std::string_view banner_word = "matrixmarket";

struct Banner {
  int dimensions = 2;
  Storage storage = Storage::sparse;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
};

bool is_banner(std::string_view line) {
  return lower_case(without_leading(line, " \t%").substr(0, banner_word.size())) == banner_word;
}

template <class Meaning>
Meaning keyword(TextCursor& cursor, std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  const std::string_view word = cursor.has_word() ? cursor.word() : "";
  std::string names;
  for (const auto& [name, meaning] : choices) {
    if (name == lower_case(word)) return meaning;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
  }
  throw BadData(fmt::format("the banner has {} where it needs one of: {}",
                            word.empty() ? "nothing" : excerpt(word), names));
}

Banner parse_banner(std::string_view line) {
  TextCursor cursor(without_leading(line, " \t%").substr(banner_word.size()));
  const Banner banner{
      .dimensions = keyword<int>(cursor, {{"matrix", 2}, {"vector", 1}}),
      .storage = keyword<Storage>(cursor, {{"coordinate", Storage::sparse}, {"array", Storage::dense}}),
      .field = keyword<Field>(cursor, {{"real", Field::real},
                                       {"double", Field::real},
                                       {"integer", Field::real},
                                       {"unsigned-integer", Field::real},
                                       {"complex", Field::complex},
                                       {"pattern", Field::pattern}}),
      .symmetry = keyword<Symmetry>(cursor, {{"general", Symmetry::general},
                                             {"symmetric", Symmetry::symmetric},
                                             {"skew-symmetric", Symmetry::skew_symmetric},
                                             {"hermitian", Symmetry::hermitian}})};
  if (cursor.has_word()) throw BadData("the banner has an extra " + excerpt(cursor.word()));
  if (banner.storage == Storage::dense && banner.field == Field::pattern) {
    throw BadData("the banner says array and pattern, but an array lists values");
  }
  return banner;
}

ObjectInfo parse_sizes(TextCursor cursor, const Banner& banner) {
  const bool sparse = banner.storage == Storage::sparse;
  const std::string wanted =
      fmt::format("the size line should give the rows{}{}", banner.dimensions == 2 ? ", the columns" : "",
                  sparse ? ", the entries" : "");
  const auto size = [&] { return cursor.has_word() ? cursor.integer() : throw BadData(wanted); };

  ObjectInfo object{.format = FileFormat::matrix_market,
                    .scalar = banner.field == Field::complex ? ScalarType::c128 : ScalarType::f64,
                    .storage = banner.storage,
                    .symmetry = banner.symmetry};
  object.rows = size();
  object.cols = banner.dimensions == 2 ? size() : 1;
  check_extents(object.rows, object.cols);
  object.stored_entries = sparse ? size() : array_entries(object.rows, object.cols, object.symmetry);
  if (cursor.has_word()) throw BadData(wanted + ", and nothing more");
  if (object.symmetry != Symmetry::general && object.rows != object.cols) {
    throw BadData(
        fmt::format("the banner declares a symmetry, but {} x {} is not square", object.rows, object.cols));
  }
  check_entry_count(object);
  return object;
}

}  // namespace

bool starts_with_banner(std::string_view text) {
  for (text = without_leading(text, " \t\r\n"); text.starts_with('%') || text.starts_with('#');) {
    if (is_banner(text)) return true;
    text = without_leading(text.substr(std::min(text.find_first_of("\r\n"), text.size())), " \t\r\n");
  }
  return false;
}

TextLayout read_matrix_market_header(InputStream& input) {
  std::string line;
  Index line_number = 0;
  bool has_comments = false;
  const auto advance_to = [&](auto is_wanted) {
    do {
      if (!take_lines(input, 0, line)) throw BadData("the file ends before the size line");
      ++line_number;
      has_comments |= !is_banner(line) && without_leading(line, " \t%").find_first_not_of("\r\n") == 0 &&
                      line.find_first_of("%#") != line.npos;
    } while (!is_wanted(line));
  };
  try {
    advance_to(is_banner);
    const Banner banner = parse_banner(line);
    advance_to([](std::string_view text) { return TextCursor(text).has_word(); });
    const TextLayout layout{.object = parse_sizes(TextCursor(line), banner),
                            .field = banner.field,
                            .indices_per_line = banner.storage == Storage::sparse ? banner.dimensions : 0,
                            .header_lines = line_number,
                            .has_comments = has_comments};
    // A number takes a digit, and a blank or a line end.
    const int values = banner.field == Field::complex ? 2 : banner.field == Field::real ? 1 : 0;
    check_room(input, layout.object.stored_entries, 2 * (layout.indices_per_line + values), "entries");
    return layout;
  } catch (const BadData& error) {
    input.fail_at_line(line_number, error.what());
  }
}

}  // namespace resolvent::detail
