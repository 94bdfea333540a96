#include "io/matlab/octave_reader.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// The value in "# key: value".
std::optional<std::string_view> octave_key(std::string_view line, std::string_view key) {
  line = trimmed(line);
  if (!line.starts_with('#') && !line.starts_with('%')) return {};
  line = without_leading(line, "#% \t");
  if (!line.starts_with(key) || !line.substr(key.size()).starts_with(':')) return {};
  return trimmed(line.substr(key.size() + 1));
}

class OctaveParser {
 public:
  explicit OctaveParser(std::string_view text) : lines_(text) {}

  Index line() const { return lines_.number(); }

  std::vector<ArrayObject> variables() {
    std::vector<ArrayObject> found;
    while (lines_.advance()) {
      const std::optional<std::string_view> name = octave_key(lines_.line(), "name");
      if (!name) continue;
      const std::string full_name = qualified(*name);
      std::string_view type = key("type");
      if (type.starts_with("global ")) type.remove_prefix(7);
      ArrayObject object = type.ends_with("struct") ? enter_struct(full_name) : read_value(type);
      object.name = full_name;
      if (full_name.find("<cell-element>") == std::string::npos && type != "scalar struct")
        found.push_back(std::move(object));
    }
    return found;
  }

 private:
  struct OpenStruct {
    std::string name;
    Index fields_left;
  };

  // A cell's elements follow it as variables of their own, and are not fields of a struct around it.
  std::string qualified(std::string_view name) {
    if (name == "<cell-element>") return std::string(name);
    while (!structs_.empty() && structs_.back().fields_left <= 0) structs_.pop_back();
    if (structs_.empty()) return std::string(name);
    --structs_.back().fields_left;
    return fmt::format("{}.{}", structs_.back().name, name);
  }

  ArrayObject enter_struct(const std::string& name) {
    if (octave_key(upcoming(), "ndims")) dimensions();
    structs_.push_back({name, parse_integer(key("length"))});
    return {.obstacle = "a struct array"};
  }

  ArrayObject read_value(std::string_view type) {
    const auto has = [&](std::string_view word) { return type.find(word) != type.npos; };
    is_complex_ = has("complex");
    real_.clear();
    imaginary_.clear();
    ArrayObject object{.info = {.format = FileFormat::octave_text,
                                .scalar = has("float") ? (is_complex_ ? ScalarType::c64 : ScalarType::f32)
                                                       : (is_complex_ ? ScalarType::c128 : ScalarType::f64)}};
    std::vector<Index> shape{1, 1};
    if (type.ends_with("scalar") || type == "bool") {
      take_values(1);
    } else if (type.ends_with("range")) {
      shape[1] = take_range();
    } else if (!type.ends_with("matrix") || has("null") || has("permutation")) {
      return {.obstacle = "of the type " + excerpt(type)};
    } else if (has("sparse") || has("diagonal")) {
      const Index entries = has("sparse") ? parse_integer(key("nnz")) : 0;
      shape = rows_and_columns();
      take_entries(object, shape, has("sparse") ? std::optional(entries) : std::nullopt);
    } else {
      if (octave_key(upcoming(), "ndims")) object.layout = ArrayLayout::column_major;
      shape = object.layout == ArrayLayout::column_major ? dimensions() : rows_and_columns();
      if (shape.size() != 2) return {.obstacle = fmt::format("an array of {} dimensions", shape.size())};
      check_extents(shape[0], shape[1]);
      take_values(shape[0] * shape[1]);
    }
    if (has_word()) throw BadData("more numbers follow than the variable's header declares");
    object.values = NumberArray::holding(std::move(real_), std::move(imaginary_));
    set_shape(object, shape[0], shape[1]);
    return object;
  }

  // A sparse matrix lists each entry's row and column, from 1. A diagonal one lists only values.
  void take_entries(ArrayObject& object, const std::vector<Index>& shape, std::optional<Index> listed) {
    std::array<std::vector<double>, 2> places;
    for (Index k = 0; k < listed.value_or(std::min(shape[0], shape[1])); ++k) {
      for (const int axis : {0, 1}) {
        const Index place = listed ? parse_integer(word()) : k + 1;
        if (place < 1 || place > shape[axis])
          throw BadData(
              fmt::format("{} {} is not within 1 to {}", axis == 0 ? "row" : "column", place, shape[axis]));
        places[axis].push_back(static_cast<double>(place - 1));
      }
      take_values(1);
    }
    object.layout = ArrayLayout::coo;
    object.pointers = NumberArray::holding(std::move(places[0]));
    object.indices = NumberArray::holding(std::move(places[1]));
  }

  // The numbers are the base, the limit and the increment. The limit may be missed by rounding.
  Index take_range() {
    constexpr double longest = 1e6;
    lines_.advance();
    const double base = parse_real(word());
    const double limit = parse_real(word());
    const double step = parse_real(word());
    const double count = step == 0 ? 0 : std::floor((limit - base) / step * (1 + 1e-15)) + 1;
    if (!(count <= longest - ranged_)) throw BadData("the range is too long; save it as full(RANGE)");
    for (Index k = 0; static_cast<double>(k) < count; ++k)
      real_.push_back(base + static_cast<double>(k) * step);
    ranged_ += static_cast<double>(real_.size());
    return std::ssize(real_);
  }

  // A complex value is (real,imaginary). NA is Octave's NaN for missing data.
  void take_values(Index count) {
    const auto number = [](std::string_view text) { return text == "NA" ? NAN : parse_real(text); };
    for (Index k = 0; k < count; ++k) {
      const std::string_view text = word();
      const std::size_t comma =
          is_complex_ && text.starts_with('(') && text.ends_with(')') ? text.find(',') : text.npos;
      real_.push_back(number(comma == text.npos ? text : text.substr(1, comma - 1)));
      if (is_complex_)
        imaginary_.push_back(comma == text.npos ? 0
                                                : number(text.substr(comma + 1, text.size() - comma - 2)));
    }
  }

  std::vector<Index> rows_and_columns() {
    std::vector<Index> shape{parse_integer(key("rows")), parse_integer(key("columns"))};
    check_extents(shape[0], shape[1]);
    return shape;
  }

  std::vector<Index> dimensions() {
    std::vector<Index> shape;
    for (const Index count = parse_integer(key("ndims")); std::ssize(shape) < count;)
      shape.push_back(parse_integer(word()));
    return shape;
  }

  // The next line that is not blank.
  std::string_view upcoming() {
    for (LineCursor ahead = lines_; ahead.advance(); lines_ = ahead) {
      if (!trimmed(ahead.line()).empty()) return trimmed(ahead.line());
    }
    return {};
  }

  std::string_view key(std::string_view name) {
    const std::optional<std::string_view> value = octave_key(upcoming(), name);
    lines_.advance();
    words_ = {};
    if (!value) throw BadData(fmt::format("Octave's format needs \"# {}:\" here", name));
    return *value;
  }

  bool has_word() {
    if (!words_.empty()) return true;
    const std::string_view next = upcoming();
    if (next.empty() || next.starts_with('#') || next.starts_with('%')) return false;
    lines_.advance();
    words_ = next;
    return true;
  }

  std::string_view word() {
    if (!has_word()) throw BadData("the variable ends with fewer numbers than its header declares");
    const std::string_view text = words_.substr(0, words_.find_first_of(" \t"));
    words_ = trimmed(words_.substr(text.size()));
    return text;
  }

  LineCursor lines_;
  std::string_view words_;  // What is left of the current line.
  std::vector<OpenStruct> structs_;
  double ranged_ = 0;  // A range costs memory but no bytes in the file, so all together have a limit.
  bool is_complex_ = false;
  std::vector<double> real_;
  std::vector<double> imaginary_;
};

}  // namespace

bool starts_with_octave_header(std::string_view text) {
  bool follows_name = false;
  for (LineCursor lines(text); lines.advance();) {
    const std::string_view line = trimmed(lines.line());
    if (line.empty()) continue;
    if (line.find_first_of("#%") != 0) return false;
    if (const auto type = octave_key(line, "type"); type && follows_name) {
      for (const char* ending : {"matrix", "scalar", "struct", "string", "range", "cell", "bool", "handle"}) {
        if (type->ends_with(ending)) return true;
      }
    }
    follows_name = octave_key(line, "name").has_value();
  }
  return false;
}

std::vector<ArrayObject> read_octave_variables(InputStream& input) {
  OctaveParser parser(input.peek_all());
  try {
    return parser.variables();
  } catch (const BadData& error) {
    input.fail_at_line(parser.line(), error.what());
  }
}

}  // namespace resolvent::detail
