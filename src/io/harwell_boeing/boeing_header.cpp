#include "io/harwell_boeing/boeing_header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/harwell_boeing/card_reader.hpp"
#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

bool is_among(char c, std::string_view letters) { return letters.find(c) != letters.npos; }

bool is_line_of_counts(std::string_view card) { return card.find_first_not_of(" \t0123456789") == card.npos; }

bool is_type_line(std::string_view card) {
  const std::string type = lower_case(without_leading(card, " \t").substr(0, 4));
  return type.size() == 4 && is_among(type[0], "rcipq") && is_among(type[1], "suhzr") &&
         is_among(type[2], "ae") && is_among(type[3], " \t");
}

// The whole numbers on a line, and zeros for those that it leaves out.
std::vector<Index> counts_on(std::string_view card, std::size_t least, std::size_t most,
                             std::string_view wanted) {
  const std::string line = std::string(card) + '\n';
  std::vector<Index> counts;
  for (TextCursor cursor(line); cursor.has_word() && counts.size() <= most;)
    counts.push_back(cursor.integer());
  if (counts.size() < least || counts.size() > most || std::ranges::min(counts) < 0)
    throw BadData(fmt::format("this line of the header should give {}", wanted));
  counts.resize(most);
  return counts;
}

std::string_view header_card(CardReader& cards) {
  const std::string_view card = cards.next_card();
  if (card.empty()) throw BadData("the file ends within the header");
  return card;
}

void parse_type_line(std::string_view card, BoeingHeader& header) {
  card = without_leading(card, " \t");
  const std::string type = lower_case(card.substr(0, 3));
  const std::vector<Index> sizes = counts_on(card.substr(3), 3, 4, "the type, rows, columns and entries");
  header.field = type[0] == 'c' ? Field::complex : type[0] == 'p' ? Field::pattern : Field::real;
  header.is_elemental = type[2] == 'e';
  if (type[0] == 'q') throw BadData("the type starts with Q, so the values are in another file");
  if (header.is_elemental && (type[0] == 'p' || type[1] == 'r'))
    throw BadData("elements that are rectangular, or have no values, are not supported");

  check_extents(sizes[0], sizes[1]);
  const ObjectInfo matrix{.format = FileFormat::harwell_boeing,
                          .scalar = type[0] == 'c' ? ScalarType::c128 : ScalarType::f64,
                          .symmetry = type[1] == 's'   ? Symmetry::symmetric
                                      : type[1] == 'h' ? Symmetry::hermitian
                                      : type[1] == 'z' ? Symmetry::skew_symmetric
                                                       : Symmetry::general,
                          .rows = sizes[0],
                          .cols = sizes[header.is_elemental ? 0 : 1],
                          .stored_entries = sizes[header.is_elemental ? 3 : 2]};
  if (matrix.symmetry != Symmetry::general && matrix.rows != matrix.cols)
    throw BadData(
        fmt::format("the type declares a symmetry, but {} x {} is not square", matrix.rows, matrix.cols));
  check_entry_count(matrix);
  header.objects = {matrix};
  header.pointers = sizes[1] + 1;
  header.indices = sizes[2];
}

void parse_format_line(std::string_view card, bool has_rhs, BoeingHeader& header) {
  const std::vector<FortranFormat> formats = parse_fortran_formats(card);
  const bool has_values = header.field != Field::pattern && header.objects.front().stored_entries > 0;
  const std::size_t needed = 2 + (has_values ? 1 : 0) + (has_rhs ? 1 : 0);
  if (formats.size() < needed) {
    throw BadData(fmt::format("there are {} formats, but the pointers, indices{}{} need one each",
                              formats.size(), has_values ? ", values" : "",
                              has_rhs ? ", right-hand sides" : ""));
  }
  header.pointer_format = formats[0];
  header.index_format = formats[1];
  header.value_format = formats[has_values ? 2 : 1];
  header.rhs_format = formats.back();
}

// F lists right-hand sides in full, and M like the matrix. G adds guesses, and X solutions, both in full.
void parse_rhs_line(std::string_view card, BoeingHeader& header) {
  card = without_leading(card, " \t");
  const std::size_t numbers = std::min(card.find_first_of("0123456789"), card.size());
  const std::string type = lower_case(card.substr(0, numbers));
  if (!type.starts_with('f') && !type.starts_with('m'))
    throw BadData("line 2 declares right-hand sides, so this line should start with their type, F or M");
  const std::vector<Index> counts = counts_on(card.substr(numbers), 1, 2, "the number of right-hand sides");
  if (counts[0] == 0) return;

  const ObjectInfo matrix = header.objects.front();
  const auto add = [&](Index rows, Storage storage, Index entries) {
    header.objects.push_back(
        {matrix.format, matrix.scalar, storage, Symmetry::general, rows, counts[0], entries});
    check_entry_count(header.objects.back());
  };
  check_extents(header.is_elemental ? header.indices : matrix.rows, counts[0]);
  if (type[0] == 'f') {
    add(matrix.rows, Storage::dense, matrix.rows * counts[0]);
  } else {
    add(matrix.rows, Storage::sparse, header.is_elemental ? header.indices * counts[0] : counts[1]);
  }
  if (is_among('g', type)) add(matrix.cols, Storage::dense, matrix.cols * counts[0]);
  header.has_solutions = is_among('x', type);
}

}  // namespace

bool starts_with_boeing_header(std::string_view text) {
  std::string_view previous;
  for (int card = 0; card < 3; ++card) {  // The title may be blank.
    text = without_leading(text, " \t\r\n");
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (card > 0 && is_line_of_counts(previous) && is_type_line(line)) return true;
    previous = line;
    text.remove_prefix(line.size());
  }
  return false;
}

BoeingHeader read_boeing_header(InputStream& input) {
  CardReader cards(input);
  try {
    std::string counts(header_card(cards));
    std::string_view card = header_card(cards);
    if (!is_line_of_counts(counts) || !is_type_line(card)) {
      counts = card;
      card = header_card(cards);
    }
    if (!is_type_line(card)) throw BadData("this line of the header should start with a type such as RUA");
    const bool has_rhs = counts_on(counts, 3, 5, "its type, after a line of three to five counts")[4] > 0;

    BoeingHeader header;
    parse_type_line(card, header);
    check_room(input, header.pointers, 1, "pointers");
    check_room(input, std::max(header.indices, header.objects.front().stored_entries), 1, "entries");
    parse_format_line(header_card(cards), has_rhs, header);
    if (has_rhs) parse_rhs_line(header_card(cards), header);
    check_room(input, header.objects.back().stored_entries, 1, "entries");
    header.lines = cards.line();
    return header;
  } catch (const BadData& error) {
    input.fail_at_line(cards.line(), error.what());
  }
}

}  // namespace resolvent::detail
