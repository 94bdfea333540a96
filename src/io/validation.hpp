#pragma once

// The rules that hold in every format.

#include <cmath>
#include <stdexcept>

#include "io/contents.hpp"
#include "io/streams/input_stream.hpp"
#include "resolvent/file_info.hpp"

namespace resolvent::detail {

/// What is wrong with some data. The reader that catches it adds the file's name and the place.
class BadData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Refuses sizes that are negative or beyond LocalIndex. Afterwards, rows × cols cannot overflow.
void check_extents(Index rows, Index cols);

/// Refuses a count that is negative, or out of all proportion to the size.
void check_entry_count(const ObjectInfo& object);

/// Refuses a count of things, each of at least `bytes_each`, for which the file is too short.
void check_room(const InputStream& input, Index count, Index bytes_each, std::string_view what);

/// Refuses a file whose compressed parts come to so many bytes, if that is beyond the limit for its size.
void check_expansion(const InputStream& input, Index bytes);

template <Scalar T>
void check_scalar_type(const std::string& path, const ObjectInfo& object) {
  if (is_complex_type(object.scalar) && !is_complex<T>)
    fail_in_file(path, "the values are complex, and cannot be read into a real type");
}

[[noreturn]] void refuse_value(double value);

/// Rounds to R, and refuses what is not finite then.
template <std::floating_point R>
R finite(double value) {
  const auto rounded = static_cast<R>(value);
  if (!std::isfinite(rounded)) refuse_value(value);
  return rounded;
}

template <Scalar T>
T finite_scalar(double real, [[maybe_unused]] double imaginary) {
  if constexpr (!is_complex<T>) {
    return finite<T>(real);
  } else {
    return {finite<Real<T>>(real), finite<Real<T>>(imaginary)};
  }
}

}  // namespace resolvent::detail
