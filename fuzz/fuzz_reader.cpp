// Any bytes must either be refused with a FileError, or give finite values within the declared size.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/object_reader.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {
namespace {

// An archive's members may have any format.
constexpr std::string_view fuzzed = FUZZED_FORMAT;

void require(bool holds) {
  if (!holds) std::abort();
}

bool all_below(const std::vector<LocalIndex>& indices, Index extent) {
  return std::all_of(indices.begin(), indices.end(), [&](Index i) { return i >= 0 && i < extent; });
}

template <Scalar T>
void check_shape(const ObjectInfo& object, const TripletArrays<T>& a) {
  require(a.rows.size() == a.values.size() && a.columns.size() == a.values.size());
  require(all_below(a.rows, object.rows) && all_below(a.columns, object.cols));
}

template <Scalar T>
void check_shape(const ObjectInfo& object, const CsrArrays<T>& a) {
  require(std::ssize(a.row_offsets) == object.rows + 1 && a.row_offsets.front() == 0);
  require(std::is_sorted(a.row_offsets.begin(), a.row_offsets.end()));
  require(a.row_offsets.back() == std::ssize(a.values) && a.columns.size() == a.values.size());
  require(all_below(a.columns, object.cols));
}

template <Scalar T>
void check_shape(const ObjectInfo& object, const DenseArray<T>& a) {
  require(std::ssize(a.values) == object.rows * object.cols);
}

template <Scalar T>
void read_all(const std::string& path, std::optional<ScalarType> scalar) try {
  ObjectReader reader(path, scalar);
  while (const std::optional<ObjectInfo> object = reader.next()) {
    if (fuzzed != "archive" && fuzzed != to_string(object->format)) return;
    const auto check = [&](const auto& arrays) {
      check_shape(*object, arrays);
      for (const T value : arrays.values) require(is_finite(to_native(value)));
    };
    std::visit(check, reader.read<T>(1));
  }
} catch (const FileError& error) {
  require(std::string_view(error.what()).starts_with(path));
}

}  // namespace
}  // namespace resolvent::detail

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* bytes, std::size_t size) {
  using namespace resolvent;
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  detail::require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));
  if (size % 3 == 0) {
    detail::read_all<float>(path, {});
  } else {
    detail::read_all<std::complex<double>>(path,
                                           size % 7 == 0 ? std::optional(ScalarType::c64) : std::nullopt);
  }
  return 0;
}
