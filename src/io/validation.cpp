#include "io/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace resolvent::detail {

namespace {

constexpr Index max_extent = std::numeric_limits<LocalIndex>::max();

// An empty row costs memory but no bytes in the file, so without this bound a short file could ask for
// gigabytes.
constexpr Index max_extent_beyond_entries = 50'000'000;

}  // namespace

void check_extents(Index rows, Index cols) {
  if (std::min(rows, cols) < 0) throw BadData(fmt::format("the size {} x {} is negative", rows, cols));
  if (std::max(rows, cols) > max_extent) {
    throw BadData(
        fmt::format("the size {} x {} exceeds the limit of {} rows or columns", rows, cols, max_extent));
  }
}

void check_entry_count(const ObjectInfo& object) {
  if (object.stored_entries < 0) throw BadData("the number of entries is negative");
  if (std::max(object.rows, object.cols) - object.stored_entries > max_extent_beyond_entries) {
    throw BadData(fmt::format(
        "the size {} x {} is too large for {} entries: the limit is {} more rows or columns than entries",
        object.rows, object.cols, object.stored_entries, max_extent_beyond_entries));
  }
}

void check_room(const InputStream& input, Index count, Index bytes_each, std::string_view what) {
  const std::optional<Index> bytes = input.most_bytes();
  if (bytes && count > *bytes / bytes_each) {
    throw BadData(
        fmt::format("the header declares {} {}, but a file of {} bytes is too short for them: it is cut off, "
                    "or the header is wrong",
                    count, what, input.size_on_disk()));
  }
}

void check_expansion(const InputStream& input, Index bytes) {
  constexpr Index always_allowed = 256'000'000;
  constexpr Index most_ratio = 200;
  const Index limit = std::max(always_allowed, most_ratio * input.size_on_disk());
  if (bytes > limit) {
    throw BadData(
        fmt::format("the contents expand past the limit of {} bytes, which is {} MB or {} times the file's "
                    "size; if they are "
                    "genuine, unpack them or save them uncompressed, and name a file and not a pipe",
                    limit, always_allowed / 1'000'000, most_ratio));
  }
}

void refuse_value(double value) {
  if (std::isnan(value)) throw BadData("a value is NaN");
  if (std::isinf(value)) throw BadData("a value is infinite");
  throw BadData(fmt::format("the value {} overflows single precision", value));
}

}  // namespace resolvent::detail
