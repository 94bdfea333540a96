#include "io/matrix_market/text_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "backend/cpu/host_memory.hpp"
#include "io/streams/pipeline.hpp"
#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// A block and its entries stay in the second-level cache from reading to appending.
constexpr std::size_t block_bytes = 256 << 10;

// All that the validity of a line depends on, besides the line itself.
struct Tally {
  Index lines = 0;
  Index entries = 0;
  bool below_diagonal = false;
  bool above_diagonal = false;
  bool ignored_values = false;
  bool has_comments = false;
  Index full_rows = 0;  // Lines of an array that have a value for each column.

  friend Tally operator+(const Tally& a, const Tally& b) {
    return {a.lines + b.lines,
            a.entries + b.entries,
            a.below_diagonal || b.below_diagonal,
            a.above_diagonal || b.above_diagonal,
            a.ignored_values || b.ignored_values,
            a.has_comments || b.has_comments,
            a.full_rows + b.full_rows};
  }
};

std::string describe_line(const TextLayout& layout) {
  std::string indices = std::array{"", "a row", "a row, a column"}.at(layout.indices_per_line);
  if (layout.field == Field::pattern) return indices;
  return indices + (indices.empty() ? "" : " and ") +
         (layout.field == Field::complex ? "a real and an imaginary part" : "one real value");
}

[[noreturn]] void refuse_line(const TextLayout& layout, std::string_view fault) {
  throw BadData(fmt::format("{}: each line should have {}", fault, describe_line(layout)));
}

[[noreturn]] void refuse_index(std::string_view axis, Index index, Index extent) {
  if (index == 0) throw BadData(fmt::format("the {} is 0, but Matrix Market indices start at 1", axis));
  throw BadData(fmt::format("{0} {1} is outside the {2} {0}s that the header declares", axis, index, extent));
}

// Parses whole lines, and throws BadData at the first bad one.
template <Scalar T>
class LineParser {
 public:
  LineParser(const TextLayout& layout, std::string_view lines, const Tally& before, TripletArrays<T>& entries)
      : layout_(layout), cursor_(lines), tally_(before), entries_(entries) {}

  void parse() {
    for (; cursor_.find_data(); cursor_.next_line()) {
      layout_.indices_per_line > 0 ? parse_indexed_entry() : parse_values();
      if (cursor_.has_word()) refuse_line(layout_, "there is an extra " + excerpt(cursor_.word()));
    }
  }

  /// After an exception, its lines are those before the bad one.
  Tally tally() const {
    return tally_ + Tally{.lines = cursor_.lines_passed(), .has_comments = cursor_.has_passed_comment()};
  }

 private:
  void count_entry() {
    if (++tally_.entries > layout_.object.stored_entries) {
      throw BadData(fmt::format("more entries follow than the {} that the header declares",
                                layout_.object.stored_entries));
    }
  }

  void parse_values() {
    const Index before = tally_.entries;
    do {
      count_entry();
      entries_.values.push_back(value());
    } while (cursor_.has_word());
    tally_.full_rows += tally_.entries - before == layout_.object.cols ? 1 : 0;
  }

  void parse_indexed_entry() {
    count_entry();
    const LocalIndex i = index("row", layout_.object.rows);
    const LocalIndex j = layout_.indices_per_line == 2 ? index("column", layout_.object.cols) : 0;
    const T entry = layout_.field == Field::pattern ? pattern_value() : value();
    entries_.add(i, j, entry);
    if (layout_.object.symmetry != Symmetry::general) add_mirror_image(i, j, entry);
  }

  void add_mirror_image(LocalIndex i, LocalIndex j, T entry) {
    const Symmetry symmetry = layout_.object.symmetry;
    tally_.below_diagonal |= i > j;
    tally_.above_diagonal |= i < j;
    if (tally_.below_diagonal && tally_.above_diagonal) {
      throw BadData(
          "there are entries in both triangles, but the banner declares a symmetry, which mirrors one of "
          "them; if the file lists the whole matrix, mark it as general");
    }
    if (i != j) {
      entries_.add(j, i, mirrored(entry, symmetry));
    } else if (symmetry == Symmetry::skew_symmetric && entry != T{}) {
      throw BadData("a diagonal entry is not zero, but the banner says skew-symmetric");
    }
  }

  LocalIndex index(std::string_view axis, Index extent) {
    const Index from_one = at_word().integer();
    if (from_one < 1 || from_one > extent) refuse_index(axis, from_one, extent);
    return static_cast<LocalIndex>(from_one - 1);
  }

  T value() {
    const double real = at_word().real();
    return finite_scalar<T>(real, layout_.field == Field::complex ? at_word().real() : 0.0);
  }

  // Graphs are published as patterns with their weights left in. As in other readers, the banner wins.
  T pattern_value() {
    if (cursor_.has_word()) {
      cursor_.real();
      tally_.ignored_values = true;
    }
    return T{1};
  }

  TextCursor& at_word() {
    if (!cursor_.has_word()) refuse_line(layout_, "the entry is incomplete");
    return cursor_;
  }

  const TextLayout& layout_;
  TextCursor cursor_;
  Tally tally_;
  TripletArrays<T>& entries_;
};

template <Scalar T>
struct Block {
  std::string lines;
  TripletArrays<T> entries;
  Tally tally;
  std::optional<std::string> fault;

  void parse(const TextLayout& layout, const Tally& before) {
    entries.rows.clear();
    entries.columns.clear();
    entries.values.clear();
    fault.reset();
    LineParser<T> parser(layout, lines, before, entries);
    try {
      parser.parse();
    } catch (const BadData& error) {
      fault = error.what();
    }
    tally = parser.tally();
  }
};

// The header is believed only as far as the file's size bears it out.
template <Scalar T>
TripletArrays<T> reserve_entries(const TextLayout& layout, Index size_on_disk) {
  const bool indexed = layout.indices_per_line > 0;
  const bool mirrors = indexed && layout.object.symmetry != Symmetry::general;
  const Index count = std::min(layout.object.stored_entries, size_on_disk) * (mirrors ? 2 : 1);
  TripletArrays<T> entries;
  const auto reserve = []<class Entry>(std::vector<Entry>& array, Index size) {
    array.reserve(size);
    prefer_huge_pages(array.data(), size * Index{sizeof(Entry)});
  };
  reserve(entries.rows, indexed ? count : 0);
  reserve(entries.columns, indexed ? count : 0);
  reserve(entries.values, count);
  return entries;
}

template <Scalar T>
void append(TripletArrays<T>& all, const TripletArrays<T>& more) {
  all.rows.insert(all.rows.end(), more.rows.begin(), more.rows.end());
  all.columns.insert(all.columns.end(), more.columns.begin(), more.columns.end());
  all.values.insert(all.values.end(), more.values.begin(), more.values.end());
}

}  // namespace

template <Scalar T>
TripletArrays<T> read_text_entries(InputStream& input, TextLayout& layout, int threads,
                                   std::vector<std::string>& warnings) {
  const Index declared = layout.object.stored_entries;
  TripletArrays<T> entries = reserve_entries<T>(layout, input.size_on_disk());
  Tally total{.lines = layout.header_lines};

  // Each block is parsed as if it came first. One that is bad, alone or after those before it, is parsed
  // again in its place, which finds the first bad line of the file.
  const auto fetch = [&](Block<T>& block) { return take_lines(input, block_bytes, block.lines); };
  const auto parse = [&](Block<T>& block) { block.parse(layout, Tally{}); };
  const auto commit = [&](Block<T>& block) {
    const Tally sum = total + block.tally;
    if (block.fault || sum.entries > declared || (sum.below_diagonal && sum.above_diagonal)) {
      block.parse(layout, total);
      input.fail_at_line(block.tally.lines + 1, block.fault.value());
    }
    append(entries, block.entries);
    total = sum;
  };
  run_pipeline<Block<T>>(threads, fetch, parse, commit);

  if (total.entries < declared) {
    input.fail_at_line(total.lines,
                       fmt::format("the file ends after {} of the {} entries that the header declares",
                                   total.entries, declared));
  }
  if (total.ignored_values) {
    warnings.push_back(input.at_line(1, "the banner says pattern, so the values listed were ignored"));
  }
  if (total.full_rows == layout.object.rows && std::min(layout.object.rows, layout.object.cols) > 1) {
    warnings.push_back(
        input.at_line(layout.header_lines + 1,
                      "the lines look like rows, but a Matrix Market array is read column after column"));
  }
  layout.has_comments |= total.has_comments || total.ignored_values;
  return entries;
}

#define RV_INSTANTIATE(T) \
  template TripletArrays<T> read_text_entries(InputStream&, TextLayout&, int, std::vector<std::string>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
