#include "io/numpy/npy_array.hpp"

#include <fmt/core.h>

#include <bit>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// The text after 'key': in the header's dictionary.
std::string_view npy_header_value(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t place = header.find(fmt::format("{0}{1}{0}", quote, key));
    if (place != header.npos) return without_leading(header.substr(place + key.size() + 2), " :");
  }
  throw BadData(fmt::format("the NumPy header has no '{}'", key));
}

// Python 2 wrote its long integers as 6L.
std::vector<Index> parse_npy_shape(std::string_view text) {
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == text.npos) throw BadData("the NumPy header's shape is no tuple");
  std::vector<Index> shape;
  for (text = text.substr(1, end - 1); !(text = without_leading(text, " ,L")).empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(" ,L"));
    check_extents(0, std::min<Index>(shape.emplace_back(parse_integer(word)), 0));
    text.remove_prefix(word.size());
  }
  return shape;
}

bool holds_numbers(std::string_view dtype) { return dtype.size() > 2 && dtype.find_first_of("biufc") == 1; }

}  // namespace

NpyArray parse_npy(std::string_view bytes, std::shared_ptr<const void> owner) {
  constexpr std::size_t length_start = 8;
  if (!bytes.starts_with(npy_magic)) throw BadData("this is not a NumPy array");
  const auto require_bytes = [&](std::size_t count) {
    if (bytes.size() < count) throw BadData("the file ends within the NumPy header: it is cut off");
  };
  require_bytes(length_start + 4);
  const int version = static_cast<unsigned char>(bytes[npy_magic.size()]);
  if (version < 1 || version > 3)
    throw BadData(fmt::format("version {} of NumPy's format is not known", version));
  const Index length_bytes = version == 1 ? 2 : 4;
  const auto length =
      static_cast<std::size_t>(number_loader(NumberKind::unsigned_integer, length_bytes,
                                             std::endian::native == std::endian::big)(&bytes[length_start]));
  require_bytes(length_start + length_bytes + length);
  const std::string_view header = bytes.substr(length_start + length_bytes, length);

  const std::string_view order = npy_header_value(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    throw BadData("the NumPy header's fortran_order is neither True nor False");
  const std::string_view dtype = without_leading(npy_header_value(header, "descr"), "'\"");
  NpyArray array{
      .dtype = dtype.starts_with('[') ? "records" : std::string(dtype.substr(0, dtype.find_first_of("'\""))),
      .is_column_major = order.starts_with("True"),
      .shape = parse_npy_shape(npy_header_value(header, "shape")),
      .data = bytes.substr(length_start + length_bytes + length),
      .owner = std::move(owner)};
  if (array.dtype.find('O') == 1) {
    throw BadData(
        "the array holds Python objects, which are never unpickled; save a sparse matrix with "
        "scipy.sparse.save_npz, and anything else as an array of numbers");
  }
  return array;
}

NumberArray NpyArray::numbers() const {
  const char letter = holds_numbers(dtype) ? dtype[1] : '?';
  const Index bytes = letter == '?' ? 0 : parse_integer(std::string_view(dtype).substr(2));
  const Index parts = letter == 'c' ? 2 : 1;
  const NumberKind kind = letter == 'i'                    ? NumberKind::signed_integer
                          : letter == 'u' || letter == 'b' ? NumberKind::unsigned_integer
                                                           : NumberKind::floating_point;
  const bool swapped = dtype.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  const NumberLoader load = number_loader(kind, bytes / parts, swapped);
  if (load == nullptr || bytes % parts != 0) {
    throw BadData(fmt::format(
        "the dtype {} is not read; convert the array with astype(float) or astype(complex)", excerpt(dtype)));
  }
  double declared = 1;  // A product of integers could overflow.
  for (const Index extent : shape) declared *= static_cast<double>(extent);
  const Index count = std::ssize(data) / bytes;
  if (!(declared <= static_cast<double>(count))) {
    throw BadData(
        fmt::format("the file ends after {} of the {} values that the header declares", count, declared));
  }
  if (const Index extra = std::ssize(data) - static_cast<Index>(declared) * bytes; extra > 0)
    throw BadData(fmt::format("{} bytes follow the array; save several arrays with numpy.savez", extra));
  return {.load = load,
          .count = count,
          .stride = bytes,
          .real = data.data(),
          .imaginary = parts == 2 && count > 0 ? data.data() + bytes / 2 : nullptr,
          .owner = owner};
}

ScalarType NpyArray::scalar() const {
  if (dtype.ends_with("f2") || dtype.ends_with("f4")) return ScalarType::f32;
  if (dtype.ends_with("c8")) return ScalarType::c64;
  return dtype.find('c') == 1 ? ScalarType::c128 : ScalarType::f64;
}

ArrayObject NpyArray::as_object() const {
  if (!holds_numbers(dtype)) return {.obstacle = "an array of the dtype " + excerpt(dtype)};
  if (shape.size() > 2) return {.obstacle = fmt::format("an array of {} dimensions", shape.size())};
  ArrayObject object{.info = {.format = FileFormat::numpy, .scalar = scalar()},
                     .layout = is_column_major ? ArrayLayout::column_major : ArrayLayout::row_major,
                     .values = numbers()};
  set_shape(object, shape.empty() ? 1 : shape[0], shape.size() < 2 ? 1 : shape[1]);
  return object;
}

}  // namespace resolvent::detail
